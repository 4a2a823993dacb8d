"""What `engram search` does, apart from parsing its options."""

from collections.abc import Iterable

from engram_store.memory import Memory
from engram_store.model.labels import day
from engram_store.model.records import DocumentKind, Scope
from engram_store.recall.search import Results
from engram_store.sources.agents import short_id
from engram_tui.cli.output import emit, marked, say, style, warn, width
from engram_tui.present.shapes import document_json

LIMIT = 20


def search_and_print(
    queries: Iterable[str],
    as_json: bool,
    limit: int = LIMIT,
    kind: DocumentKind | None = None,
    project: str | None = None,
) -> None:
    with Memory() as memory:
        kinds = frozenset({kind}) if kind else Scope().kinds
        scope = Scope(kinds, memory.library.project(project).id if project else None)
        for query in queries:
            results = memory.search(query, limit, scope)
            if results.problem:
                warn(results.problem)
            _emit(results) if as_json else _print(results, empty=not memory.library.by_number())


def _emit(results: Results) -> None:
    snippet = results.highlighter.snippet
    hits = [
        document_json(hit.document) | {"ref": hit.passage.ref, "snippet": snippet(hit.passage.text)}
        for hit in results.hits
    ]
    emit(match=results.match, total=results.total, hits=hits, problem=results.problem)


def _print(results: Results, empty: bool) -> None:
    if results.match == "none" and not results.problem:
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
        if hit.passage.kind != "title" or highlighter.spans(snippet):
            say(" ", marked(snippet, highlighter.spans(snippet)))
