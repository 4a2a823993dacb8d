"""Which files are notes, and their text however it was saved."""

import os
import re
import stat
from pathlib import Path, PurePath

from engram_store.errors import UnreadableError
from engram_store.model.decoding import decode_text
from engram_store.sources.agents import project_transcripts
from engram_store.sources.notes.excalidraw import without_scene
from engram_store.sources.notes.front_matter import read_front_matter

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mkdn", ".mdx", ".mdc", ".qmd", ".rmd")
TEXT_SUFFIXES = (".txt", ".text", ".rst", ".org", ".adoc", ".asciidoc")
NOTE_SUFFIXES = (*MARKDOWN_SUFFIXES, *TEXT_SUFFIXES, ".pdf")
GENERATED_MARK = "generator: engram"
GENERATED_REGION = "<!-- engram:begin"
MAX_TEXT_BYTES = 20_000_000
MAX_PDF_BYTES = 100_000_000

_SIDECAR_PREFIXES = ("._", ".#", "~$")  # macOS resource forks and editors' locks
_TRANSCRIPT_NAMES = frozenset(project_transcripts())  # Markdown that is a session
_BACKUP_FOLDER = re.compile(
    r"(?:^|/)(?:logseq/(?:bak|version-files)|\$RECYCLE\.BIN|#recycle|#snapshot|@eaDir|__MACOSX)/"
)
_LITTER = re.compile(
    r"\.(?!git\Z|obsidian\Z).*|(?:eh)?thumbs\.db|desktop\.ini|icon\r|lost\+found|\$recycle\.bin|@eadir"
    r"|system volume information",
    re.IGNORECASE,
)


def is_note(path: PurePath | str) -> bool:
    if not str(path).lower().endswith(NOTE_SUFFIXES):
        return False
    path = PurePath(path) if isinstance(path, str) else path
    name = path.name.lower()
    is_named_like_one = not name.startswith(_SIDECAR_PREFIXES) and name not in _TRANSCRIPT_NAMES
    return is_named_like_one and not _BACKUP_FOLDER.search(path.as_posix())


def looks_unmounted(folder: Path) -> bool:
    """Whether a folder holds only what systems and sync tools leave in a mount point.

    Someone who deleted their notes still has other files, or the `.git` or `.obsidian` beside them.
    """
    for parent, folders, files in os.walk(folder):
        if not all(map(_LITTER.fullmatch, files)) or any(Path(parent, each).is_symlink() for each in folders):
            return False
        folders[:] = [name for name in folders if not _LITTER.fullmatch(name)]
    return True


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
    return without_scene(decode_text(_read_bytes(path, MAX_TEXT_BYTES)))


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
