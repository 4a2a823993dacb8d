"""Backups: snapshots of the archive in engram's own folder, from which `repair` fills its gaps."""

import time
from contextlib import suppress
from pathlib import Path

from engram_store.archive import Archive
from engram_store.archive.database import DamagedArchiveError
from engram_store.archive.snapshots import write_snapshot
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.model.periods import DAY_SECONDS

_INTERVAL = DAY_SECONDS
_STAGING = "unfinished"


def backups_in(home: Home) -> list[Path]:
    """Newest first."""
    return sorted(home.backups.glob("[0-9]" * 6 + "-*.sqlite"), reverse=True)


def back_up_if_due(archive: Archive, keep: int) -> None:
    """A failure does not fail the write that came before: `doctor` reports a backup that is overdue."""
    newest = backups_in(archive.home)[:1]
    # abs: a backup dated in the future, after the clock was set back, must not hold off all others.
    is_recent = any(abs(time.time() - each.stat().st_mtime) < _INTERVAL for each in newest)
    if keep and not is_recent and not archive.is_empty():
        with suppress(EngramError):
            take_backup(archive, keep)


def take_backup(archive: Archive, keep: int) -> Path:
    """Add a backup, then remove all but the newest `keep`. The caller holds the ingest lock."""
    folder, older = archive.home.backups, backups_in(archive.home)
    # A damaged row copies without an error, and its copy must not displace a sound one.
    if older and (faults := archive.database.unreadable_rows()):
        raise DamagedArchiveError(archive.home.archive, faults[0])
    number = int(older[0].name.partition("-")[0]) + 1 if older else 1
    path = folder / f"{number:06}-{time.strftime('%Y-%m-%d')}.sqlite"
    staging = folder / _STAGING
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        staging.unlink(missing_ok=True)
        try:
            write_snapshot(archive.database, staging)
            staging.replace(path)
        finally:
            staging.unlink(missing_ok=True)
    except OSError as error:
        raise EngramError(f"Cannot write a backup in {folder}: {error.strerror}.") from error
    for surplus in older[keep - 1 :]:
        surplus.unlink()
    return path


def replace_backups(archive: Archive) -> None:
    """Replace all backups with a new one, which has everything that they had except what was deleted."""
    if backups_in(archive.home):
        take_backup(archive, keep=1)
    (archive.home.backups / _STAGING).unlink(missing_ok=True)
