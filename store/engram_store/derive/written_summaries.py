"""A model's summary of a session takes the place of the one made by rule, until the session goes on."""

from engram_store.archive import Archive
from engram_store.model.records import Authored


class WrittenSummary(Authored, kw_only=True):
    """Under the id of its session."""

    title: str
    text: str
    ended: float  # when the session had ended as the model saw it
    model: str


def written_summary(archive: Archive, session_id: str, ended: float) -> WrittenSummary | None:
    written = archive.authored.get(WrittenSummary, session_id)
    return written if written and written.ended == ended else None


def sync_summaries(archive: Archive) -> None:
    """Have each session derived again that does not yet show what was written for it."""
    written = {each.key: each for each in archive.authored.all(WrittenSummary)}
    behind = [
        session.number
        for session in (archive.documents.catalog() if written else ())
        if (own := written.get(session.id)) and own.ended == session.ended and own.text != session.description
    ]
    if behind:
        archive.documents.revise(behind)
