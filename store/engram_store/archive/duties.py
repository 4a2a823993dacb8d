"""Clean-up that a deletion calls for. It is stored, so a kill or a full disk only delays it."""

import os
from typing import Literal

from engram_store.archive.database import Database

# Each names a place where deleted text can remain:
#   archive  its text index, free pages and write-ahead log
#   graph    the published generation
#   wikis    compiled pages
#   backups  the copies in `Home.backups`
#   damaged  the files that `repair` kept
#   events   a fork's copies of turns that were added to a forgotten session
Duty = Literal["events", "archive", "graph", "wikis", "backups", "damaged"]

STORED_COPIES: tuple[Duty, ...] = ("archive", "backups", "damaged")
ALL_COPIES: tuple[Duty, ...] = (*STORED_COPIES, "graph", "wikis")

META_PREFIX = "duty:"


class Duties:
    """Every writer carries out what is pending before it releases the ingest lock (see `upkeep.purge`)."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def request(self, duties: tuple[Duty, ...] = ALL_COPIES) -> None:
        """Call this in the transaction that deletes or redacts."""
        with self._database.writing():
            for duty in duties:
                self._database.set_meta(META_PREFIX + duty, os.urandom(8).hex())
            if "graph" in duties:
                self._database.run("DELETE FROM checkpoints")  # a fact's saved state can quote what went
                self._database.new_epoch()  # a graph that is extended keeps its deleted rows on disk

    def request_on_change(self, setting: str, value: str, duties: tuple[Duty, ...]) -> None:
        """Request the duties if a setting differs from the last call. It starts out empty."""
        if (self._database.meta(setting) or "") != value:
            with self._database.writing():
                self.request(duties)
                self._database.set_meta(setting, value)

    def pending(self) -> dict[Duty, str]:
        """Each with a token that changes when the duty is requested again."""
        sql = "SELECT name, value FROM meta WHERE name GLOB ?"
        rows = self._database.rows(sql, f"{META_PREFIX}*")
        return {name.removeprefix(META_PREFIX): token for name, token in rows}

    def complete(self, duty: Duty, token: str) -> None:
        """The duty stays pending if another deletion has requested it since `token` was read."""
        self._database.run("DELETE FROM meta WHERE name = ? AND value = ?", META_PREFIX + duty, token)
