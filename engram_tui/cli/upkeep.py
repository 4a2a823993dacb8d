"""engram doctor, reindex, backup and repair"""

import time
from collections import Counter

import typer

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.queries.rendering import Style
from engram_store.upkeep.repair import Repaired
from engram_tui.cli.options import Json, Yes, confirm
from engram_tui.cli.output import emit, say, style, warn
from engram_tui.cli.progress import progress_bar

app = typer.Typer()

_MARKS: dict[str, tuple[str, Style]] = {
    "ok": ("✓", "green"),
    "warning": ("!", "yellow"),
    "fault": ("✗", "red"),
}


@app.command()
def doctor(json: Json = False) -> None:
    """Check the archive, the graph, the sources, the hooks and the model. Exits 1 on a fault."""
    from engram_tui.cli.doctor import examine

    checks = examine()
    healthy = all(check.status != "fault" for check in checks)
    if json:
        emit(healthy=healthy, checks=checks)
    else:
        for check in checks:
            say(style(*_MARKS[check.status]), style(f"{check.name:<12}", "bold"), check.detail)
            if check.cure:
                say(" " * 14, style(check.cure, "cyan"))
    raise typer.Exit(0 if healthy else 1)


@app.command()
def reindex(json: Json = False) -> None:
    """Rebuild all that is derived from the archive alone, applying today's redaction rules."""
    with Memory() as memory, progress_bar() as progress:
        redactions = memory.upkeep.reindex(progress)
        warn_of_wikis(memory)
        documents = len(memory.library.listings())
    if json:
        emit(documents=documents, redactions=redactions)
    else:
        say(f"Rebuilt {counted(documents, 'document')}; redacted {counted(redactions, 'more secret')}.")


def warn_of_wikis(memory: Memory) -> None:
    for problem in memory.upkeep.wiki_problems():
        warn(problem)


@app.command()
def backup(json: Json = False) -> None:
    """Take a backup now, for `repair` to draw on. One is also taken about once a day, after a write."""
    with Memory() as memory, progress_bar() as progress:
        path = memory.upkeep.back_up(progress)
    if json:
        emit(path=str(path), bytes=path.stat().st_size)
    else:
        say(f"Backed up to {path} ({path.stat().st_size / 1e6:.1f} MB).")


@app.command()
def repair(yes: Yes = False, json: Json = False) -> None:
    """Rebuild a damaged archive from its readable rows, the backups and the sources."""
    with Memory(catch_up=False) as memory:
        repaired = None
        if damage := memory.upkeep.find_damage():
            confirm(f"{damage}. Rebuild it, and keep the damaged file?", yes)
        with progress_bar() as progress:
            if damage:
                repaired = memory.upkeep.repair(progress)
            else:
                memory.ingest.refresh(progress=progress)  # the last step of a repair that was interrupted
                memory.upkeep.reindex(progress)  # the check cannot tell a wrong derived row from a right one
        held = Counter(each.kind for each in memory.library.listings().values())
    if json:
        emit(
            repaired=bool(repaired),
            sessions=held["session"],
            notes=held["note"],
            kept=str(repaired.kept) if repaired and repaired.kept else None,
            missing=repaired.missing if repaired else None,
        )
    elif repaired:
        say(f"Repaired: {counted(held['session'], 'session')} and {counted(held['note'], 'note')}.")
        _print_repair(repaired)
    else:
        say("Found no damage. The sources were read and the index was rebuilt.")


def _print_repair(repaired: Repaired) -> None:
    missing = repaired.missing
    lines = [f"{counted(count, 'event')} of the session {id_}" for id_, count in missing.events.items()]
    lines += [f"one or more versions of {path}" for path in missing.notes]
    lines += [counted(count, kind) for kind, count in missing.records.items()]
    for line in lines:
        say(f"Missing: {line}")
    if repaired.backup_time:
        taken = time.strftime("%Y-%m-%d %H:%M", time.localtime(repaired.backup_time))
        say(f"Gaps were filled from the backup of {taken}. Losses since then may not all be listed.")
    else:
        say("There was no backup to fill gaps from. Losses may not all be listed.")
    if repaired.kept:
        say(f"The damaged file is kept as {repaired.kept}, until engram next has to erase something.")
