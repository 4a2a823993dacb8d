"""engram sources, engram projects"""

from pathlib import Path
from typing import Annotated

import typer

from engram_store.ingest.discover import in_agent_folder
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.paths import typed_path
from engram_store.queries.questions.browse import ListProjects
from engram_store.sources.agents import usual_folders
from engram_tui.cli.options import Json
from engram_tui.cli.output import emit, say, table, warn
from engram_tui.cli.queries import add_command, add_default_command

app = typer.Typer()
sources = typer.Typer(help="List the places that are read, or drop one.")
projects = typer.Typer(help="List, merge and rename projects.")
app.add_typer(sources, name="sources")
app.add_typer(projects, name="projects")

Named = Annotated[str, typer.Argument(help="A project's name or path.")]


@sources.callback(invoke_without_command=True)
def _sources(context: typer.Context, json: Json = False) -> None:
    if context.invoked_subcommand is None:
        list_sources(json)


@sources.command("list")
def list_sources(json: Json = False) -> None:
    """List the agents' folders and the paths that were named."""
    with Memory() as memory:
        reading = "read" if memory.settings.sessions.ingest else "off"
        found = [
            (each, agent, reading)
            for agent, folders in usual_folders().items()
            for each in folders
            if each.is_dir()
        ]
        usual = {path.resolve() for path, _, _ in found}
        named = [path for path in memory.ingest.sources() if path not in usual]
        found += [(path, "named", "read" if path.exists() else "unreachable") for path in named]
        paths = [Path(document.path) for document in memory.library.by_number().values()]
    rows = [
        {
            "kind": kind,
            "status": status,
            "documents": sum(each.is_relative_to(path) for each in paths),
            "path": str(path),
        }
        for path, kind, status in found
    ]
    if json:
        emit(sources=rows)
    elif rows:
        table([list(row.values()) for row in rows], ("cyan", "dim"))
    else:
        warn("No sources. Add one with `engram ingest PATH`.")


@sources.command("remove")
def remove_source(path: Path, json: Json = False) -> None:
    """Stop reading a path. Its notes leave search; its sessions stay until `engram forget`."""
    with Memory() as memory:
        notes = memory.upkeep.remove_source(path)
    if in_agent_folder(typed_path(path)):
        warn("An agent's own folder is still read. Add it to exclude.paths to leave it out.")
    if json:
        emit(notes=notes)
    else:
        say(f"Removed the source {path}. {counted(notes, 'note')} left search.")


add_default_command(projects, ListProjects)
add_command(projects, ListProjects)


@projects.command()
def rename(project: Named, name: str) -> None:
    """Give a project another name."""
    with Memory() as memory:
        memory.upkeep.projects.rename(memory.library.project(project), name)
    say(f"Renamed to {name}.")


@projects.command()
def merge(
    project: Annotated[list[str], typer.Argument(help="Projects' names or paths.")], into: Named
) -> None:
    """Make one or more projects part of the last one named."""
    with Memory() as memory:
        parts = list(map(memory.library.project, project))
        whole = memory.library.project(into)
        memory.upkeep.projects.merge_all(parts, whole)
    for part in parts:
        say(f"{part.name} is now part of {whole.name}.")


@projects.command()
def allow(folder: Path) -> None:
    """Read new work in a project that was forgotten."""
    with Memory() as memory:
        memory.upkeep.projects.allow(folder)
    say(f"New sessions and notes in {folder}, and in its project's other folders, will be read.")
