"""What ranking reads in bulk. Long lists travel as JSON, which reaches Python much faster than rows."""

from bisect import bisect_left
from collections.abc import Iterable

from msgspec.json import decode

from engram_store.archive.database import Database
from engram_store.model.refs import MAX_PIECES, id_range

# A passage's role, as a position in this list. Ranking weighs each differently.
ROLES = ("person", "assistant", "note", "title", "recap", "edit", "tool", "own answer", "brief", "git")
ROLE_BITS = 4

_ROLE = """CASE
    WHEN kind = 'recollection' AND origin = 'assistant' THEN 7
    WHEN kind = 'brief' THEN 8 WHEN kind = 'git' THEN 9
    WHEN kind = 'title' THEN 3 WHEN kind = 'recap' THEN 4 WHEN kind = 'edit' THEN 5
    WHEN origin = 'person' THEN 0 WHEN origin = 'assistant' THEN 1 WHEN origin = 'note' THEN 2 ELSE 6
END"""


class Postings:
    def __init__(self, database: Database) -> None:
        self._database = database

    def outline(self, document: int) -> list[list[int]]:
        """A document's passages by ascending id: the ids, and the sizes with the role in the low bits."""
        shape = f"(size + length(heading)) << {ROLE_BITS} | {_ROLE}"
        sql = f"SELECT json_group_array(id), json_group_array({shape}) FROM passages WHERE id BETWEEN ? AND ?"
        return [decode(column) for column in self._database.rows(sql, *id_range(document))[0]]

    def file_actions(self, document: int) -> list[tuple[int, str]]:
        """The passages of a session's edits and reads. The first piece of each comes with its file's path."""
        first_line = "substr(text, 1, instr(text || char(10), char(10)) - 1)"
        sql = (
            f"SELECT id, CASE id % {MAX_PIECES} WHEN 0 THEN {first_line} ELSE '' END FROM passages "
            "WHERE id BETWEEN ? AND ? AND kind IN ('edit', 'read')"
        )
        return self._database.rows(sql, *id_range(document))

    def calls_holding(self, text: str) -> list[int]:
        """The passages of commands and other calls that hold this lower-case ASCII text. A full scan."""
        sql = "SELECT id FROM passages WHERE kind IN ('command', 'git', 'other') AND instr(lower(text), ?)"
        return self._database.column(sql, text)

    def indexed(self, words: Iterable[str]) -> list[str]:
        """Those that the index holds. It hops between them: `text_words` would count all their uses."""
        sql = "SELECT term FROM text_instances WHERE term >= ? LIMIT 1"
        wanted, found, at = sorted(set(words)), [], 0
        while at < len(wanted) and (following := self._database.value(sql, wanted[at])):
            at = bisect_left(wanted, following, at)
            if wanted[at : at + 1] == [following]:
                found.append(following)
                at += 1
        return found

    def first_holding(self, words: Iterable[str], limit: int) -> list[int]:
        """The ids of at most `limit` passages that hold any of these plain words."""
        sql = "SELECT json_group_array(rowid) FROM (SELECT rowid FROM text_index(?) LIMIT ?)"
        query = " OR ".join(f'"{word}"' for word in words)
        return decode(self._database.value(sql, query, limit), type=list[int])

    def occurrences(self, words: Iterable[str]) -> list[int]:
        """A passage's id for each time that it holds one of these words."""
        sql = "SELECT json_group_array(doc) FROM text_instances WHERE term = ?"
        return [each for word in words for each in decode(self._database.value(sql, word))]
