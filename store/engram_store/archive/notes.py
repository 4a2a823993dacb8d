"""Every version of every note."""

import re
from collections.abc import Sequence

from engram_store.archive.database import Database
from engram_store.model.records import NoteVersion
from engram_store.text.checksum import checksum

_ANCHOR_LENGTH = 8
_ANCHOR = re.compile(r"[0-9a-f]{8}|v\d{1,9}|note-[0-9a-f]{10}")
_SELECT = "SELECT number, at, text, anchors FROM note_versions WHERE document = ? ORDER BY number"


class Notes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add_version(self, document: int, at: float, text: str, anchors: Sequence[str] = ()) -> None:
        """Without `anchors`, it is named by its text."""
        self._database.run(
            "INSERT INTO note_versions SELECT ?1, coalesce(max(number), 0) + 1, ?2, ?3, ?4, ?5 "
            "FROM note_versions WHERE document = ?1",
            document,
            at,
            checksum(text),
            text,
            " ".join(anchors) or _anchor_of(text),
        )

    def merge(self, document: int, versions: Sequence[NoteVersion], other_id: str = "") -> bool:
        """Add an export's versions, oldest first. Returns whether any was new.

        The text that was written last stays the current one, and every anchor goes on naming its text.
        `other_id` is the note's id in the export, if it has another one here: it is kept as an anchor.
        """
        held = self.versions(document)
        latest = max((each.at for each in held), default=0)
        new = []
        for version in map(_with_anchors, versions):
            version.anchors += (other_id,) if other_id else ()
            same = [each for each in held if each.text == version.text or each.anchor == version.anchor]
            if not same or (version.at > latest and held[-1] not in same):
                new.append(version)
            else:
                self._add_anchors(document, same[-1], version.anchors)
        if new and held and held[-1].at > new[-1].at:
            new.append(held[-1])
        for version in new:
            self.add_version(document, version.at, version.text, version.anchors)
        return bool(new)

    def rewrite(self, document: int, number: int, text: str) -> None:
        """For redaction, which keeps every offset. The anchors stay, so refs still open."""
        sql = "UPDATE note_versions SET text = ?, checksum = ? WHERE document = ? AND number = ?"
        self._database.run(sql, text, checksum(text), document, number)

    def versions(self, document: int) -> list[NoteVersion]:
        """Oldest first."""
        return [_version(*row) for row in self._database.rows(_SELECT, document)]

    def current(self, document: int) -> NoteVersion:
        return _version(*self._database.rows(f"{_SELECT} DESC LIMIT 1", document)[0])

    def checksums(self) -> dict[int, str]:
        """Of each note's current text."""
        sql = "SELECT document, checksum, max(number) FROM note_versions GROUP BY document"
        return {document: current for document, current, _ in self._database.rows(sql)}

    def merged_from(self, other_id: str) -> list[int]:
        """The notes that an import brought versions to from the note with this id."""
        sql = "SELECT DISTINCT document FROM note_versions WHERE instr(' ' || anchors || ' ', ?)"
        return self._database.column(sql, f" {other_id} ")

    def _add_anchors(self, document: int, version: NoteVersion, anchors: Sequence[str]) -> None:
        version.anchors = tuple(dict.fromkeys((*version.anchors, *anchors)))
        sql = "UPDATE note_versions SET anchors = ? WHERE document = ? AND number = ?"
        self._database.run(sql, " ".join(version.anchors), document, version.number)


def _anchor_of(text: str) -> str:
    return checksum(text)[:_ANCHOR_LENGTH]


def _with_anchors(version: NoteVersion) -> NoteVersion:
    """A version from an export of the first release has none: its refs went by its number."""
    anchors = tuple(filter(_ANCHOR.fullmatch, version.anchors)) or (
        _anchor_of(version.text),
        f"v{version.number}",
    )
    return NoteVersion(version.number, version.at, version.text, anchors)


def _version(number: int, at: float, text: str, anchors: str) -> NoteVersion:
    return NoteVersion(number, at, text, tuple(anchors.split()))
