"""What must not be stored: what the person excluded, and what they had forgotten."""

from fnmatch import fnmatch
from functools import cache
from pathlib import Path

from engram_store.archive import Archive
from engram_store.derive.projects import possible_roots
from engram_store.git.repository import locate
from engram_store.model.paths import base_name, is_within, portable
from engram_store.model.records import Event, Place, Session
from engram_store.model.settings import ExcludeSettings
from engram_store.text.checksum import checksum


class Gate:
    def __init__(self, archive: Archive, exclude: ExcludeSettings) -> None:
        self.tombstones = archive.tombstones.load()
        self._locate = cache(locate)
        self._patterns = [_expanded(pattern) for pattern in exclude.paths]
        self._projects = {_expanded(project).lower() for project in exclude.projects}
        if self._projects:
            known = archive.places.memberships().values()
            self._projects |= {each.root.lower() for each in known if each.name.lower() in self._projects}
        self._rules = checksum(f"{exclude} {len(self.tombstones.checksums)}")

    def unread_stamp(self, stamp: str) -> str:
        """For a file that was left unread: it is looked at again when it changes, or these rules do."""
        return f"{stamp} {self._rules}"

    def admitted(self, events: list[Event]) -> list[Event]:
        return list(filter(self.admits_event, events)) if self.tombstones.checksums else events

    def admits_event(self, event: Event) -> bool:
        tombstones = self.tombstones
        return not (tombstones.holds("event", event.key) or tombstones.holds("event", event.about))

    def excludes_path(self, path: Path | str) -> bool:
        """A pattern without a slash matches a file or folder of that name anywhere."""
        if not self._patterns:
            return False
        name = portable(str(path))
        return any(
            is_within(name, pattern)
            or fnmatch(f"{name}/", f"{pattern}/*")
            or fnmatch(f"{name}/", f"*/{pattern}/*")
            for pattern in self._patterns
        )

    def place_of(self, session: Session) -> Place | None:
        """The disk is asked once for each folder."""
        if not session.cwd:
            return None
        worktree = (session.worktree_of, session.worktree)
        return self._locate(session.cwd, session.remote, bool(session.branch), worktree)

    def excludes_place(self, place: Place) -> bool:
        return (
            any(map(self._excludes_root, [place.root, *possible_roots(place)]))
            or self.excludes_path(place.checkout)
            or self.tombstones.holds("project", place.remote)
        )

    def _excludes_root(self, root: str) -> bool:
        name = root.lower()
        return self.tombstones.holds("project", root) or any(
            base_name(name) == project or is_within(name, project) for project in self._projects
        )


def _expanded(pattern: str) -> str:
    return portable(str(Path.home()) + pattern[1:] if pattern.startswith("~/") else pattern)
