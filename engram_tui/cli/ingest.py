"""engram ingest"""

from pathlib import Path
from typing import Annotated

import typer

from engram_tui.cli.ingesting import ingest_and_report
from engram_tui.cli.options import FREE_TEXT, Json

app = typer.Typer()


# Claude Code's folders have names that start with a dash.
@app.command(context_settings=FREE_TEXT)
def ingest(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Folders or files of sessions, exports or notes; - for a conversation on stdin."),
    ] = None,
    json: Json = False,
) -> None:
    """Read sessions and notes.

    With no path: the agents' usual folders, and every folder given before.
    """
    ingest_and_report(paths or [], json)
