"""Apply today's redaction rules to what is already stored."""

from msgspec.json import encode
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.ingest.excerpt import Sanitizer
from engram_store.library.authored import redacted
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor


def redact_again(archive: Archive, settings: Settings) -> int:
    redactor = Redactor(settings.redaction.patterns)
    clean = Sanitizer(redactor).clean
    for session in archive.documents.entries("session"):
        changed = (
            (id_, event)
            for id_, event in archive.events.of(session.number)
            if encode(event) != encode(clean(event))
        )
        archive.events.rewrite(changed)
        if (branch := redactor.redact(session.branch)) != session.branch:
            archive.documents.save(replace(session, branch=branch))
    for note in archive.documents.entries("note"):
        for version in archive.notes.versions(note.number):
            if (text := redactor.redact(version.text)) != version.text:
                archive.notes.rewrite(note.number, version.number, text)
    for record in archive.authored.raw():
        archive.authored.put_raw(replace(record, body=redacted(record.body, redactor.redact)))
    if redactor.count:
        archive.cursors.drop_bookmarks()
    return redactor.count
