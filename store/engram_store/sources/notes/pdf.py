"""The text of a PDF, laid out as a title and a heading for each page."""

import io
import logging
import time
from collections.abc import Iterator

from pypdf import PdfReader
from pypdf.errors import DependencyError

from engram_store.errors import UnreadableError

MAX_PAGES = 3_000
MAX_CHARACTERS = 20_000_000
MAX_CPU_SECONDS = 120

_ENCRYPTED = "is an encrypted PDF; save a copy without the password"
_PLACEHOLDER_TITLES = ("untitled", "microsoft word -", "powerpoint presentation")

# pypdf logs each flaw that it works around, which would otherwise land on the terminal.
logging.getLogger("pypdf").addHandler(logging.NullHandler())


def pdf_text(raw: bytes) -> str:
    try:
        reader = _open(raw)
        pages = list(_pages(reader))
        title = _title(reader)
    except UnreadableError:
        raise
    except DependencyError as error:
        raise UnreadableError(_ENCRYPTED) from error
    except Exception as error:  # on a damaged file pypdf raises nearly any built-in exception
        raise UnreadableError("is a damaged PDF, or not a PDF; save it again") from error
    if not any(pages):
        raise UnreadableError("is a PDF without text, probably a scan; run OCR on it first")
    parts = [f"## Page {number}\n\n{text}\n" for number, text in enumerate(pages, 1) if text]
    return "\n".join([f"# {title}\n", *parts] if title else parts)


def _open(raw: bytes) -> PdfReader:
    reader = PdfReader(io.BytesIO(raw))
    if reader.is_encrypted and not reader.decrypt(""):
        raise UnreadableError(_ENCRYPTED)
    if len(reader.pages) > MAX_PAGES:
        raise UnreadableError(f"is over the limit of {MAX_PAGES} pages for a PDF; split it")
    return reader


def _pages(reader: PdfReader) -> Iterator[str]:
    deadline = time.thread_time() + MAX_CPU_SECONDS

    def keep_to_deadline(*_: object) -> None:
        if time.thread_time() > deadline:
            raise UnreadableError(f"is a PDF that takes over {MAX_CPU_SECONDS} s to read; split it")

    characters = 0
    for page in reader.pages:
        text = page.extract_text(visitor_operand_before=keep_to_deadline)
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise UnreadableError(f"is a PDF of over {MAX_CHARACTERS:,} characters; split it")
        yield _well_formed(text).strip()


def _title(reader: PdfReader) -> str:
    stated = reader.metadata.title if reader.metadata else None
    title = " ".join(_well_formed(stated).split()) if isinstance(stated, str) else ""
    return "" if title.lower().startswith(_PLACEHOLDER_TITLES) else title


def _well_formed(text: str) -> str:
    """A font's character map can yield lone surrogates and NULs, which cannot be stored."""
    return text.encode("utf-8", "replace").decode("utf-8").replace("\0", "").replace("\r", "")
