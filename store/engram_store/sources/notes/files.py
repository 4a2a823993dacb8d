"""Which files are notes, and their text however it was saved."""

import codecs
import re
import stat
from pathlib import Path, PurePath

from engram_store.errors import UnreadableError
from engram_store.sources.notes.front_matter import read_front_matter

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx", ".mdc", ".qmd", ".rmd")
TEXT_SUFFIXES = (".txt", ".text", ".rst", ".org", ".adoc", ".asciidoc")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, ".pdf")
GENERATED_MARK = "generator: engram"
GENERATED_REGION = "<!-- engram:begin"
MAX_TEXT_BYTES = 20_000_000
MAX_PDF_BYTES = 100_000_000

_SIDECAR_PREFIXES = ("._", ".#", "~$")  # macOS resource forks and editors' locks
_BYTE_ORDER_MARKS = (  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_SAMPLE = 4096
_NEVER_IN_TEXT = re.compile("[\x00-\x07\x0e-\x19\x1c-\x1f\ufffd]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(0x80, 0x100)}


def is_note(path: PurePath | str) -> bool:
    name = (PurePath(path) if isinstance(path, str) else path).name.lower()
    return name.endswith(NOTE_SUFFIXES) and not name.startswith(_SIDECAR_PREFIXES)


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN_SUFFIXES)


def is_generated(text: str) -> bool:
    """Whether this is a page that engram compiled. A bundle's index may carry no mark in its front matter."""
    key, _, value = GENERATED_MARK.partition(": ")
    if value not in text:
        return False
    front = read_front_matter(text)
    return front.first(key) == value or bool(front.first("okf_version") and GENERATED_REGION in text)


def read_note(path: Path) -> str:
    """The text of a note. Raises UnreadableError with the cause."""
    if path.suffix.lower() == ".pdf":
        from engram_store.sources.notes.pdf import pdf_text

        return pdf_text(_read_bytes(path, MAX_PDF_BYTES))
    return checked_text(_read_bytes(path, MAX_TEXT_BYTES))


def checked_text(raw: bytes) -> str:
    text = decode_text(raw).rstrip("\0")
    if _looks_binary(text):
        raise UnreadableError("holds binary data, not text; save it as UTF-8 or rename it")
    return text.replace("\0", "")


def decode_text(raw: bytes) -> str:
    """Text in any common encoding, with "\\n" line ends. Never fails."""
    encoding = _wide_encoding(raw)
    text = raw.decode(encoding, "replace") if encoding else _decode_narrow(raw)
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("is not a regular file; name a file or a folder of notes")
        if status.st_size > limit:
            raise UnreadableError(f"is over the limit of {limit // 1_000_000} MB for a note; split it")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"cannot be read: {error.strerror or error}") from error


def _wide_encoding(raw: bytes) -> str | None:
    for mark, encoding in _BYTE_ORDER_MARKS:
        if raw.startswith(mark):
            return encoding
    unpadded = len(raw[:_SAMPLE].rstrip(b"\0"))
    sample = raw[: unpadded + -unpadded % 4]
    return _unmarked_encoding(sample) if sample.count(0) > 1 and 0 in raw[:unpadded] else None


def _unmarked_encoding(sample: bytes) -> str | None:
    """Text in any script has spaces and line ends, and only the right encoding shows them."""

    def fitness(encoding: str) -> int:
        text = sample.decode(encoding, "replace")
        spaces = text.count(" ") + text.count("\n")
        return len(text.encode("ascii", "ignore")) + 20 * spaces - 40 * len(_NEVER_IN_TEXT.findall(text))

    best = max(("latin-1", *(encoding for _, encoding in _BYTE_ORDER_MARKS)), key=fitness)
    return best if best != "latin-1" and fitness(best) > 0 else None


def _decode_narrow(raw: bytes) -> str:
    """UTF-8, reading each byte that does not fit as Windows-1252, so that mixed files work too."""
    text = raw.decode("utf-8", "surrogateescape")
    return text.translate(_WINDOWS_1252) if not text.isascii() and _STRAY_BYTE.search(text) else text


def _looks_binary(text: str) -> bool:
    sample = text[:_SAMPLE]
    return len(_NEVER_IN_TEXT.findall(sample)) > max(3, len(sample) // 25)
