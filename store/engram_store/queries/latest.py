"""Where a project was left off, and what its last day was about. Needs only the archive."""

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.recent import Recent
from engram_store.library.documents import Library
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.queries.cloud import EntityStats, is_subject, project_keys, rank_cloud

_WEEK = 7 * DAY_SECONDS
_STALE_SECONDS = 300
_CANDIDATES = 400


class LeftOff(Struct, frozen=True):
    session: Document
    recap: Event | None


class Latest:
    def __init__(self, archive: Archive, library: Library) -> None:
        self._recent = Recent(archive.database)
        self._library = library
        self._sessions = library.documents("session")

    def left_off(self) -> list[LeftOff]:
        """The latest session that got a reply. After one quick question, also the real work before it."""
        answered = [each for each in self._sessions if each.messages > each.prompts] or self._sessions
        latest = [self._with_recap(each) for each in answered[:1]]
        if not latest or latest[0].recap:
            return latest
        work = next((each for each in answered if each.edits or each.prompts > 1), answered[0])
        is_recent = answered[0].ended - work.ended < _WEEK
        return [*latest, self._with_recap(work)] if work is not answered[0] and is_recent else latest

    def keywords(self, limit: int) -> list[str]:
        """Of the last 24 hours in which there was work, the most characteristic first."""
        day = [each.number for each in self._sessions if each.ended > self._sessions[0].ended - DAY_SECONDS]
        candidates = (
            EntityStats(key, name.spelling, name.shape, name.count, documents, days=1, projects=1)
            for key, name, documents in self._recent.names(day, _CANDIDATES)
        )
        projects = project_keys(self._library)
        return [each.name for each in rank_cloud(candidates, 0) if is_subject(each, projects)][:limit]

    def _with_recap(self, session: Document) -> LeftOff:
        """Leaves out a compaction summary if the session went on well after it, as it is out of date."""
        ref = Ref.parse(self._recent.last_recap(session.number))
        recap = self._library.cite(ref).event if ref else None
        is_stale = recap and recap.label == "compaction" and session.ended - recap.at > _STALE_SECONDS
        return LeftOff(session, None if is_stale else recap)
