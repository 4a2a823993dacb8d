"""What the list shows for the text in the search box."""

from msgspec import Struct

from engram_store.memory import Memory
from engram_store.model.records import Document, Scope
from engram_store.recall.search import Order, Results
from engram_store.recall.search_syntax import SearchQuery, parse_query
from engram_store.recall.spelling import meaningful_words
from engram_store.text.stems import stem
from engram_tui.screens.fixes import earlier_fixes, failure_ref, fix_summary
from engram_tui.widgets.documents import ListEntry
from engram_tui.widgets.session_list import folded_entries, message_entries

_QUALITY = ("none", "loose", "exact")


class SearchRequest(Struct, frozen=True):
    text: str
    project_id: str
    order: Order


class Found(Struct, frozen=True):
    request: SearchRequest
    entries: list[ListEntry]
    total: int
    words: list[str] = []
    loose: bool = False
    changes: str = ""  # the typos, each with the word that it was taken for, and the words left out
    widened: bool = False  # taken from all projects, though one is in view
    problem: str = ""  # why the text can match nothing
    is_search: bool = True  # False for the plain list of sessions


def find(memory: Memory, request: SearchRequest, limit: int) -> Found:
    """What is remembered vaguely may well be in another project, so a search that fails here looks there."""
    query = parse_query(request.text)
    if not (query.required or query.narrows):
        sessions = memory.library.documents("session", request.project_id)
        return Found(request, folded_entries(sessions), len(sessions), is_search=False)
    widened = bool(request.project_id) and any(f.name == "project" and not f.negated for f in query.filters)
    scope = Scope(project_id=None if widened else request.project_id or None)
    results = memory.search(request.text, limit, scope, request.order)
    if scope.project_id and results.match != "exact":
        everywhere = memory.search(request.text, limit, None, request.order)
        if _QUALITY.index(everywhere.match) > _QUALITY.index(results.match):
            results, widened = everywhere, True
    entries = [
        ListEntry(hit.document)
        if hit.passage.kind == "title"
        else ListEntry(hit.document, hit.passage.text, hit.passage.ref)
        for hit in results.hits
    ]
    loose = results.match == "loose"
    if fixes := {fix.session.id: fix for fix in reversed(earlier_fixes(memory, request.text))}:
        fixed = [
            ListEntry(fix.session, fix_summary(fix), failure_ref(fix)) for fix in reversed(fixes.values())
        ]
        others = [entry for entry in entries if entry.document.id not in fixes]
        total = results.total + len(fixed) + len(others) - len(entries)
        widened = widened or any(fix.session.project_id != request.project_id for fix in fixes.values())
        return Found(request, fixed + others, total, results.words, widened=widened)
    changes = _changes(query, results) if loose else ""
    return Found(request, entries, results.total, results.words, loose, changes, widened, results.problem)


def _changes(query: SearchQuery, results: Results) -> str:
    """Such as "pangolni → pangolin · without zebu"."""
    used = {stem(word) for word in (*results.words, *results.mended)}
    left_out = [
        word
        for word in meaningful_words(query.words)
        if stem(word) not in used and (word.isascii() or not results.highlighter.spans(word))
    ]
    without = f"without {', '.join(left_out)}" if left_out else ""
    return " · ".join(filter(None, (results.mendings, without)))


def best_messages(memory: Memory, text: str, document: Document, limit: int) -> list[ListEntry]:
    results = memory.search(text, limit, Scope(document_id=document.id), messages=True)
    return message_entries(document, [hit.passage for hit in results.hits], results.total)


def filter_values(memory: Memory) -> dict[str, list[str]]:
    agents = dict.fromkeys(session.agent for session in memory.library.documents("session"))
    projects = [project.name for project in memory.library.projects()]
    tags = [tag for tag, _ in memory.marks.tag_counts().most_common()]
    return {"project": projects, "agent": list(agents), "tag": tags}


def edited_files(memory: Memory, project_id: str) -> dict[str, list[str]]:
    return {
        "file": list(dict.fromkeys(spot.path for spot in memory.browse(project_id).overview.hotspots(2000)))
    }
