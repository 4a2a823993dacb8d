"""The look-ups behind an agent's brief. Each reads only the rows of the documents that it is given."""

from collections.abc import Iterable

from engram_store.archive.database import IN_LIST, Database, as_json
from engram_store.archive.mentions import Name, decode_name
from engram_store.model.refs import Lane, first_id


class Recent:
    def __init__(self, database: Database) -> None:
        self._database = database

    def names(self, documents: Iterable[int], limit: int) -> list[tuple[str, Name, int]]:
        """The most used in these documents: each one's key, its name, and how many of them have it."""
        rows = self._database.rows(
            f"SELECT key, max(spelling), sum(count), count(*) FROM mentions WHERE document {IN_LIST} "
            "GROUP BY key ORDER BY 3 DESC, key LIMIT ?",
            as_json(documents),
            limit,
        )
        return [(key, decode_name(best, count), spread) for key, best, count, spread in rows]

    def last_recap(self, session: int) -> str:
        """Its ref, or "" if the session has none."""
        ref: str | None = self._database.value(
            "SELECT ref FROM passages WHERE id >= ? AND id < ? AND kind = 'recap' "
            "ORDER BY at DESC, id LIMIT 1",
            first_id(session, Lane.PROSE),
            first_id(session, Lane.TOOL),
        )
        return ref or ""
