"""engram compile"""

from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import asdict

from engram_store.errors import EngramError
from engram_store.library.wiki_folders import WikiFormat
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_tui.cli.options import Json, ProjectName, project_id
from engram_tui.cli.output import emit, say, warn

app = typer.Typer()


@app.command("compile")
def compile_command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write; it is created if need be.")],
    format: Annotated[
        WikiFormat | None,
        typer.Option("--format", help="An Obsidian vault (the default), or an Open Knowledge Format bundle."),
    ] = None,
    project: ProjectName = None,
    all_projects: Annotated[
        bool, typer.Option("--all-projects", help="Widen a wiki that holds one project.")
    ] = False,
    drop: Annotated[
        bool, typer.Option("--drop", help="Write nothing, and stop keeping track of the wiki in DIR.")
    ] = False,
    json: Json = False,
) -> None:
    """Write memory as a Markdown wiki. It keeps its project and format until told otherwise."""
    if drop:
        if format or project or all_projects or json:
            raise EngramError("--drop takes no other option.")
        _drop(folder)
        return
    if project and all_projects:
        raise EngramError("Give either --project or --all-projects, not both.")
    with Memory() as memory:
        wanted = project_id(memory, project) if project or all_projects else None
        compiled = memory.wiki_compiler.compile(folder, format, wanted)
        _retry_wikis(memory)
        if "session" not in memory.scope().kinds:
            warn("sessions.retrieval is off, so the wiki holds only what notes say.")
        elif not compiled.days and not compiled.concepts:
            warn("There is nothing to compile yet. `engram ingest` reads your sessions.")
    changes = compiled.changes
    for page in changes.edited:
        warn(f"{page} was edited within engram's part, which is written anew. Your lines are now below it.")
    if json:
        emit(index=str(compiled.index), days=compiled.days, concepts=compiled.concepts, **asdict(changes))
        return
    counts = {"written": changes.written, "unchanged": changes.unchanged, "removed": changes.removed}
    pages = ", ".join(f"{count:,} {state}" for state, count in counts.items() if count)
    say(f"{counted(compiled.days, 'day')} and {counted(compiled.concepts, 'concept')}. Pages: {pages}.")
    for page in changes.kept:
        say(f"{page} stays only for what you wrote in it.")
    say(f"Start at {compiled.index}")


def _drop(folder: Path) -> None:
    with Memory() as memory:
        memory.wiki_compiler.drop(folder)
        _retry_wikis(memory)
    say(f"`engram forget` no longer looks for a wiki in {folder}.")


def _retry_wikis(memory: Memory) -> None:
    """The wiki that `doctor` warns of may be the one that was just found or dropped."""
    if memory.upkeep.wiki_problems():
        memory.upkeep.finish_purge()
