"""What `engram doctor` checks in the store."""

import os
import shutil
import time
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.cursors import file_key
from engram_store.archive.database import DamagedArchiveError
from engram_store.archive.duties import Duty
from engram_store.graph import Graph, dashboard
from engram_store.ingest.discover import Discovery, File
from engram_store.ingest.filter import IngestFilter
from engram_store.model.labels import counted
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.settings import Settings
from engram_store.sources.agent import Agent
from engram_store.sources.agents import AGENTS, usual_folders
from engram_store.upkeep.backups import backups_in
from engram_store.upkeep.purge import wiki_problems

_LATE_AFTER_DAYS = 14  # agents delete transcripts after 30
_EXPIRY_NOTICE_DAYS = 10
_LOW_DISK = 200 << 20
_PLACES: dict[Duty, str] = {
    "events": "the archive",
    "archive": "the archive",
    "graph": "the graph",
    "wikis": "the wikis",
    "backups": "the backups",
    "damaged": "the damaged file that `repair` kept",
}

Status = Literal["ok", "warning", "fault"]


class Check(Struct, frozen=True):
    name: str
    status: Status
    detail: str
    cure: str = ""


def checks(archive: Archive, graph: Graph, settings: Settings) -> list[Check]:
    if damage := find_damage(archive):
        return [Check("archive", "fault", damage, "Run `engram repair`.")]
    return [
        _check_archive(archive),
        *_check_erasure(archive),
        _check_files(archive),
        _check_backup(archive, settings),
        _check_graph(archive, graph),
        *_check_sources(archive, settings),
        *_check_expiry(archive, settings),
        _check_recency(archive),
    ]


def find_damage(archive: Archive) -> str:
    """What is wrong with the archive, or "" if nothing is."""
    try:
        faults = archive.database.faults()
    except DamagedArchiveError as error:
        return error.finding
    return DamagedArchiveError(archive.home.archive, faults[0]).finding if faults else ""


def _check_archive(archive: Archive) -> Check:
    if stale := archive.documents.stale():
        return Check("archive", "warning", f"documents not yet indexed: {len(stale)}", "Run `engram ingest`.")
    path = archive.home.archive
    return Check("archive", "ok", f"{path}, {path.stat().st_size / 1e6:.1f} MB")


def _check_erasure(archive: Archive) -> Iterator[Check]:
    """Deleted text that is still on disk, because the command that deleted it could not finish."""
    pending = set(archive.duties.pending())
    if problems := wiki_problems(archive):
        pending.discard("wikis")
        for problem in problems:
            cure = "It may hold deleted text. The next `engram ingest` tries again."
            yield Check("erasure", "warning", problem, cure)
    if pending:
        places = ", ".join(sorted({_PLACES[duty] for duty in pending}))
        status: Status = "warning" if pending == {"damaged"} else "fault"
        detail = f"not finished: deleted text may remain in {places}"
        yield Check("erasure", status, detail, "Run `engram ingest` to finish erasing it.")


def _check_backup(archive: Archive, settings: Settings) -> Check:
    backups = backups_in(archive.home)
    last_write = archive.database.meta("ingested") or 0
    taken = backups[0].stat().st_mtime if backups else 0
    detail = f"{len(backups)} kept, the newest from {_ago(taken)}" if backups else "none"
    if not settings.backup.keep:
        return Check("backup", "ok", f"{detail}; backup.keep is 0")
    if last_write - taken > 2 * DAY_SECONDS and not archive.is_empty():
        return Check("backup", "warning", detail, "Run `engram backup`.")
    return Check("backup", "ok", detail)


def _check_files(archive: Archive) -> Check:
    folder = archive.home.data
    if os.name == "posix" and (archive.home.archive.stat().st_mode & 0o077):
        return Check("files", "fault", "other users can read the archive", f"Run `chmod -R go-rwx {folder}`.")
    free = shutil.disk_usage(folder).free
    if free < _LOW_DISK:
        return Check("files", "warning", f"only {free >> 20} MB free", "Free some space on that disk.")
    return Check("files", "ok", f"private, with {free / 1e9:.0f} GB free")


def _check_graph(archive: Archive, graph: Graph) -> Check:
    cure = "Run `engram ingest`; it builds the graph from the archive."
    if graph.published_state() is None:
        if not archive.documents.entries():
            return Check("graph", "ok", "empty, like the archive")
        return Check("graph", "fault", "missing or damaged", cure)
    if not graph.is_current():
        return Check("graph", "warning", "behind the archive", cure)
    sessions, notes, *_, entities = dashboard.counts(graph, dashboard.Selection())
    return Check("graph", "ok", f"sessions {sessions:,} · notes {notes:,} · entities {entities:,}")


def _check_sources(archive: Archive, settings: Settings) -> Iterator[Check]:
    agents = ", ".join(
        agent for agent, folders in usual_folders().items() if any(map(os.path.isdir, folders))
    )
    if settings.sessions.ingest is None:
        yield Check("sessions", "warning", "not read until you agree", "Run `engram ingest`.")
    elif settings.sessions.ingest:
        yield Check("sessions", "ok", f"read from {agents}" if agents else "no agent's usual folder exists")
    else:
        yield Check("sessions", "ok", "not read: sessions.ingest is off")
    for path in archive.cursors.sources():
        if os.access(path, os.R_OK):
            yield Check("source", "ok", str(path))
        else:
            cure = "Mount or restore it, or drop it with `engram sources remove`."
            yield Check("source", "fault", f"{path} cannot be reached", cure)


def _check_expiry(archive: Archive, settings: Settings) -> Iterator[Check]:
    """Transcripts that their agent is about to delete, and that have not been read to their end."""
    cursors = archive.cursors.all()
    ingest_filter = IngestFilter(archive, settings.exclude)

    def is_unread(file: File) -> bool:
        cursor = cursors.get(file_key(file.path))
        is_current = cursor and cursor.stamp in (file.stamp, ingest_filter.unread_stamp(file.stamp))
        return not is_current and not ingest_filter.excludes_path(file.path)

    for agent in AGENTS:
        if unread := list(filter(is_unread, _near_deletion(agent))):
            detail = f"{counted(len(unread), 'unread transcript')} will soon expire in {agent.label}"
            if settings.sessions.ingest is False:
                cure = "To keep them, run `engram config set sessions.ingest true`, then `engram ingest`."
                yield Check("expiry", "warning", detail, cure)
            else:
                yield Check("expiry", "fault", detail, "Run `engram ingest` before they are deleted.")


def _near_deletion(agent: Agent) -> list[File]:
    days = agent.retention_days()
    if days is None:
        return []
    cutoff = time.time() - (days - min(_EXPIRY_NOTICE_DAYS, days / 2)) * DAY_SECONDS
    found = Discovery()
    found.add(folder.resolve() for folder in agent.folders() if os.access(folder, os.R_OK))
    return [file for file in found.transcripts.values() if file.size and file.modified < cutoff]


def _check_recency(archive: Archive) -> Check:
    cure = "Run `engram ingest`; `engram setup claude` saves each session as it ends."
    last = archive.database.meta("ingested")
    if last is None:
        return Check("last ingest", "warning", "never", cure)
    if time.time() - last > _LATE_AFTER_DAYS * DAY_SECONDS:
        return Check(
            "last ingest", "fault", f"{_ago(last)}, and agents delete transcripts after 30 days", cure
        )
    return Check("last ingest", "ok", _ago(last))


def _ago(at: float) -> str:
    minutes = (time.time() - at) / 60
    if minutes < 120:
        return f"{minutes:.0f} min ago"
    return f"{minutes / 60:.0f} hours ago" if minutes < 48 * 60 else f"{minutes / (24 * 60):.0f} days ago"
