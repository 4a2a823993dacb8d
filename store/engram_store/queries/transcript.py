"""A document as Markdown, for `engram show` and for exporting."""

import re
from collections.abc import Iterable

from engram_store.library.documents import Library
from engram_store.model.labels import iso
from engram_store.model.records import Action, Document, Event
from engram_store.model.speakers import SPEAKERS
from engram_store.text.plain import one_line

_OUTCOMES = {"ok": "", "unknown": " (outcome unknown)", "failed": " (failed)", "refused": " (refused)"}


def document_text(library: Library, document: Document, events: Iterable[Event]) -> str:
    """The whole of a session, note or chat."""
    if document.kind == "session":
        return session_markdown(document, events)
    if document.kind == "note":
        return library.versions(document)[-1].text
    return "\n\n".join(passage.text for passage in library.passages(document))


def session_markdown(session: Document, events: Iterable[Event]) -> str:
    facts = (session.agent, session.project, session.branch, iso(session.started), session.id)
    blocks = [f"# {session.title}", " · ".join(filter(None, facts)), f"> {session.summary}"]
    last_heading = ""
    for event in events:
        heading = _heading(event)
        if heading and (heading != last_heading or event.kind == "prompt"):
            blocks.append(f"## {heading}")
            last_heading = heading
        if event.action:
            blocks += _action(event.action, event.text)
        elif heading:
            blocks.append(event.text.strip())
        elif event.kind == "notice" and event.text:
            blocks.append(f"> {one_line(event.text, 1000)}")
    return "\n\n".join(blocks) + "\n"


def _heading(event: Event) -> str:
    kind = "reply" if event.action else event.kind
    heading = SPEAKERS[kind].heading if kind in SPEAKERS else ""
    if heading and event.undone:
        heading += " (rewound)"
    return f"{heading} (subagent {event.thread})" if heading and event.thread else heading


def _action(action: Action, text: str) -> list[str]:
    is_command = action.kind in ("command", "git")
    target = "" if is_command or not action.target else f" {inline_code(action.target)}"
    blocks = [f"**{action.tool or 'Result'}**{target}{_OUTCOMES[action.outcome]}"]
    if is_command:
        blocks.append(fenced(action.target, "sh"))
    if text:
        blocks.append(fenced(text, "diff") if action.kind == "edit" else text.strip())
    answers = dict(action.answers)
    asked = dict.fromkeys([*(question.text for question in action.questions), *answers])
    blocks += [f"- {question} → {answers.get(question, 'no answer')}" for question in asked]
    if action.tasks:
        blocks.append("\n".join(f"- [{task.status}] {task.text or task.id}" for task in action.tasks))
    if action.output:
        blocks.append(fenced(action.output))
    if action.feedback:
        blocks.append(f"> {one_line(action.feedback, len(action.feedback))}")
    return blocks


def fenced(text: str, language: str = "") -> str:
    """A code block that no backticks in the text can end."""
    fence = "`" * max(3, _longest_run(text) + 1)
    return f"{fence}{language}\n{text.strip(chr(10))}\n{fence}"


def inline_code(text: str) -> str:
    ticks, line = "`" * (_longest_run(text) + 1), " ".join(text.split())
    return f"{ticks} {line} {ticks}" if "`" in line else f"`{line}`"


def _longest_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
