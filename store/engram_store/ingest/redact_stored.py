"""Apply the current redaction rules to what is already stored."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.json import encode
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.ingest.excerpt import Sanitizer
from engram_store.ingest.notes import stored_path
from engram_store.library.authored import redacted
from engram_store.redact import RULES_CHECKSUM
from engram_store.redact.redactor import Redactor


def redact_stored(archive: Archive, patterns: Sequence[str] = ()) -> int:
    """Returns the number of secrets removed. Texts keep their lengths, so refs stay valid.

    Call it under the ingest lock, whose holder then derives everything again and purges the old copies.
    """
    redactor = Redactor(patterns, keep_length=True)
    with archive.writing():
        for session in archive.documents.entries("session"):
            _redact_session(archive, session, redactor)
        renamed = 0
        for note in archive.documents.entries("note"):
            _redact_versions(archive, note, redactor)
            if (path := stored_path(Path(note.path))) != str(Path(note.path)):
                archive.documents.save(replace(note, path=path))
                renamed += 1
        for record in archive.authored.raw():
            if (body := redacted(record.body, redactor.redact)) != record.body:
                archive.authored.put_raw(replace(record, body=body))
        archive.cursors.rewrite_states(partial(redacted, redact=redactor.redact))
        if count := redactor.count + renamed:
            archive.database.reset_derived()
            archive.mark_outdated()
            archive.duties.request()
        archive.mark_redacted_with(RULES_CHECKSUM)
    return count


def _redact_session(archive: Archive, session: Entry, redactor: Redactor) -> None:
    clean = Sanitizer(redactor).clean  # changes an event in place
    events = archive.events.of(session.number)
    archive.events.rewrite((id_, event) for id_, event in events if encode(event) != encode(clean(event)))
    if (branch := redactor.redact(session.branch)) != session.branch:
        archive.documents.save(replace(session, branch=branch))


def _redact_versions(archive: Archive, note: Entry, redactor: Redactor) -> None:
    for version in archive.notes.versions(note.number):
        if (text := redactor.redact(version.text)) != version.text:
            archive.notes.rewrite(note.number, version.number, text)
