"""A stored session as plain messages, shortened if need be to fit a model's context."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from engram_store.library.documents import Library
from engram_store.model.labels import counted
from engram_store.model.records import Action, Document, Event
from engram_store.sources.restoring import Message
from engram_store.text.plain import one_line, strip_controls

BUDGET = 240_000  # bytes: about 70,000 tokens, which leaves room to work in a context of 128,000
_LONGEST_WHEN_SHORTENED = 16_000  # characters of one message
_MAX_ANCESTORS = 50
_OUTCOMES = {"failed": " (failed)", "refused": " (the user refused)"}


class _Paragraph(NamedTuple):
    kind: str  # the event's
    text: str

    @property
    def size(self) -> int:
        return len(self.text.encode()) + 2


class Retelling(NamedTuple):
    messages: list[Message]  # the person's and the assistant's by turns, the person's first
    shortening: str  # a sentence on what was left out; empty if nothing was


def retell(library: Library, session: Document) -> Retelling:
    events = [event for event in _with_ancestors(library, session) if not (event.thread or event.undone)]
    lines = [_Paragraph(each.kind, strip_controls(text)) for each in events if (text := _text(each, session))]
    if sum(line.size for line in lines) <= BUDGET:
        return Retelling(_messages(lines), "")
    lines = [line._replace(text=_without_middle(line.text)) for line in lines]
    kept = _fitting(lines)
    prompts = [index for index, line in enumerate(lines) if line.kind == "prompt"]
    shortening = (
        f"It is shortened to fit the model: the first request, any recaps and the latest turns are kept, "
        f"{len(kept.intersection(prompts))} of {counted(len(prompts), 'turn')} in all."
    )
    return Retelling(_messages(list(_with_gaps(lines, kept))), shortening)


def _with_ancestors(library: Library, session: Document) -> list[Event]:
    """A fork or a restored session goes on from events that are stored with the session it came from."""
    events = library.events(session)
    for _ in range(_MAX_ANCESTORS):
        if (parent := library.get(session.forked_from)) is None:
            break
        if inherited := library.inherited_events(session):
            events = inherited + events
            while (older := library.get(parent.forked_from)) and library.inherited_events(parent):
                parent = older  # the copies reach back to the first of a line of forks
        else:
            events = [each for each in library.events(parent) if each.at <= session.started] + events
        session = parent
    return events


def _text(event: Event, session: Document) -> str:
    if event.kind in ("prompt", "reply"):
        return event.text
    if event.kind == "recap":
        return f"[Recap of the work so far]\n{event.text}"
    if event.kind == "notice" and event.label == "task":
        return f"[Report received: {one_line(event.text, 600)}]"
    return _action_text(event.action, event.text, session) if event.action else ""


def _action_text(action: Action, text: str, session: Document) -> str:
    """Reads and look-ups are left out: their results were not kept."""
    outcome = _OUTCOMES.get(action.outcome, "")
    remark = action.feedback or (action.output[-300:] if action.outcome == "failed" else "")
    ending = f"{outcome}: {one_line(remark, 1000)}" if remark else outcome
    match action.kind:
        case "edit":
            return f"[Edited {session.path_in_project(action.target)}{ending}]"
        case "command" | "git":
            return f"[Ran: {one_line(action.target, 200)}{ending}]"
        case "plan" if text:
            return f"[Proposed this plan{ending}]\n{text}"
        case "question":
            return "\n".join(f"[Asked: {asked} The user answered: {said}]" for asked, said in action.answers)
        case "delegate":
            return f"[Asked a subagent: {one_line(action.target or text, 200)}{ending}]"
    return ""


def _without_middle(text: str) -> str:
    half = _LONGEST_WHEN_SHORTENED // 2
    return text if len(text) <= 2 * half else f"{text[:half]}\n[…]\n{text[-half:]}"


def _fitting(lines: list[_Paragraph]) -> set[int]:
    """The first and last prompts, the latest recaps up to a third of the budget, then the latest lines."""
    prompts = [index for index, line in enumerate(lines) if line.kind == "prompt"]
    recaps = [index for index, line in enumerate(lines) if line.kind == "recap"]
    kept = {*prompts[:1], *prompts[-1:]}
    room = BUDGET - sum(lines[index].size for index in kept)
    recap_room = BUDGET // 3
    for index in reversed(recaps):
        if lines[index].size <= recap_room:
            kept.add(index)
            room, recap_room = room - lines[index].size, recap_room - lines[index].size
    start = len(lines)
    while start and (room := room - (0 if start - 1 in kept else lines[start - 1].size)) >= 0:
        start -= 1
    whole_turn = next((index for index in prompts if index >= start), start) if start else 0
    return kept | set(range(whole_turn, len(lines)))


def _with_gaps(lines: list[_Paragraph], kept: set[int]) -> Iterator[_Paragraph]:
    for is_kept, run in groupby(range(len(lines)), kept.__contains__):
        if is_kept:
            yield from (lines[index] for index in run)
        else:
            yield _Paragraph("gap", "[Part of the conversation is left out here.]")


def _messages(lines: list[_Paragraph]) -> list[Message]:
    runs = groupby(lines, lambda line: line.kind == "prompt")
    messages = [Message(by_person, "\n\n".join(line.text for line in run)) for by_person, run in runs]
    if messages and not messages[0].by_person:
        messages.insert(0, Message(True, "[The first request is not on record.]"))
    return messages
