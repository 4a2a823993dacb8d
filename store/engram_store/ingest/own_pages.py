"""Which of the pages that engram compiled may be read as notes."""

from collections.abc import Iterable
from pathlib import Path

from engram_store.home import Home
from engram_store.library.wiki_folders import wiki_folders
from engram_store.sources.notes.files import is_generated
from engram_store.sources.notes.front_matter import read_front_matter


class OwnPages:
    """A vault only repeats the memory, and is never read. A bundle is made to be handed on: it is read
    anywhere but where this memory compiled it, and there too once the person names it."""

    def __init__(self, home: Home, named: Iterable[Path]) -> None:
        self._compiled = [Path(folder.path) for folder in wiki_folders(home)]
        self._named = [path for path in named if _lies_in(path, self._compiled)]

    def keeps_out(self, path: Path, text: str, is_stored: bool) -> bool:
        if not is_generated(text):
            return False
        if not read_front_matter(text).first("generated.by", "okf_version"):
            return True
        return _lies_in(path, self._compiled) and not (is_stored or _lies_in(path, self._named))


def _lies_in(path: Path, folders: list[Path]) -> bool:
    return any(path.resolve().is_relative_to(folder) for folder in folders)
