"""The actions that say what came of a decision."""

from engram_store.model.decisions import LONGEST_QUOTE, Outcome, OutcomeKind
from engram_store.model.events import event_text
from engram_store.model.records import Action, Event
from engram_store.model.refs import Ref
from engram_store.patterns import regex
from engram_store.text.plain import one_line

_TESTS = regex(
    r"\b(?:pytest|jest|vitest|ctest|unittest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|mix|swift|dotnet|make|just|mvn|gradlew?|run) test)\b[^\n|;&]*"
)
_FAILURES = regex(r"(?m)^(?:--- )?FAIL|\b[1-9]\d* (?:failed|failures?)\b")
_REVERTED = regex(r"\bgit revert\b[^\n;&|]*?\b([0-9a-f]{7,40}|HEAD)\b(?![~^])")


def tested(document: str, event: Event, action: Action) -> Outcome | None:
    command = action.target[:400].partition("git commit")[0]
    # The plain substring checks here only spare the slower patterns.
    run = "est" in command and action.outcome in ("ok", "failed") and _TESTS.search(command)
    if not run:
        return None
    failed = action.outcome == "failed" or (
        ("FAIL" in action.output or " fail" in action.output) and _FAILURES.search(action.output)
    )
    return _outcome("tests failed" if failed else "tests passed", run[0].removesuffix("2>"), document, event)


def committed(document: str, event: Event, action: Action) -> Outcome:
    return _outcome("committed", f"{action.commit[:7]} {action.subject}", document, event)


def undone(action: Action, head: str) -> str:
    """The short hash of the commit that a command reverts. `head` is the session's latest."""
    found = _REVERTED.search(action.target) if action.outcome == "ok" else None
    return (head if found[1] == "HEAD" else found[1][:7]) if found else ""


def reverted(document: str, event: Event, commit: str) -> Outcome:
    return _outcome("reverted", commit, document, event)


def _outcome(kind: OutcomeKind, text: str, document: str, event: Event) -> Outcome:
    ref = Ref(document, event.key, 0, min(len(event_text(event)), LONGEST_QUOTE))
    return Outcome(kind, one_line(text, 100), event.at, str(ref))
