"""Keeps out of the archive whatever is excluded in the settings, or was forgotten."""

from functools import cache
from pathlib import Path

from engram_store.archive import Archive
from engram_store.derive.projects import possible_roots
from engram_store.git.repository import locate
from engram_store.library.hidden import excluded_projects
from engram_store.model.exclusions import Exclusions
from engram_store.model.paths import is_catch_all, is_within
from engram_store.model.records import Event, Place, Session
from engram_store.model.settings import ExcludeSettings
from engram_store.text.checksum import checksum


class IngestFilter:
    def __init__(self, archive: Archive, exclude: ExcludeSettings) -> None:
        self.tombstones = archive.tombstones.load()
        self._locate = cache(locate)
        self._exclusions = Exclusions.of(exclude.projects, exclude.paths)
        excluded = excluded_projects(archive, self._exclusions)
        known = archive.places.memberships().values() if excluded else ()
        self._excluded_roots = {each.root for each in known if each.id in excluded}
        self._covers_path = cache(self._exclusions.covers_path)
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
        return bool(self._exclusions.paths) and self._covers_path(path)

    def place_of(self, session: Session) -> Place | None:
        """The repository or folder that a session ran in. Cached by folder."""
        if not session.cwd:
            return None
        worktree = (session.worktree_of, session.worktree)
        return self._locate(session.cwd, session.remote, session.branch, worktree)

    def excludes_session(self, session: Session) -> bool:
        place = self.place_of(session)
        return self.excludes_path(session.cwd) or bool(place and self.excludes_place(place))

    def excludes_place(self, place: Place) -> bool:
        return (
            any(map(self._excludes_root, [place.root, *possible_roots(place)]))
            or self.excludes_path(place.checkout)
            or self.is_forgotten_place(place)
        )

    def is_forgotten_place(self, place: Place | None) -> bool:
        names = [place.root, place.remote, *possible_roots(place)] if place else []
        return any(self.tombstones.holds("project", name) for name in names)

    def _excludes_root(self, root: str) -> bool:
        return self._exclusions.covers_project(root) or any(
            root == each if is_catch_all(each) else is_within(root, each) for each in self._excluded_roots
        )
