"""Pins: facts and index files that an agent is given, whole, at the start of every session."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from engram_store.archive.duties import STORED_COPIES
from engram_store.errors import EngramError, UnreadableError
from engram_store.git.repository import locate
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.model.exclusions import Hidden
from engram_store.model.ids import by_id_prefix
from engram_store.model.paths import base_name, is_catch_all, is_within, portable, typed_path
from engram_store.model.records import Authored, Place, Project
from engram_store.text.checksum import checksum
from engram_store.text.plain import strip_controls

CAP = 10_000  # Claude Code swaps a hook's output for a preview when it is longer
ROOM = CAP - 250  # the rest is for the brief's markers and headings

_MOST_BYTES = 4 * CAP
_WARNINGS = {
    "missing": "is missing or cannot be read. Tell the user.",
    "outgrown": "has outgrown the cap. Read it yourself now, and tell the user.",
}

PinState = Literal["whole", "missing", "outgrown", "crowded out", "excluded"]


class Pin(Authored, kw_only=True):
    """A fact, or the path of a file. With no `root` it holds in every project."""

    text: str = ""
    file: str = ""
    root: str = ""
    remote: str = ""


class LoadedPin(Struct):
    """A pin with its text as it is now."""

    pin: Pin
    text: str
    state: PinState = "whole"

    @property
    def block(self) -> str:
        """What an agent is told."""
        if self.state in ("crowded out", "excluded"):
            return ""
        if self.state != "whole":
            return f"- The pinned file {self.pin.file} {_WARNINGS[self.state]}"
        return f"\nPinned file {self.pin.file}:\n{self.text}" if self.pin.file else f"- {self.text}"

    @property
    def size(self) -> int:
        """At least the length of a file's warning, so that a warning never displaces another pin."""
        if not self.block:
            return 0
        warning = LoadedPin(self.pin, "", "outgrown").block if self.pin.file else ""
        return max(utf16_length(self.block), utf16_length(warning)) + 1


def utf16_length(text: str) -> int:
    """Claude Code measures a hook's output in UTF-16 units."""
    return len(text.encode("utf-16-le", "replace")) // 2


class Pins:
    """Needs only the archive. A `folder` is any folder of a project; None stands for all projects."""

    def __init__(self, authored: AuthoredRecords, library: Library, hidden: Callable[[], Hidden]) -> None:
        self._authored = authored
        self._library = library
        self._hidden = hidden

    def all(self) -> list[LoadedPin]:
        """Each as it loads in its own project."""
        pins = self._authored.all(Pin)
        loaded = {
            each.pin.key: each
            for root in {pin.root for pin in pins}
            for each in self.at(root)
            if each.pin.root == root
        }
        return [loaded.get(pin.key) or LoadedPin(pin, pin.text, "excluded") for pin in pins]

    def at(self, folder: Path | str | None) -> list[LoadedPin]:
        """Those that load in this folder, oldest first. Together they fit in `ROOM`."""
        return _fitted(self._loaded(self._applying(folder)))

    def add(self, text: str, folder: Path | str | None = None) -> Pin:
        """Pinning the same again changes nothing."""
        text = strip_controls(text).strip()
        if not text:
            raise EngramError("There is nothing to pin. Give a fact, or a file with --file.")
        if len(text) > ROOM:
            raise _over_the_cap(len(text) - ROOM)
        return self._add(folder, text=text)

    def add_file(self, path: Path, folder: Path | str | None = None) -> Pin:
        """Only the path is stored: the file is read each time that it loads."""
        return self._add(folder, file=str(typed_path(path)))

    def reword(self, pin: Pin, text: str) -> Pin:
        """The old words stay if the new ones are refused."""
        with self._authored.writing():
            self.remove(pin)
            return self.add(text, pin.root)

    def remove(self, pin: Pin) -> None:
        self._authored.remove(Pin, pin.key, purge=STORED_COPIES)

    def find(self, name: str) -> Pin:
        """By its id or the start of it, its whole text, or its file."""
        pins, path = self._authored.all(Pin), str(typed_path(name))
        matches = [pin for pin in pins if name and (name == pin.text or path == pin.file)]
        if len(matches) > 1:
            ids = ", ".join(pin.key for pin in matches)
            raise EngramError(f"{name!r} is pinned {len(matches)} times ({ids}). Give one's id.")
        if matches:
            return matches[0]
        return by_id_prefix(name, {pin.key: pin for pin in pins}, "pin", "engram pin list")

    def project_name(self, pin: Pin) -> str:
        """Empty for a pin of all projects."""
        project = self._project_at(pin.root) if pin.root else None
        return project.name if project else base_name(pin.root)

    def _add(self, folder: Path | str | None, text: str = "", file: str = "") -> Pin:
        root, remote = self._root_and_remote(folder) if folder else ("", "")
        key = checksum(f"{root}\n{text}\n{file}")[:8]
        sources = (root,) if root else ()
        with self._authored.writing():
            for pin in self._applying(root):
                if (pin.text, pin.file, bool(pin.root)) == (text, file, bool(root)):
                    return pin
            pin = Pin(key=key, sources=sources, text=text, file=file, root=root, remote=remote)
            pin = self._authored.put(pin)
            self._check_room(pin)  # after the put, since redaction changes lengths
        return pin

    def _check_room(self, new: Pin) -> None:
        """Refuse a pin that cannot load, or does not fit in every project where it would."""
        if _is_excluded(new, self._hidden()):
            raise EngramError(f"Cannot pin: {new.file or new.root} is excluded in the settings.")
        loaded = self._load(new)
        if loaded.state == "missing":
            raise EngramError(f"Cannot pin {new.file}: it is missing or is not text. Name a text file.")
        if loaded.state == "outgrown":
            raise EngramError(f"{new.file} is over the cap of {CAP:,} characters. Pin a shorter index of it.")
        for root in {pin.root for pin in self._authored.all(Pin)}:
            if new in (pins := self._applying(root)):
                others = _fitted(self._loaded([pin for pin in pins if pin != new]))
                if (excess := total_size([*others, loaded]) - ROOM) > 0:
                    raise _over_the_cap(excess)

    def _root_and_remote(self, folder: Path | str) -> tuple[str, str]:
        """For a known project, one of its stored roots, so that `forget` finds the pin."""
        place, project = locate(str(folder)), self._project_at(folder)
        return project.roots[0] if project and place.root not in project.roots else place.root, place.remote

    def _applying(self, folder: Path | str | None) -> list[Pin]:
        pins = self._authored.all(Pin)
        if not folder or not any(pin.root for pin in pins):
            return [pin for pin in pins if not pin.root]
        place, project = locate(str(folder)), self._project_at(folder)
        return [pin for pin in pins if _applies(pin, place, project.roots if project else ())]

    def _loaded(self, pins: list[Pin]) -> list[LoadedPin]:
        if not pins:
            return []
        hidden = self._hidden()
        return [self._load(pin) for pin in pins if not _is_excluded(pin, hidden)]

    def _load(self, pin: Pin) -> LoadedPin:
        """A fact was redacted when it was stored. A file is redacted each time it is read."""
        if not pin.file:
            return LoadedPin(pin, pin.text)
        from engram_store.sources.notes.files import read_note

        try:
            if Path(pin.file).stat().st_size > _MOST_BYTES:
                return LoadedPin(pin, "", "outgrown")
            return LoadedPin(pin, self._authored.redact(read_note(Path(pin.file))).strip())
        except (OSError, UnreadableError):
            return LoadedPin(pin, "", "missing")

    def _project_at(self, folder: Path | str) -> Project | None:
        """Pins load even when what is derived is damaged."""
        try:
            return self._library.project_at(portable(str(folder)))
        except (EngramError, RuntimeError):
            return None


def total_size(pins: list[LoadedPin]) -> int:
    return sum(each.size for each in pins)


def _applies(pin: Pin, place: Place, roots: tuple[str, ...]) -> bool:
    if pin.root in ("", place.root, *roots) or (pin.remote and pin.remote == place.remote):
        return True
    return not place.repository and is_within(place.root, pin.root) and not is_catch_all(pin.root)


def _is_excluded(pin: Pin, hidden: Hidden) -> bool:
    if not hidden.exclusions:
        return False
    file_root = locate(str(Path(pin.file).parent)).root if pin.file else ""
    return any(map(hidden.covers_path, (pin.root, pin.file, file_root)))


def _fitted(pins: list[LoadedPin]) -> list[LoadedPin]:
    """Mark what no longer fits, as after a file grew: the largest files first, then the newest pins."""
    files = [each for each in pins if each.pin.file and each.state == "whole"]
    for each in sorted(files, key=lambda each: -each.size):
        if total_size(pins) > ROOM:
            each.state = "outgrown"
    excess = total_size(pins) - ROOM
    for each in reversed(pins):
        if excess > 0:
            excess -= each.size
            each.state = "crowded out"
    return pins


def _over_the_cap(excess: int) -> EngramError:
    return EngramError(
        f"That would pass the cap of {CAP:,} characters by {excess:,}, and a pin is never cut. "
        "Shorten it, or remove another (`engram pin list`)."
    )
