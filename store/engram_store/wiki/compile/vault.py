"""The wiki's folder: which files are engram's, and bringing those up to date."""

import stat
from collections.abc import Iterator
from pathlib import Path

from msgspec import DecodeError, Struct, json, msgpack

from engram_store.errors import EngramError, UnreadableError
from engram_store.home import OWNER_ONLY, Home, write_atomically
from engram_store.library.wiki_folders import WikiFormat
from engram_store.sources.notes.files import GENERATED_MARK, is_generated, read_note
from engram_store.text.checksum import checksum
from engram_store.wiki.compile.region import Additions, LineChecksums, additions_in, line_checksums, page_text
from engram_store.wiki.compile.site import WikiPage, caseless

_FOLDERS = ("", "concepts", "days", "projects")
_OPTIONS_FILE = ".engram-wiki.json"


class WikiOptions(Struct, frozen=True):
    format: WikiFormat
    project_id: str


class VaultChanges(Struct):
    written: int = 0
    unchanged: int = 0
    removed: int = 0
    kept: list[str] = []  # pages that are obsolete, but hold the person's text
    edited: list[str] = []  # pages in which the person had changed engram's part


class Vault:
    def __init__(self, home: Home, folder: Path) -> None:
        self.folder = folder
        self._checksums_file = home.data / f"wiki-{checksum(str(folder))}.marks"
        self._checksums = self._read_checksums()
        self._own: dict[str, str] = {}  # the text of each page
        self._foreign: set[str] = set()
        for path in self._entries():
            name = path.relative_to(folder).as_posix()
            if text := _own_text(path):
                self._own[name] = text
            elif not _is_empty(path):  # an empty file holds nothing to lose, so a page may replace it
                self._foreign.add(caseless(name))

    @property
    def has_pages(self) -> bool:
        return bool(self._own)

    def is_free(self, path: str) -> bool:
        return caseless(path) not in self._foreign

    def saved_options(self) -> WikiOptions | None:
        path = self.folder / _OPTIONS_FILE
        try:
            return json.decode(path.read_bytes(), type=WikiOptions)
        except FileNotFoundError:
            return None
        except DecodeError as error:
            raise EngramError(f"{path} is damaged ({error}). Delete it and compile again.") from error

    def save_options(self, options: WikiOptions) -> None:
        saved = self.saved_options()
        if saved is None:  # pages of a wiki with no saved options were created readable by all users
            for name in self._own:
                (self.folder / name).chmod(OWNER_ONLY)
        if saved != options:
            self.folder.mkdir(0o700, parents=True, exist_ok=True)
            write_atomically(self.folder / _OPTIONS_FILE, json.encode(options))

    def remove_partial_files(self) -> None:
        """The temporary files that a killed compile left behind."""
        for name in _FOLDERS:
            for path in (self.folder / name).glob(f".*.md.{'[0-9a-f]' * 8}.tmp"):
                path.unlink()

    def update(self, pages: list[WikiPage]) -> VaultChanges:
        self.remove_partial_files()
        self._save_checksums_ahead(pages)
        changes, wanted = VaultChanges(), {page.path for page in pages}
        spare = {caseless(name): name for name in self._own if name not in wanted}
        for page in pages:
            if page.path not in self._own and (name := spare.get(caseless(page.path))):
                self._rename(name, page.path)
            self._write(page, self._additions(page, changes), changes)
        for name in sorted(self._own.keys() - wanted):
            self._retire(name, changes)
        write_atomically(self._checksums_file, msgpack.encode(self._checksums))
        return changes

    def _save_checksums_ahead(self, pages: list[WikiPage]) -> None:
        """So that after an interrupted update neither old nor new lines are taken for the person's."""
        ahead = {
            page.path: line_checksums(page) | self._checksums.get(page.path, frozenset()) for page in pages
        }
        write_atomically(self._checksums_file, msgpack.encode(self._checksums | ahead))

    def _retire(self, name: str, changes: VaultChanges) -> None:
        emptied = WikiPage(name, [GENERATED_MARK, "type: Note"], ["engram has nothing more on this."])
        if additions := self._additions(emptied, changes):
            self._write(emptied, additions, changes)
            changes.kept.append(name)
        else:
            (self.folder / name).unlink(missing_ok=True)
            self._checksums.pop(name, None)
            changes.removed += 1

    def _additions(self, page: WikiPage, changes: VaultChanges) -> Additions:
        if page.path not in self._own:
            return Additions()
        additions = additions_in(self._own[page.path], page, self._checksums.get(page.path, frozenset()))
        if additions.edited:
            changes.edited.append(page.path)
        return additions

    def _write(self, page: WikiPage, additions: Additions, changes: VaultChanges) -> None:
        text, path = page_text(page, additions), self.folder / page.path
        self._checksums[page.path] = line_checksums(page)
        if text == self._own.get(page.path):
            changes.unchanged += 1
            return
        mode = stat.S_IMODE(path.stat().st_mode) if page.path in self._own else OWNER_ONLY
        path.parent.mkdir(0o700, exist_ok=True)
        write_atomically(path, text.encode(), mode)
        changes.written += 1

    def _rename(self, old: str, new: str) -> None:
        """A name's commonest spelling can change its case, and its page takes the person's text along."""
        (self.folder / old).rename(self.folder / new)
        self._own[new], self._checksums[new] = self._own.pop(old), self._checksums.pop(old, frozenset())

    def _entries(self) -> Iterator[Path]:
        for folder in (self.folder / name for name in _FOLDERS):
            if folder.is_dir():
                yield from (path for path in sorted(folder.iterdir()) if path.suffix.lower() == ".md")

    def _read_checksums(self) -> dict[str, LineChecksums]:
        try:
            return msgpack.decode(self._checksums_file.read_bytes(), type=dict[str, LineChecksums])
        except (FileNotFoundError, DecodeError):
            return {}


def _is_empty(path: Path) -> bool:
    status = path.lstat()
    return stat.S_ISREG(status.st_mode) and status.st_size == 0


def _own_text(path: Path) -> str:
    """Empty for a file that engram did not write."""
    try:
        text = "" if path.is_symlink() else read_note(path)
    except UnreadableError:
        return ""
    return text if is_generated(text) else ""
