"""Which turn each of Claude Code's records is in. A rewind shows only as a prompt with an older parent."""

from itertools import islice

from engram_store.model.records import SESSION_START
from engram_store.sources.agents.claude.schema import ClaudeRecord
from engram_store.sources.feed import Feed

_REMEMBERED = 6  # records, between reads; nearly every prompt's parent is the last of them


class ClaudeTurns:
    """A turn is named by the key of its prompt."""

    def __init__(self, feed: Feed) -> None:
        self._state = state = feed.cursor.state
        self._turn_of: dict[str, str] = dict(state.get("turns", {}))  # by the uuid of a record
        self._latest: str = state.get("turn", SESSION_START)
        self._is_copy = False
        self.is_complete = not feed.cursor.offset  # whether the file's earlier records are all known

    def knows(self, uuid: str) -> bool:
        return uuid in self._turn_of

    def complete_from(self, earlier: "ClaudeTurns") -> None:
        self._turn_of, self.is_complete = earlier._turn_of | self._turn_of, True

    def place(self, record: ClaudeRecord, is_work: bool) -> None:
        """The agent's work is in the latest turn whatever its parent, since parallel calls branch too."""
        self._is_copy = record.uuid in self._turn_of
        if record.parent_uuid:
            self._state["has_parents"] = True
        if not self._is_copy:
            parent = "" if is_work else record.parent_uuid or ""
            self._turn_of[record.uuid] = self._turn_of.get(parent, self._latest)

    def begin(self, record: ClaudeRecord, key: str) -> str:
        """Start a turn at the record just placed. Returns the one it goes on from, if not the latest."""
        if self._is_copy:
            return ""
        follows = self._turn_of.get(record.uuid, self._latest)
        if self._latest == SESSION_START:
            self._state["starts_at_root"] = not record.parent_uuid
        elif record.type != "user":  # typed while the agent was busy
            follows = self._latest
        elif not record.parent_uuid and self._state["starts_at_root"] and self._state.get("has_parents"):
            follows = SESSION_START
        was_latest, self._latest = self._latest, key
        self._turn_of[record.uuid] = self._state["turn"] = key
        return "" if follows == was_latest else follows

    def save(self) -> None:
        self._state["turns"] = dict(reversed(list(islice(reversed(self._turn_of.items()), _REMEMBERED))))
