"""What a session's actions say came of a decision."""

import re

from engram_store.decision_records import Finding, Outcome
from engram_store.decisions.stems import mass, stems
from engram_store.events import event_text
from engram_store.records import Action, Event
from engram_store.refs import Ref
from engram_store.text import one_line

_TESTS = re.compile(
    r"\b(?:pytest|jest|vitest|rspec|phpunit|ctest|tox|unittest"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|mix|swift|dotnet|make|just|mvn|gradlew?|run) test)\b[^\n|;&]*"
)
_FAILURES = re.compile(r"(?m)^(?:--- )?FAIL|\b[1-9]\d* (?:failed|failures?)\b")
_REVERTED = re.compile(r"\bgit revert\b[^\n;&|]*?\b([0-9a-f]{7,40}|HEAD)\b(?![~^])")


def tested(document: str, event: Event, action: Action) -> Outcome | None:
    command = (
        "test" in action.target
        and action.outcome in ("ok", "failed")
        and _TESTS.search(action.target, 0, 400)
    )
    if not command:
        return None
    failed = action.outcome == "failed" or _FAILURES.search(action.output)
    label = one_line(command[0].removesuffix("2>").strip(), 80)
    return Outcome("tests failed" if failed else "tests passed", label, event.at, _ref(document, event))


def commit(document: str, event: Event, action: Action) -> Outcome:
    return Outcome(
        "committed", one_line(f"{action.commit[:7]} {action.subject}", 100), event.at, _ref(document, event)
    )


def is_about(finding: Finding, message: str) -> bool:
    own = frozenset(finding.pro + finding.topic)
    return mass(own.intersection(stems(message))) >= min(1.5, mass(own) / 2)


def note_revert(document: str, event: Event, action: Action, findings: list[Finding], head: str) -> None:
    """`head` is the session's latest commit."""
    if not (found := _REVERTED.search(action.target)):
        return
    undone = head if found[1] == "HEAD" else found[1][:7]
    for finding in findings:
        if undone and any(
            each.kind == "committed" and each.text.startswith(undone) for each in finding.outcomes
        ):
            finding.outcomes += (
                Outcome("reverted", one_line(found[0], 80), event.at, _ref(document, event)),
            )


def _ref(document: str, event: Event) -> str:
    return str(Ref(document, event.key, 0, min(len(event_text(event)), 400)))
