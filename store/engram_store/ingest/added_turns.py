"""Find the turns that were added to a session after it was forgotten, so that no fork brings them in."""

from engram_store.archive import Archive
from engram_store.archive.tombstones import TombstoneSet
from engram_store.model.records import Event

_MESSAGES = {"prompt", "reply", "action"}


class AddedTurns:
    """They follow the session's last forgotten message. Earlier events may be copies from its parent."""

    def __init__(self, tombstones: TombstoneSet) -> None:
        self._tombstones = tombstones
        self._keys: dict[str, list[str]] = {}  # by session, once a forgotten message has been seen

    def note(self, session_id: str, events: list[Event]) -> None:
        for event in events:
            if not self._tombstones.holds("event", event.key):
                if session_id in self._keys:
                    self._keys[session_id].append(event.key)
            elif event.kind in _MESSAGES:
                self._keys[session_id] = []

    def store(self, archive: Archive) -> None:
        """Give them tombstones. A fork may be stored already, so its copies are erased afterwards."""
        for keys in self._keys.values():
            if keys:
                archive.tombstones.add("event", keys)
                archive.duties.request(("events",))
                keys.clear()
