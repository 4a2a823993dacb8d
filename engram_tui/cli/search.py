"""engram search"""

import typer

from engram_store.memory import Memory
from engram_store.recall.search import Results
from engram_store.records import Scope
from engram_tui.cli.options import (
    FREE_TEXT,
    Batch,
    Json,
    Kind,
    Limit,
    ProjectName,
    Words,
    project_id,
    queries,
)
from engram_tui.cli.output import emit, marked, say, style, warn, width
from engram_tui.shapes import day, document_json, short_id

app = typer.Typer()


@app.command(context_settings=FREE_TEXT)
def search(
    words: Words = None,
    project: ProjectName = None,
    kind: Kind = None,
    limit: Limit = 20,
    batch: Batch = False,
    json: Json = False,
) -> None:
    """Find sessions and notes by their words.

    Also takes "a phrase", -word, OR, project:, agent:, file:, kind:, since:7d and until:2026-05-01.
    """
    with Memory() as memory:
        scope = Scope(frozenset({kind}) if kind else Scope().kinds, project_id(memory, project) or None)
        for query in queries(words, batch):
            results = memory.search(query, limit, scope)
            _emit(results) if json or batch else _print(results, empty=not memory.library.by_number())


def _emit(results: Results) -> None:
    snippet = results.highlighter.snippet
    hits = [
        document_json(hit.document) | {"ref": hit.passage.ref, "snippet": snippet(hit.passage.text)}
        for hit in results.hits
    ]
    emit(match=results.match, total=results.total, hits=hits)


def _print(results: Results, empty: bool) -> None:
    if results.match == "none":
        warn("Nothing is stored yet. Run `engram ingest`." if empty else "Nothing found.")
    elif results.match == "loose":
        warn("Nothing has all of these words. The nearest:")
    highlighter = results.highlighter
    for hit in results.hits:
        document, snippet = hit.document, highlighter.snippet(hit.passage.text, min(width() - 4, 200))
        about = " · ".join(
            filter(None, (document.project, document.agent or document.kind, day(document.ended)))
        )
        say(
            style(short_id(document), "cyan"),
            style(document.title, "bold"),
            style(about, "dim"),
            separator="  ",
        )
        say(" ", marked(snippet, highlighter.spans(snippet)))
