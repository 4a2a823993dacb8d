"""Where a project was left off, and what its last day was about. Needs only the archive."""

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.recent import Recent
from engram_store.insights.cloud import Candidate, rank_cloud
from engram_store.library import Library
from engram_store.records import Document, Event, Scope
from engram_store.refs import Ref

_DAY = 24 * 3600
_CANDIDATES = 400


class LeftOff(Struct, frozen=True):
    session: Document
    recap: Event | None


class Latest:
    def __init__(self, archive: Archive, library: Library, scope: Scope) -> None:
        self._recent = Recent(archive.database)
        self._library = library
        self._sessions = [each for each in library.documents("session") if scope.admits(each)]

    def left_off(self) -> LeftOff | None:
        """A session that got no reply, such as a lone /clear, is passed over."""
        if not self._sessions:
            return None
        session = next((each for each in self._sessions if each.messages > each.prompts), self._sessions[0])
        ref = Ref.parse(self._recent.last_recap(session.number))
        return LeftOff(session, self._library.cite(ref).event if ref else None)

    def keywords(self, limit: int) -> list[str]:
        """Of the last 24 hours in which there was work, the most telling first."""
        day = [each.number for each in self._sessions if each.ended > self._sessions[0].ended - _DAY]
        candidates = (
            Candidate(key, name.spelling, name.shape, name.count, documents, days=1, projects=1)
            for key, name, documents in self._recent.names(day, _CANDIDATES)
        )
        return [each.name for each in rank_cloud(candidates, limit)]
