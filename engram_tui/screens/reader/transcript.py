"""A session's events as blocks, for each of the reader's views."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import groupby

from textual.content import Content

from engram_store.model.records import Action, Document, Event
from engram_store.sources.agents import agent_named
from engram_store.text.plain import one_line
from engram_tui.screens.reader.actions import action_block, run_heading
from engram_tui.widgets.pager.blocks import Block, DrawnLine, undrawn
from engram_tui.widgets.pager.code import wrapped
from engram_tui.widgets.pager.markdown import prose
from engram_tui.widgets.text import FAINT, MUTED, line, plain, short_moment, spread

_PROMPT_TINT = "on $primary 10%"
_RECAPS = {"away": "Recap", "compaction": "Summary of the compacted context"}
_ROUTINE = ("edit", "command", "git", "read", "other")
_AUDITED = ("edit", "command", "git")
_LONGEST_RUN = 5  # more tool calls in a row than this fold into one line


def _speaker(name: str, style: str, at: float, width: int) -> Content:
    return spread(line(name, style), line(short_moment(at), FAINT), width)


def _remark(text: str, width: int) -> list[DrawnLine]:
    return [DrawnLine(each, 0) for each in wrapped(plain(text.strip(), f"italic {MUTED}"), width)]


def _label(name: str, text: str, width: int) -> Content:
    return spread(line(name, "$text-secondary") + " " + line(one_line(text, 300), MUTED), Content(), width)


def message(event: Event, name: str = "", style: str = "", typed: bool = False) -> list[Block]:
    blocks = prose(event.key, event.text, typed=typed)
    blocks[0].heading = partial(_speaker, name, style, event.at) if name else None
    for block in blocks:
        block.whole = event.text
    return blocks


def prompt(event: Event) -> list[Block]:
    blocks = message(event, "You", "bold $text-primary", typed=True)
    blocks[0].landmark = not event.thread
    for block in blocks:
        block.tint = _PROMPT_TINT
    return blocks


def _folded(key: str, name: str, about: str, children: list[Block]) -> Block:
    return Block(f"{key} folded", "", undrawn, partial(_label, name, about), True, children, spaced=True)


class Transcript:
    def __init__(self, session: Document, events: Sequence[Event]) -> None:
        self._session = session
        self.events = [each for each in events if each.kind not in ("usage", "title", "unknown")]
        agent = agent_named(session.agent)
        self._agent = agent.speaker or agent.label

    def conversation(self) -> list[Block]:
        """A subagent's work lies within the call that started it, or where it began if that is not known."""
        self._threads: dict[str, list[Event]] = defaultdict(list)
        delegated = {event.action.subagent for event in self.events if event.action}
        main = []
        for event in self.events:
            if not event.thread or (event.thread not in delegated and event.thread not in self._threads):
                main.append(event)
            if event.thread:
                self._threads[event.thread].append(event)
        blocks = self._thread(main, "")
        return blocks + [self._subagent(thread) for thread in list(self._threads) if thread in self._threads]

    def counts(self) -> tuple[int, int]:
        """Of recaps, and of actions in the audit trail."""
        kinds = Counter[str](event.action.kind if event.action else event.kind for event in self.events)
        return kinds["recap"], sum(kinds[kind] for kind in _AUDITED)

    def recaps(self) -> list[Block]:
        recaps = [event for event in self.events if event.kind == "recap"]
        messages = [
            message(each, _RECAPS.get(each.label, "Recap"), "bold $text-secondary") for each in recaps
        ]
        for blocks in messages:
            blocks[0].landmark = True
        return [block for blocks in messages for block in blocks]

    def audit_trail(self) -> list[Block]:
        """Edits, commands and git operations, under the prompts that led to them."""
        blocks, asked = [], None
        for event in self.events:
            if event.kind == "prompt" and not event.thread:
                asked = event
            elif event.action and event.action.kind in _AUDITED:
                blocks += [request(asked)] if asked else []
                blocks.append(action_block(self._session, event, event.action, timed=True))
                asked = None
        return blocks

    def _thread(self, events: list[Event], thread: str) -> list[Block]:
        blocks: list[Block] = []
        speaking = False
        for is_routine, group in groupby(events, lambda each: each.thread == thread and _is_routine(each)):
            run = list(group)
            for event in run[:1] if is_routine else run:
                named, speaking = speaking, event.kind == "reply" or (speaking and event.kind != "prompt")
                blocks += self._run(run) if is_routine else self._blocks(event, thread, named)
        return blocks

    def _run(self, events: list[Event]) -> list[Block]:
        actions = [event.action for event in events if event.action]
        blocks = list(map(partial(action_block, self._session), events, actions))
        if len(blocks) > _LONGEST_RUN:
            blocks = [Block(f"{events[0].key} run", "", undrawn, partial(run_heading, actions), True, blocks)]
        blocks[0].spaced = True
        return blocks

    def _blocks(self, event: Event, thread: str, named: bool) -> list[Block]:
        if event.thread != thread:
            return [self._subagent(event.thread)] if event.thread in self._threads else []
        if event.action:
            return [self._call(event, event.action)]
        match event.kind:
            case "prompt":
                return prompt(event)
            case "reply":
                return message(
                    event, "" if named else "Subagent" if thread else self._agent, "bold $text-accent"
                )
            case "recap" if event.label != "compaction":
                return message(event, "Recap", "bold $text-secondary")
            case "recap" | "brief":
                name = "Brief" if event.kind == "brief" else "Context compacted"
                return [_folded(event.key, name, event.text, message(event))]
        if len(event.text) > 160:
            return [_folded(event.key, event.label.capitalize(), event.text, message(event))]
        return [Block(event.key, event.text or event.label.capitalize(), _remark, spaced=True)]

    def _call(self, event: Event, action: Action) -> Block:
        block = action_block(self._session, event, action)
        block.spaced = True
        block.children = self._thread(self._threads.pop(action.subagent, []), action.subagent)
        return block

    def _subagent(self, thread: str) -> Block:
        events = self._threads.pop(thread)
        return _folded(thread, "Subagent", events[0].text, self._thread(events, thread))


def _is_routine(event: Event) -> bool:
    return bool(
        event.action
        and event.action.kind in _ROUTINE
        and not (event.action.feedback or event.action.subagent)
    )


def request(event: Event, limit: int = 300) -> Block:
    """A prompt in short, over what came of it."""
    heading = partial(_speaker, "You", "bold $text-primary", event.at)
    text = one_line(event.text, limit)
    return Block(
        event.key, text, _asked, heading, whole=event.text, tint=_PROMPT_TINT, spaced=True, landmark=True
    )


def _asked(text: str, width: int) -> list[DrawnLine]:
    return [DrawnLine(each, 0) for each in wrapped(plain(text), width)]
