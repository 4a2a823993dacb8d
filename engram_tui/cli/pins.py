"""engram pin, engram brief"""

from pathlib import Path
from typing import Annotated, Any

import typer

from engram_store.errors import EngramError, NotFoundError
from engram_store.library.pins import LoadedPin, Pin
from engram_store.memory import Memory
from engram_tui.agents.brief import brief as write_brief
from engram_tui.cli.options import Json, ProjectName, Words, texts
from engram_tui.cli.output import emit, say, style, warn

app = typer.Typer()
pin = typer.Typer(help="Facts that an agent is given at the start of every session.", no_args_is_help=True)
app.add_typer(pin, name="pin")

File = Annotated[Path | None, typer.Option("--file", help="Pin an index file; it is read afresh each time.")]


@pin.command()
def add(words: Words = None, file: File = None, project: ProjectName = None, json: Json = False) -> None:
    """Pin a fact or a file: for all projects, or with --project for one (. is the current one)."""
    if bool(words) == bool(file):
        raise EngramError("Give either a fact to pin, or a file with --file.")
    with Memory() as memory:
        pins, folder = memory.pins, _folder(memory, project) if project else None
        added = pins.add_file(file, folder) if file else pins.add(next(texts(words)), folder)
        if json:
            emit(**_json(memory, added))
        else:
            say(f"Pinned {added.key} for {_applies_to(memory, added)}.")


@pin.command("list")
def list_pins(project: ProjectName = None, json: Json = False) -> None:
    """Show every pin, or with --project those that load there."""
    with Memory() as memory:
        pins = memory.pins.at(_folder(memory, project)) if project else memory.pins.all()
        if json:
            emit(pins=[_json(memory, each.pin) | {"state": each.state, "size": each.size} for each in pins])
            return
        owners = [_applies_to(memory, each.pin) for each in pins]
    for each, owner in zip(pins, owners, strict=True):
        _print(each, owner.ljust(max(map(len, owners))))
    if not pins:
        warn("Nothing is pinned. `engram pin add TEXT` pins a fact.")


@pin.command()
def remove(
    name: Annotated[str, typer.Argument(metavar="ID", help="A pin's id, its whole text, or its file.")],
    json: Json = False,
) -> None:
    """Remove a pin. A pinned file is not deleted."""
    with Memory() as memory:
        found = memory.pins.find(name)
        memory.pins.remove(found)
        if json:
            emit(removed=_json(memory, found))
        else:
            say(f"Unpinned: {found.text or found.file}")


@app.command()
def brief(project: ProjectName = None, json: Json = False) -> None:
    """Print what an agent is told when it starts in this folder, or in --project."""
    with Memory() as memory:
        folder = _folder(memory, project) if project else Path.cwd()
        text = write_brief(memory, folder, lambda error: warn(f"engram: a part was left out: {error}"))
    if json:
        emit(brief=text, characters=len(text))
    else:
        say(text)


def _folder(memory: Memory, project: str) -> Path | str:
    """A project's root. A path is accepted even if no session has run there yet."""
    path = Path(project).expanduser()
    if not path.is_absolute():
        try:
            return memory.library.project(project).roots[0]
        except NotFoundError:
            if not path.is_dir():
                raise
    return path.resolve() if path.is_dir() else path


def _applies_to(memory: Memory, pin: Pin) -> str:
    return memory.pins.project_name(pin) or "all projects"


def _print(loaded: LoadedPin, owner: str) -> None:
    pin = loaded.pin
    state = [style(f"({loaded.state})", "red")] if loaded.state != "whole" else []
    text = pin.text.replace("\n", "\n" + " " * (len(pin.key + owner) + 4)) or f"file {pin.file}"
    say(style(pin.key, "cyan"), style(owner, "dim"), text, *state, separator="  ")


def _json(memory: Memory, pin: Pin) -> dict[str, Any]:
    names = {"text": pin.text, "file": pin.file, "project": memory.pins.project_name(pin), "root": pin.root}
    return {"id": pin.key} | {name: value or None for name, value in names.items()}
