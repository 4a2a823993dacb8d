"""engram search"""

import typer

from engram_tui.cli.options import (
    FREE_TEXT,
    Batch,
    Json,
    Kind,
    Limit,
    ProjectName,
    Words,
    queries,
)
from engram_tui.cli.searching import LIMIT, search_and_print

app = typer.Typer()


@app.command(context_settings=FREE_TEXT)
def search(
    words: Words = None,
    project: ProjectName = None,
    kind: Kind = None,
    limit: Limit = LIMIT,
    batch: Batch = False,
    json: Json = False,
) -> None:
    """Find sessions and notes by their words.

    Also takes "a phrase", -word, OR, project:, agent:, file:, kind:, since:7d and until:2026-05-01.
    """
    search_and_print(queries(words, batch), json or batch, limit, kind, project)
