"""engram recall"""

import typer

from engram_store.memory import Memory
from engram_store.model.labels import day
from engram_store.recall.highlight import Highlighter
from engram_store.recall.results import Recalled, trail
from engram_store.sources.agents import short_id
from engram_store.text.plain import STOP_WORDS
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
from engram_tui.present.hits import hit_json

app = typer.Typer()


@app.command(context_settings=FREE_TEXT)
def recall(
    words: Words = None,
    project: ProjectName = None,
    kind: Kind = None,
    limit: Limit = 10,
    batch: Batch = False,
    json: Json = False,
) -> None:
    """Find the passages that answer a question, and show what led to each."""
    with Memory() as memory:
        within = project_id(memory, project)
        for question in queries(words, batch):
            recalled = memory.recall(question, memory.scope(kind, within), limit)
            if json or batch:
                hits = list(map(hit_json, recalled.hits))
                emit(found=recalled.found, unknown_words=recalled.unknown_words, hits=hits)
            else:
                _explain(memory, recalled)
                _print(question, recalled)


def _explain(memory: Memory, recalled: Recalled) -> None:
    if not memory.library.by_number():
        warn("Nothing is stored yet. Run `engram ingest`.")
    elif not recalled.found:
        verdict = "Memory seems to hold nothing on this."
        if recalled.unknown_words:
            verdict = f"Memory holds nothing on this. Never seen: {', '.join(recalled.unknown_words)}."
        warn(verdict + " The nearest:" * bool(recalled.hits))
    if memory.settings.sessions.retrieval is False:
        warn("Sessions were left out. `engram config set sessions.retrieval true` lets them in.")


def _print(question: str, recalled: Recalled) -> None:
    highlighter = Highlighter(word for word in question.split() if word.lower() not in STOP_WORDS)
    for hit in recalled.hits:
        document, snippet = hit.document, highlighter.snippet(hit.passage.text, min(2 * width() - 8, 240))
        about = filter(None, (document.project, document.agent or document.kind, day(hit.passage.at)))
        heading = style(short_id(document), "cyan"), style(document.title, "bold")
        say(*heading, style(" · ".join(about), "dim"), separator="  ")
        say(" ", marked(snippet, highlighter.spans(snippet)))
        if hit.via:
            say(" ", style(f"via {trail(hit)}", "dim"))
