"""A short summary of a session, to paste into a new one."""

from collections import Counter
from collections.abc import Iterable

from engram_store.model.labels import day
from engram_store.model.records import Action, Document, Event
from engram_store.text.plain import one_line

_REQUESTS = 8
_FILES = 20
_COMMITS = 10


def handover(session: Document, events: list[Event]) -> str:
    """What a new session needs to carry on, as Markdown to paste into it."""
    own = [event for event in events if not (event.thread or event.undone)]
    done = [event.action for event in events if event.action and event.action.outcome == "ok"]
    recaps, replies = ([event.text for event in own if event.kind == kind] for kind in ("recap", "reply"))
    facts = (session.agent, day(session.ended), session.cwd, session.branch and f"branch {session.branch}")
    sections = {
        "What I asked": _bullets(_requests(own), _REQUESTS),
        "Files changed": _bullets(edited_files(session, events), _FILES),
        "Commits": _bullets(_commits(done), _COMMITS),
        "Latest recap": _quoted(recaps[-1]) if recaps else "",
        "Last reply": _quoted(replies[-1]) if replies else "",
    }
    blocks = [
        f"I am carrying on from an earlier session: {session.title}",
        " · ".join(filter(None, facts)),
        *(f"## {heading}\n\n{text}" for heading, text in sections.items() if text),
        f"`engram show {session.id}` prints all of it.",
    ]
    return "\n\n".join(blocks)


def edited_files(session: Document, events: Iterable[Event]) -> dict[str, int]:
    """Paths within the project, each with its number of edits, in the order they were first edited."""
    actions = (event.action for event in events if event.action)
    edits = (each for each in actions if each.kind == "edit" and each.outcome == "ok" and each.target)
    return Counter(session.path_in_project(each.target) for each in edits)


def _requests(events: list[Event]) -> list[str]:
    return [one_line(event.text, 400) for event in events if event.kind == "prompt"]


def _commits(actions: list[Action]) -> list[str]:
    return [one_line(f"{each.commit} {each.subject}", 120) for each in actions if "commit" in each.git]


def _bullets(items: Iterable[str], limit: int) -> str:
    """Shorten a long list to its first and last items."""
    lines = [item for item in items if item]
    if len(lines) > limit:
        lines[1 : 1 - limit] = [f"({len(lines) - limit} more)"]
    return "\n".join(f"- {line}" for line in lines)


def _quoted(text: str, limit: int = 2000) -> str:
    """The text's start as a block quote, which contains its headings and any unclosed code fence."""
    lines = (text if len(text) <= limit else f"{text[:limit]}…").strip().splitlines()
    return "\n".join(f"> {line}".rstrip() for line in lines)
