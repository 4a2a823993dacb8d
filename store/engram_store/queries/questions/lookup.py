"""The MCP tools that search: recall and keyword search combined, cut to what is worth an agent's context."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Struct

from engram_store.git.repository import locate
from engram_store.model.paths import portable, project_path
from engram_store.model.records import Document, Passage
from engram_store.model.speakers import SPEAKERS
from engram_store.queries.query import About, InProject, OfKind, Query
from engram_store.queries.questions.read import SESSIONS_HIDDEN, heading
from engram_store.queries.rendering import Line, Remark, Row, line
from engram_store.queries.routing.draft import Routed
from engram_store.queries.routing.router import parse_question, route
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.highlight import Highlighter
from engram_store.recall.packing import Repeats
from engram_store.recall.results import trail
from engram_store.text.plain import STOP_WORDS, one_line

_CANDIDATES = 100
_LEAST_SCORE = 0.03  # as a share of the best score
_EXCERPTS_SIZE = 5000  # characters, shared among the hits
_LONGEST_EXCERPT = 800
_LONGEST_LEAD_IN = 200
_NOTHING = "Memory holds nothing on this."
_READ_ON = "read_memory takes any id or ref above."

SearchText = Annotated[
    str, About("Plain words: the task, a question, an error message or an identifier.", longest=20_000)
]
FewResults = Annotated[int, About("At most this many results.", least=1, most=20)]


class FoundPassage(Struct, frozen=True):
    document: Document
    passage: Passage
    via: str = ""


class RelatedSession(Struct, frozen=True):
    session: Document
    excerpt: FoundPassage | None
    files: list[str]  # those of the request that it edited or read


class RelatedSessions(Struct, frozen=True):
    sessions: list[RelatedSession]
    sessions_hidden: bool = False


class FindRelatedSessions(Query[RelatedSessions], frozen=True):
    """Find earlier coding sessions on the same problem or files: what was done, and how each ended."""

    tool = "find_related_code_sessions"
    when_to_call = (
        "Call this before starting real work, such as a fix, a feature or a refactoring, so as not to repeat "
        "what was already tried."
    )

    query: SearchText
    project: InProject = None
    files: Annotated[
        list[str] | None, About("Only sessions that edited or read one of these.", longest=50)
    ] = None
    limit: FewResults = 5

    def run(self, memory: ScopedMemory) -> RelatedSessions:
        memory = memory.narrowed(self.project, "session")
        if memory.hides_sessions:
            return RelatedSessions([], sessions_hidden=True)
        best: dict[Document, FoundPassage] = {}
        for excerpt in _confident_excerpts(memory, self.query, _CANDIDATES):
            held = best.setdefault(excerpt.document, excerpt)
            if _informativeness(excerpt.passage) > _informativeness(held.passage):
                best[excerpt.document] = excerpt
        touched = _sessions_touching(memory, self.files or ())
        sessions = [each for each in best if not touched or each in touched]
        sessions += sorted(touched.keys() - sessions, key=lambda each: (-len(touched[each]), -each.ended))
        return RelatedSessions(
            [
                RelatedSession(memory.scope.shown(each), best.get(each), touched.get(each, []))
                for each in sessions[: self.limit]
            ]
        )

    def as_text(self, result: RelatedSessions, width: int) -> Iterator[Row]:
        if not result.sessions:
            yield Remark(SESSIONS_HIDDEN if result.sessions_hidden else _NOTHING)
            return
        if self.files and not result.sessions[0].files:
            yield Remark("No session touched those files. These match the words:\n")
        for each in result.sessions:
            yield line(heading(each.session))
            yield line("id:", each.session.id)
            yield line(one_line(each.session.summary, 520))
            if each.files:
                yield line("Touched:", one_line(", ".join(each.files), 200))
            if each.excerpt and each.excerpt.passage.kind != "title":
                yield from _quote(each.excerpt, self.query, 300)
            yield Line()
        yield Remark(_READ_ON)


class Excerpts(Struct, frozen=True):
    excerpts: list[FoundPassage]
    sessions_hidden: bool
    problem: str  # why the words can match nothing, such as a filter that cannot be read
    routed: Routed | None = None  # the answer, if it was a question about the history


class SearchMemory(Query[Excerpts], frozen=True):
    """Search the user's past sessions, notes and chats for the passages that answer a question."""

    tool = "search_memory"
    when_to_call = (
        "Call this when the user refers to something earlier, or when you need a fact, a reason or the fix "
        "for an error that may have come up before. It also answers questions about the history itself, such "
        "as what was done on a day, what is open, when something began, how it evolved, or what it cost."
    )

    query: SearchText
    kind: OfKind = None
    project: InProject = None
    limit: FewResults = 8

    def run(self, memory: ScopedMemory) -> Excerpts:
        narrowed = memory.narrowed(self.project, self.kind)
        parsed = parse_question(self.query, narrowed)
        routed = route(parsed.requests, narrowed)
        if routed and routed.is_whole and (parsed.parts.period or self.query.rstrip().endswith("?")):
            return Excerpts([], False, "", routed)  # keywords such as "token usage" may mean passages too
        found = _confident_excerpts(narrowed, self.query, 2 * self.limit)
        problem = "" if found else narrowed.search(self.query, 1).problem
        repeats = Repeats()
        distinct = [each for each in found if repeats.is_new(each.passage.text)]
        return Excerpts(
            distinct[: self.limit], memory.hides_sessions and self.kind != "note", problem, routed
        )

    def warnings(self, result: Excerpts) -> list[str]:
        return [result.problem] if result.problem else []

    def as_text(self, result: Excerpts, width: int) -> Iterator[Row]:
        if result.routed:
            yield line(result.routed.text)
            yield from (line(f"[{at}]", hit.passage.ref) for at, hit in enumerate(result.routed.hits, 1))
            yield Line()
        for each in result.excerpts:
            yield line(heading(each.document, each.passage.at))
            yield from _quote(each, self.query, min(_EXCERPTS_SIZE // len(result.excerpts), _LONGEST_EXCERPT))
            yield Line()
        if result.excerpts or (result.routed and result.routed.hits):
            yield Remark(_READ_ON)
        elif not result.routed:
            yield Remark(_NOTHING)
        if result.sessions_hidden:
            yield Remark(SESSIONS_HIDDEN)


def _confident_excerpts(memory: ScopedMemory, query: str, limit: int) -> list[FoundPassage]:
    """Recall's hits if it found the subject, then other documents with every word. Near misses mislead."""
    if not (query.strip() and memory.scope.kinds):
        return []
    recalled = memory.recall(query, limit)
    results = memory.search(query, limit)
    least = _LEAST_SCORE * max((hit.score for hit in recalled.hits), default=0)
    confident = [hit for hit in recalled.hits if recalled.found and hit.score >= least]
    seen = {hit.document for hit in confident}
    exact = [hit for hit in results.hits if results.match == "exact" and hit.document not in seen]
    found = [
        FoundPassage(hit.document, hit.passage, trail(hit) if len(hit.via) > 1 else "") for hit in confident
    ]
    return found + [FoundPassage(hit.document, hit.passage) for hit in exact]


def _informativeness(passage: Passage) -> int:
    """Lowest for a title, which is shown anyway; then for a lead-in such as "Now let me check this:"."""
    if passage.kind == "title":
        return 0
    is_short_reply = passage.kind == "reply" and len(passage.text) < _LONGEST_LEAD_IN
    return 1 if is_short_reply and passage.text.rstrip().endswith(":") else 2


def _sessions_touching(memory: ScopedMemory, files: Iterable[str]) -> dict[Document, list[str]]:
    """A file inside a known project is looked for only there, since every project has a README.md."""
    touched: dict[Document, list[str]] = {}
    for file in dict.fromkeys(portable(file.replace('"', "")[:1000]) for file in files if file.strip()):
        owner = None if memory.scope.project_id else memory.library.project_at((memory.folder / file).parent)
        name = _relative_to_checkout(file)
        for hit in memory.search(f'file:"{name}"', 0).hits:
            in_project = not owner or hit.document.project_id == owner.id
            if in_project and memory.library.shows_file(hit.document, file):
                touched.setdefault(hit.document, []).append(name)
    return touched


def _relative_to_checkout(path: str) -> str:
    """A relative path finds the file in every clone and worktree."""
    place = locate(str(Path(path).parent))
    return project_path(path, [place.checkout]) if place.repository else path


def _quote(excerpt: FoundPassage, query: str, size: int) -> Iterator[Row]:
    passage = excerpt.passage
    words = [word for word in query.lower().split()[:40] if word not in STOP_WORDS]
    text = " ".join(passage.text.split())
    shortened = text if len(text) <= size else Highlighter(words).snippet(text, size)
    speaker = one_line(passage.heading.partition(" › ")[2], 100) or SPEAKERS[passage.origin].to_agent
    yield line(f"> {speaker}: {shortened}", ref=passage.ref)
    if excerpt.via:
        yield line(f"(reached by way of {one_line(excerpt.via, 120)})")
