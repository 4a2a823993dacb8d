"""engram semantic on, off and status"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_store.model.labels import counted
from engram_tui.cli.options import Json, Yes, confirm
from engram_tui.cli.output import emit, say, table, warn

app = typer.Typer()
semantic = typer.Typer(help="Recall by meaning too, with a small local model.", no_args_is_help=True)
app.add_typer(semantic, name="semantic")

Folder = Annotated[
    Path | None, typer.Option("--folder", help="Use the model in this folder, or download it there.")
]


@semantic.command()
def on(folder: Folder = None, yes: Yes = False) -> None:
    """Get the model if need be, and embed what is stored. Run it again to resume."""
    from engram_store.recall.encoder import Encoder, model_file, require_extra
    from engram_tui.cli.model_download import download, offer

    require_extra()
    with Memory() as memory:
        place = folder.expanduser().absolute() if folder else memory.semantic.folder
        if not model_file(place):
            model = memory.settings.semantic.model
            confirm(offer(model, place), yes)
            download(model, place)
        Encoder(place)  # a model that does not load is not switched on
        if folder:
            change_setting(memory.home, "semantic.folder", str(place))
        change_setting(memory.home, "semantic.enabled", True)
        say(f"Recall by meaning is on. Embedded {counted(_embed(memory), 'passage')}.")


@semantic.command()
def off(erase: Annotated[bool, typer.Option("--erase", help="Also delete the vectors.")] = False) -> None:
    """Recall by words alone. The vectors are kept, so that switching on again is quick."""
    with Memory() as memory:
        change_setting(memory.home, "semantic.enabled", False)
        if erase:
            memory.semantic.erase()
        say("Recall by meaning is off.")


@semantic.command()
def status(json: Json = False) -> None:
    """Whether it is on, where the model is, and how much is embedded."""
    from engram_store.recall.encoder import extra_is_installed, model_file

    with Memory() as memory:
        settings, folder = memory.settings.semantic, memory.semantic.folder
        embedded, waiting = memory.semantic.counts()
        facts = {
            "enabled": memory.semantic.enabled,
            "installed": extra_is_installed(),
            "model": settings.model,
            "folder": str(folder),
            "downloaded": bool(model_file(folder)),
            "embedded": embedded,
            "waiting": waiting,
        }
    if json:
        emit(**facts)
        return
    table([(name, _as_text(fact)) for name, fact in facts.items()], ["dim"])
    if settings.enabled and (waiting or not facts["enabled"]):
        warn("Run `engram semantic on` to finish embedding.")


def _as_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)


def _embed(memory: Memory) -> int:
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Embedding, newest first", total=None)
        try:
            return memory.semantic.catch_up(lambda done, total: bar.update(task, completed=done, total=total))
        except KeyboardInterrupt:
            raise EngramError("Stopped. What was embedded is kept; `engram semantic on` resumes.") from None
