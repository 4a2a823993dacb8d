"""Move the write-ahead log into the file on behalf of an ingest's workers, so that none of them waits."""

from __future__ import annotations

from typing import TYPE_CHECKING

from engram_store.archive.database import Database

if TYPE_CHECKING:
    from multiprocessing.synchronize import Lock

_LONG_LOG = 4_000  # pages
_PATIENCE = 2  # seconds: a worker that was killed never gives the turnstile back


class Checkpointer:
    """For the process that does not write while the workers take turns at `turnstile`."""

    def __init__(self, database: Database, turnstile: Lock) -> None:
        self._database = database
        self._turnstile = turnstile
        self._seen = self._version()

    def catch_up(self) -> None:
        # Before SQLite 3.51.3, a checkpoint with nothing to do can lose a commit that is made beside it
        # (the "WAL-reset bug"). A commit since the last checkpoint ended means that there is something.
        if self._version() == self._seen:
            return
        # The log starts again only if nobody wrote during a checkpoint, and busy workers always do.
        if self._checkpoint() > _LONG_LOG and self._turnstile.acquire(timeout=_PATIENCE):
            try:
                self._checkpoint()
            finally:
                self._turnstile.release()
        self._seen = self._version()

    def _checkpoint(self) -> int:
        [(_, pages_in_log, _)] = self._database.rows("PRAGMA wal_checkpoint(PASSIVE)")
        return int(pages_in_log)

    def _version(self) -> int:
        return int(self._database.value("PRAGMA data_version"))
