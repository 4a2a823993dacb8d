"""A session's prompts, a line each and under their days, to jump by."""

from collections.abc import Sequence
from datetime import date
from functools import partial

from textual.content import Content

from engram_store.model.labels import clock_time, counted
from engram_store.model.records import Action, Event
from engram_store.text.plain import one_line
from engram_tui.screens.reader.actions import change_size
from engram_tui.widgets.pager.blocks import Block, DrawnLine
from engram_tui.widgets.text import FAINT, line, long_date, plain, section, spread

_LONGEST_PROMPT = 300
_SIZE_WIDTH = 10


def outline(events: Sequence[Event]) -> list[Block]:
    """Each block has its prompt's key. The first of each day is a stop for jumps."""
    blocks, last_day = [], None
    for prompt, actions in _turns(events):
        draw = partial(_row, prompt, actions)
        block = Block(prompt.key, one_line(prompt.text, _LONGEST_PROMPT), draw, whole=prompt.text)
        if prompt.at and (day := date.fromtimestamp(prompt.at)) != last_day:
            block.heading = partial(section, long_date(day))
            block.spaced = True
            block.landmark = True
            last_day = day
        blocks.append(block)
    return blocks


def _turns(events: Sequence[Event]) -> list[tuple[Event, list[Action]]]:
    """Each prompt, with the actions that succeeded before the next."""
    turns: list[tuple[Event, list[Action]]] = []
    for event in events:
        if event.kind == "prompt" and not event.thread:
            turns.append((event, []))
        elif turns and event.action and event.action.outcome == "ok":
            turns[-1][1].append(event.action)
    return turns


def _row(prompt: Event, actions: list[Action], text: str, width: int) -> list[DrawnLine]:
    commits = sum("commit" in action.git for action in actions)
    size = change_size(sum(each.added for each in actions), sum(each.removed for each in actions))
    notes = [line("rewound", FAINT)] if prompt.undone else []
    notes += [line(counted(commits, "commit"), "$text-warning")] if commits else []
    results = Content("  ").join([*notes, size.pad_left(max(_SIZE_WIDTH - size.cell_length, 0))])
    results = " " + results if size or notes else Content()
    time = plain(f"{clock_time(prompt.at)}  " if prompt.at else "", FAINT)
    return [DrawnLine(spread(time + line(text), results, width), 0)]
