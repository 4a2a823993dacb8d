"""Notes that agents save. They have no file: the archive holds the only copy, so `forget` leaves none."""

import re
import socket
import time
from collections.abc import Callable

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.errors import EngramError
from engram_store.git.repository import locate
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.run import Ingest
from engram_store.model.records import Place
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor
from engram_store.text.checksum import checksum
from engram_store.text.plain import fold, one_line, strip_controls

AUTHOR = "agent"
FOLDER = "engram:agent-notes"  # not absolute, so no ingest takes these notes for deleted files

_HEADING_MARK = re.compile(r"\A#+ ")
_TITLE_LENGTH = 120
_WAIT_SECONDS = 30


class SavedNotes:
    def __init__(self, archive: Archive, ingest: Ingest, settings: Callable[[], Settings]) -> None:
        self._archive = archive
        self._ingest = ingest
        self._settings = settings

    def save(self, title: str, text: str, root: str = "") -> str:
        """Returns its id. The same title in the project at `root` gets a new version."""
        if not text.strip():
            raise EngramError("The note is empty. Give it some text.")
        settings, place = self._settings(), locate(root) if root else None
        redact = Redactor(settings.redaction.patterns).redact
        text = redact(strip_controls(text)).strip()
        title = one_line(redact(strip_controls(title)).strip() or text.partition("\n")[0], _TITLE_LENGTH)
        page = f"---\nauthor: {AUTHOR}\n---\n# {_HEADING_MARK.sub('', title)}\n\n{text}\n"
        with self._ingest.writing(timeout=_WAIT_SECONDS), self._archive.writing():
            ingest_filter = IngestFilter(self._archive, settings.exclude)
            if ingest_filter.tombstones.holds("note", checksum(page)) or (
                place and ingest_filter.excludes_place(place)
            ):
                raise EngramError(
                    "Not saved: the user has had this note or its project forgotten or excluded."
                )
            return self._store(_free_id(f"{root}\n{fold(title)}", ingest_filter), title, page, place)

    def _store(self, note_id: str, title: str, page: str, place: Place | None) -> str:
        archive = self._archive
        stored = archive.documents.entry(note_id)
        if not stored or archive.notes.current(stored.number).text != page:
            name = "-".join([*re.findall(r"\w{1,30}", fold(title))[:8], note_id[-6:]])
            entry = Entry(note_id, "note", f"{FOLDER}/{name}.md", AUTHOR, host=socket.gethostname())
            entry.place = archive.places.add(place) if place else None
            archive.notes.add_version(archive.documents.save(entry), time.time(), page)
        return note_id


def _free_id(name: str, ingest_filter: IngestFilter) -> str:
    """A forgotten note's id is never used again."""
    note_id = f"note-{checksum(name)[:10]}"
    return (
        _free_id(note_id, ingest_filter) if ingest_filter.tombstones.holds("document", note_id) else note_id
    )
