"""Replace a damaged archive with one made of its readable rows and those of the backups."""

import shutil
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.salvage import TOMBSTONE, Losses, Salvage
from engram_store.archive.tombstones import COPY_NAME
from engram_store.git.repository import locate
from engram_store.home import OWNER_ONLY, Home
from engram_store.ingest.redact_stored import redact_stored
from engram_store.ingest.report import OnProgress, Progress
from engram_store.ingest.run import Ingest
from engram_store.model.settings import Settings
from engram_store.upkeep.backups import backups_in
from engram_store.upkeep.deletions import RECORD_KINDS
from engram_store.upkeep.forgetting import erase_matches, find_matches


class Repaired(Struct, frozen=True):
    kept: Path | None  # the damaged file, if there was one
    backup_time: float | None  # of the newest backup, if there was one
    missing: Losses


def repair(archive: Archive, ingest: Ingest, settings: Settings, progress: OnProgress) -> Repaired:
    """Salvage, then read the sources again. A repair that was killed can be repeated."""
    home = archive.home
    with home.lock("ingest", on_wait=lambda: progress(Progress("waiting"))):
        progress(Progress("salvage"))
        archive.close()
        backup_time = next((each.stat().st_mtime for each in backups_in(home)), None)
        salvage, kept = _replace_archive(home, settings)
    ingest.refresh(progress=progress)
    if salvage.had_duties:
        archive.duties.request(("damaged",))  # it holds deleted text, so the next writer removes it
    return Repaired(kept, backup_time, salvage.losses(archive, RECORD_KINDS))


def _replace_archive(home: Home, settings: Settings) -> tuple[Salvage, Path | None]:
    """Also returns where the damaged file is kept. It is untouched until the new one is complete."""
    _move_stranded_log(home)
    staging = Home.at(home.damaged / "unfinished")  # in that folder, a purge removes it too
    shutil.rmtree(staging.data, ignore_errors=True)
    home.damaged.mkdir(mode=0o700, exist_ok=True)
    try:
        with closing(Archive(staging)) as archive:
            salvage = _salvage(home, archive, settings)
        return salvage, _swap(home, staging.archive)
    finally:
        shutil.rmtree(staging.data, ignore_errors=True)


def kept_files(home: Home) -> list[Path]:
    """The damaged archives that repairs have kept, newest first."""
    return sorted(home.damaged.glob("[0-9]" * 3 + ".sqlite"), reverse=True)


def _salvage(home: Home, archive: Archive, settings: Settings) -> Salvage:
    salvage = Salvage(archive)
    damaged = [home.archive] if home.archive.exists() else kept_files(home)[:1]
    for path in (*damaged, *backups_in(home)):
        salvage.read(path)
    salvage.finish()
    with archive.writing():
        with suppress(FileNotFoundError):
            copy = (home.data / COPY_NAME).read_text("ascii", "replace")
            archive.tombstones.add_checksums(TOMBSTONE.findall(copy))
        _locate_placeless_sessions(archive)
        # A backup can be older than an interrupted `forget` or redaction.
        matches = find_matches(archive, archive.tombstones.load())
        was_stale = bool(matches.documents or matches.events or matches.records)
        if was_stale:
            erase_matches(archive, matches)
        was_stale |= redact_stored(archive, settings.redaction.patterns) > 0
        for duty, token in archive.duties.pending().items():
            archive.duties.complete(duty, token)
        if was_stale or salvage.had_duties:
            archive.duties.request(("archive", "graph", "wikis", "backups"))
        archive.database.set_meta("outdated", True)
    return salvage


def _locate_placeless_sessions(archive: Archive) -> None:
    for entry in archive.documents.entries("session"):
        if entry.cwd and entry.place is None:
            place = locate(entry.cwd, entry.remote, entry.branch)
            archive.documents.save(replace(entry, place=archive.places.add(place)))


def _swap(home: Home, new: Path) -> Path | None:
    """Between the two renames the archive is missing, which every command but `repair` refuses."""
    if home.archive.exists():
        home.archive.rename(_next_kept_file(home))
    _move_stranded_log(home)
    new.rename(home.archive)
    return next(iter(kept_files(home)), None)


def _move_stranded_log(home: Home) -> None:
    """SQLite would apply the old file's write-ahead log to the new one."""
    if home.archive.exists():
        return
    log, kept = Path(f"{home.archive}-wal"), kept_files(home)
    if log.exists():
        if not kept or Path(f"{kept[0]}-wal").exists():  # the archive was deleted, and only its log is left
            home.damaged.mkdir(mode=0o700, exist_ok=True)
            kept.insert(0, _next_kept_file(home))
            kept[0].touch(OWNER_ONLY)
        log.rename(f"{kept[0]}-wal")
    Path(f"{home.archive}-shm").unlink(missing_ok=True)


def _next_kept_file(home: Home) -> Path:
    older = kept_files(home)
    return home.damaged / f"{int(older[0].stem) + 1 if older else 1:03}.sqlite"
