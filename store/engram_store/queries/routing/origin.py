"""The session, the prompt and the reasoning behind a commit, a line of code or a pull request."""

from engram_store.errors import EngramError
from engram_store.model.commits import PullRequest
from engram_store.model.labels import day
from engram_store.queries.actions import event_ref
from engram_store.queries.questions.why import ExplainCode
from engram_store.queries.routing.draft import AnswerDraft, Routed, code, quote, title
from engram_store.queries.routing.request import HistoryRequest
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import short_id
from engram_store.text.statements import gist

_QUOTE_LENGTH = 240
_ABOUT_ITS_MAKING = (
    r"session|conversation|made?|produced?|open(?:ed)?|created?|from|behind|about|when|who|exists?"
)


def origin(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    return _of_pull_request(request, memory) if request.unit == "pull request" else _of_code(request, memory)


def _of_code(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    try:
        hits = ExplainCode(request.topic, limit=1).run(memory).hits
    except EngramError:  # no such commit or file here, though a session may speak of it
        return None
    if not hits or (action := hits[0].turn.action) is None:
        return None
    session = hits[0].attribution.session
    turn = hits[0].turn
    draft = AnswerDraft(memory, "the code's history")
    subject = action.action and action.action.subject
    name = f"{code(request.topic)} ({quote(subject, 120)})" if subject else code(request.topic)
    where = f"session {short_id(session)}, {title(session)}, on {day(action.at)}"
    draft.add(f"{name} comes from {where}", draft.cite_ref(event_ref(session, action)))
    for label, event in {"Asked": turn.prompt, "Reasoning": turn.reasoning, "Result": turn.result}.items():
        if event and (text := gist(event.text, _QUOTE_LENGTH, _QUOTE_LENGTH // 2)):
            draft.add(f"- {label}:", quote(text, _QUOTE_LENGTH), draft.cite_ref(event_ref(session, event)))
    return draft.done(is_whole=request.says(_ABOUT_ITS_MAKING))


def _of_pull_request(request: HistoryRequest, memory: ScopedMemory) -> Routed | None:
    """Several repositories can have a pull request of one number."""
    rows = memory.fact_rows(PullRequest, request.topic)
    earliest = {each.url: (session, each) for session, each in reversed(rows)}
    draft = AnswerDraft(memory, "the pull requests of sessions")
    for session, each in earliest.values():
        where = f"session {short_id(session)}, {title(session)}, on {day(each.at)}"
        draft.add(
            each.url,
            each.title and f"({quote(each.title, 120)})",
            f"comes from {where}",
            draft.cite_ref(each.ref),
        )
    return draft.done(is_whole=False) if earliest else None
