"""A tool call as a block: one line when folded, with its diff or its output within."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

from textual.content import Content

from engram_store.model.events import event_text
from engram_store.model.labels import clock_time, counted
from engram_store.model.records import Action, Document, Event
from engram_store.text.plain import one_line
from engram_tui.widgets.pager.blocks import Block, DrawnLine, undrawn
from engram_tui.widgets.pager.code import CODE_TINT, code_lines, diff_lines, language_of, line_starts, wrapped
from engram_tui.widgets.pager.markdown import Markdown
from engram_tui.widgets.text import FAINT, MUTED, fit, line, plain, tail

_COLOURS = {
    "edit": "$text-success",
    "command": "$text-accent",
    "git": "$text-warning",
    "plan": "$text-primary",
    "question": "$text-primary",
    "delegate": "$text-primary",
}
_OUTCOMES = {"failed": ("✗ failed", "$text-error"), "refused": ("✗ refused", "$text-warning")}
_NOUNS = {"edit": "edit", "command": "command", "git": "git command", "read": "read", "other": "other call"}
_NAMES = {"delegate": "Subagent", "question": "Question", "plan": "Plan"}
_HAS_PATH = ("edit", "read")
_IS_COMMAND = ("command", "git")


def action_block(session: Document, event: Event, action: Action, timed: bool = False) -> Block:
    """What the person answered or said in refusing is part of the conversation, and starts unfolded."""
    heading = partial(_timed_heading if timed else _heading, session, event, action)
    if action.kind == "read" and not (action.output or action.feedback):
        return Block(event.key, action.target, undrawn, partial(_unfoldable, heading))
    folded = timed or not (action.kind == "question" or action.feedback)
    is_change = action.kind == "edit" or "commit" in action.git
    return Block(
        event.key, event_text(event), partial(_body, event, action), heading, folded, is_change=is_change
    )


def run_heading(actions: Sequence[Action], width: int) -> Content:
    kinds = Counter(action.kind for action in actions)
    parts = ", ".join(counted(count, _NOUNS.get(kind, "other call")) for kind, count in kinds.most_common())
    done = [action for action in actions if action.outcome == "ok"]
    failed = sum(action.outcome == "failed" for action in actions)
    size = change_size(sum(each.added for each in done), sum(each.removed for each in done))
    failures = line(f"✗ {failed} failed" if failed else "", "$text-error")
    aside = Content("  ").join(filter(None, (size, failures)))
    return _row(line(counted(len(actions), "tool call"), f"bold {MUTED}"), line(parts, MUTED), aside, width)


def change_size(added: int, removed: int) -> Content:
    parts = (
        line(f"+{added}" if added else "", "$text-success"),
        line(f"−{removed}" if removed else "", "$text-error"),
    )
    return Content(" ").join(filter(None, parts))


def _unfoldable(heading: Callable[[int], Content], width: int) -> Content:
    return Content.styled("· ", FAINT) + heading(width - 2)


def _timed_heading(session: Document, event: Event, action: Action, width: int) -> Content:
    subagent_mark = "↳ " if event.thread else ""
    time = plain(f"{clock_time(event.at)}  {subagent_mark}", FAINT)
    return time + _heading(session, event, action, width - time.cell_length)


def _heading(session: Document, event: Event, action: Action, width: int) -> Content:
    tool = _NAMES.get(action.kind) or one_line(action.tool.split("__")[-1], 24) or "Result"
    name = plain(f"{tool:<5}", _COLOURS.get(action.kind, MUTED))
    aside = line(action.commit[:7], "$text-warning") or change_size(action.added, action.removed)
    if action.outcome in _OUTCOMES:
        aside = line(*_OUTCOMES[action.outcome])
    target = one_line(action.subject or action.target or event.text.lstrip("# "), 300)
    if len(session.checkout) > 1:
        target = target.replace(f"{session.checkout}/", "")
    if action.kind in _HAS_PATH:
        path = session.path_in_project(action.target)
        target = tail(path, max(width - name.cell_length - aside.cell_length - 4, 8))
    return _row(name, line(f"commit: {target}" if action.subject else target, MUTED), aside, width)


def _row(name: Content, target: Content, aside: Content, width: int) -> Content:
    room = min(target.cell_length, width - name.cell_length - aside.cell_length - 4)
    return Content.assemble(name, " ", fit(target, room), "  ", aside)


def _body(event: Event, action: Action, text: str, width: int) -> list[DrawnLine]:
    """Each line records the offset in `text` of the part that it shows."""
    parts = [(action.target, _target(action, width)), (event.text, _content(event.text, action, width))]
    parts += [(each.text, _answer(action, each.text, each.options, width)) for each in action.questions]
    if not action.questions:
        parts += [(asked, _answer(action, asked, (), width)) for asked, _ in action.answers]
    parts += [(action.output, _output(action, width)), (action.feedback, _said(action.feedback, width))]
    lines, at = [], 0
    for part, drawn in parts:
        if part and drawn:
            at = max(text.find(part, at), at)
            lines += [DrawnLine(each, at + source) for each, source in drawn]
            at += len(part)
    return lines or [
        DrawnLine(each, 0) for each in wrapped(plain(text or "Nothing more was kept.", MUTED), width)
    ]


def _target(action: Action, width: int) -> list[DrawnLine]:
    if action.kind in _IS_COMMAND:
        lines = enumerate(code_lines(action.target, width - 2, "bash"))
        return [
            DrawnLine(plain("  " if index else " $", f"$text-accent {CODE_TINT}") + each, at)
            for index, (each, at) in lines
        ]
    return code_lines(action.target, width) if action.kind == "other" else []


def _content(text: str, action: Action, width: int) -> list[DrawnLine]:
    if action.kind == "edit":
        return diff_lines(text, width, language_of(action.target))
    return Markdown()(text, width)


def _output(action: Action, width: int) -> list[DrawnLine]:
    if action.kind == "delegate":
        return Markdown()(action.output, width)
    style = "$text-error" if action.outcome == "failed" else MUTED
    rows = zip(action.output.split("\n"), line_starts(action.output), strict=False)
    return [DrawnLine("   " + each, at) for row, at in rows for each in wrapped(plain(row, style), width - 3)]


def _answer(action: Action, asked: str, options: Sequence[str], width: int) -> list[DrawnLine]:
    answer = dict(action.answers).get(asked, "")
    is_in_heading = len(action.questions) == 1 and len(asked) <= width - 24
    rows = [] if is_in_heading else [plain(asked)]
    rows += [plain(f"○ {option}", MUTED) for option in options if option != answer]
    if answer:
        rows.append(plain(f"● {answer}", "bold $text-primary"))
    return [DrawnLine(each, 0) for row in rows for each in wrapped(row, width)]


def _said(feedback: str, width: int) -> list[DrawnLine]:
    return [
        DrawnLine(each, 0)
        for each in wrapped(Content.styled("You: ", "bold $text-primary") + plain(feedback), width)
    ]
