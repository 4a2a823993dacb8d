"""What an agent is told at its start: the pins, whole, then a little of the project's history."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from engram_store.library.pins import CAP, LoadedPin, utf16_length
from engram_store.memory import Memory
from engram_store.model.labels import counted, day
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Project, Scope
from engram_store.text.plain import one_line
from engram_tui.agents.marker import QUOTED_HISTORY, marked

_HISTORY_SIZE = 2700
_LEFT_OFF_SIZE = 850
_RECAP_SIZE = 330
_OPEN_ITEMS = 4
_OPEN_ITEM_SECONDS = 30 * DAY_SECONDS  # before the project's last session
_DECISIONS_SIZE = 600
_KEYWORDS = 12
_REBUILDING = "No history is shown: engram was upgraded, and the next `engram` command rebuilds its index."
_TOOLS = (
    "call engram's MCP tools: find_related_code_sessions before real work, engram_context "
    "before a design choice, search_memory, read_memory. In a shell: `engram recall QUESTION`."
)
_MORE = f"For more, {_TOOLS}"
_NOTHING = f"engram has no pins or history to show for this folder. To look through its memory, {_TOOLS}"
# A compaction summary opens with the session's first request, and says near its end how things stand.
_CURRENT_STATE = re.compile(r"^[\W\d]*current (?:work|state|status)\b\W*", re.IGNORECASE | re.MULTILINE)


def brief(memory: Memory, folder: Path | str, on_fault: Callable[[Exception], None]) -> str:
    """Always under the cap. A part of the history that fails is reported and left out."""
    sections = _pinned(memory.pins.at(folder))
    room = CAP - utf16_length(marked("brief", "\n\n".join([*sections, _MORE]))) - 4
    if room >= len(_REBUILDING) and memory.is_outdated:
        sections.append(_REBUILDING)
    elif room >= 0:
        try:
            sections += _history(memory, folder, min(room, _HISTORY_SIZE), on_fault)
        except Exception as error:
            on_fault(error)
        sections.append(_MORE if sections else _NOTHING)
    return marked("brief", "\n\n".join(sections))


def _pinned(pins: list[LoadedPin]) -> list[str]:
    """Files come last, so that no fact reads as part of one."""
    ordered = sorted(pins, key=lambda each: bool(each.pin.file and each.state == "whole"))
    blocks = [each.block for each in ordered if each.block]
    if left_out := len(pins) - len(blocks):
        blocks.insert(
            0,
            f"- Over the cap: {counted(left_out, 'more pin')}. Run `engram pin list` now, and tell the user.",
        )
    return ["\n".join(["# Pinned by the user: these always hold", *blocks])] if pins else []


def _history(
    memory: Memory, folder: Path | str, room: int, on_fault: Callable[[Exception], None]
) -> list[str]:
    project = memory.library.project_at(folder)
    if project is None:
        return []
    scope = memory.scope(project_id=project.id)
    if scope.hides_project(project.id):
        return []
    parts = [f"# History of {one_line(project.name, 60)}\n{QUOTED_HISTORY}"]
    for write in _PARTS:
        try:
            part = "\n".join(write(memory, project, scope))
        except Exception as error:
            on_fault(error)
            continue
        if part and utf16_length("\n\n".join([*parts, part])) <= room:
            parts.append(part)
    return parts if len(parts) > 1 else []


def _left_off(memory: Memory, project: Project, scope: Scope) -> Iterator[str]:
    sessions = memory.within(scope).latest.left_off()
    for label, left_off in zip(("Left off on", "Before that, on"), sessions, strict=False):
        session, recap = left_off.session, left_off.recap
        branch = f", branch {one_line(session.branch, 50)}" if session.branch not in ("", "HEAD") else ""
        title = "" if session.title[:30] in session.summary else f" {one_line(session.title, 90)}"
        summary_size = _LEFT_OFF_SIZE - _RECAP_SIZE if recap else _LEFT_OFF_SIZE
        yield f"{label} {day(session.ended)} (session {session.id}{branch}):{title}"
        yield one_line(session.summary, summary_size // len(sessions))
        if recap:
            when = "" if recap.at >= session.ended else ", from before its last turns"
            state = _CURRENT_STATE.split(recap.text)[-1] or recap.text
            yield f"Its recap{when}: {one_line(state.replace('**', ''), _RECAP_SIZE)}"


def _open_items(memory: Memory, project: Project, scope: Scope) -> Iterator[str]:
    """Without next steps, which the recap above has, and commit subjects, which come from tool output."""
    from engram_store.queries.open_items import work_items

    recent = work_items(memory.within(scope), since=project.ended - _OPEN_ITEM_SECONDS)
    items = list(
        islice((each for each in recent if not each.closure and each.kind != "next step"), _OPEN_ITEMS + 1)
    )
    if items:
        yield "Left open, and not to be started unasked:"
    for item in items[:_OPEN_ITEMS]:
        yield f"- {day(item.at)}: {one_line(item.short_text or item.text, 110)}"
    if len(items) > _OPEN_ITEMS:
        yield "- and more: `engram todo --project .`"


def _decisions(memory: Memory, project: Project, scope: Scope) -> Iterator[str]:
    from engram_store.decisions.describe import decision_line, project_name

    standing = memory.within(scope).standing_decisions()
    if memory.settings.hooks.cross_project:
        everywhere = memory.within(memory.scope()).standing_decisions()
        standing += [each for each in everywhere if each not in standing]
    if standing:
        yield "The user's standing decisions, the weightiest first:"
    room = _DECISIONS_SIZE
    for index, each in enumerate(standing):
        elsewhere = "" if each.project_id in ("", project.id) else f" in {project_name(each, memory.library)}"
        line = f"- {day(each.at)}{elsewhere}: {one_line(decision_line(each), 170)} [{each.id}]"
        room -= len(line)
        if room < 0:
            yield f"- and {len(standing) - index} more"
            return
        yield line


def _keywords(memory: Memory, project: Project, scope: Scope) -> Iterator[str]:
    if keywords := memory.within(scope).latest.keywords(_KEYWORDS):
        yield f"Keywords of the last day's work: {one_line(', '.join(keywords), 200)}"


def _wiki(memory: Memory, project: Project, scope: Scope) -> Iterator[str]:
    from engram_store.library.wiki_folders import wiki_index

    if "session" in scope.kinds and (index := wiki_index(memory.home, project)):
        yield f"The compiled wiki's index: {index}"


_PARTS = (_left_off, _open_items, _decisions, _keywords, _wiki)
