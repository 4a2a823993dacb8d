"""Turns what a reader finds in a transcript into events, so that every agent's are made alike."""

from collections.abc import Iterator
from typing import Any

from engram_store.model.records import SESSION_START, Action, Event, EventKind, Outcome, Session
from engram_store.sources import actions, tool_calls
from engram_store.sources.actions import Call
from engram_store.sources.common import (
    digest,
    token_usage,
    unknown_event,
    without_injections,
    without_own_output,
)
from engram_store.sources.impostors import impostor

_OPENING_LENGTH = 40  # agents cut a prompt to 50 characters or more for a title
NO_MESSAGE = "a conversation holds no message that can be read: the agent's format may have changed"


class Recorder:
    """Collects one session's events. Set `at` and `thread` before each record."""

    def __init__(self, session: Session, state: dict[str, Any] | None = None, chained: bool = False) -> None:
        """`state` is the cursor's, for a log that is read in parts.

        With `chained`, each prompt names the one before it. That shows a rewind in a transcript from which
        the agent simply deletes the rewound turns.
        """
        self.session = session
        self.at = 0.0
        self.thread = ""
        self.events: list[Event] = []
        self.has_messages = False
        self._chained = chained
        self._state = {} if state is None else state
        self._state.setdefault("ignored", True)  # a file with nothing but its header is no fault
        self._pending: dict[str, list[tuple[str, actions.Expect]]] = self._state.setdefault("pending", {})

    @property
    def last_prompt(self) -> str:
        return str(self._state.get("prompt", SESSION_START))

    def take(self) -> list[Event]:
        """The events since the last call."""
        events, self.events = self.events, []
        return events

    def records(self) -> Iterator[Session | Event]:
        yield self.session
        yield from self.take()

    def prompt(self, key: str, text: str, label: str = "") -> None:
        """In a subagent's thread it is the parent agent that speaks, not the person."""
        text = without_injections(text)
        if self.thread:
            self.say(key, "brief", text)
        elif other := impostor(text):
            self.say(key, other[0], other[2], other[1])
        elif text:
            self.say(key, "prompt", text, label)
            if self._chained and key != self.last_prompt:
                self.events[-1].follows = self.last_prompt
            self._state["prompt"] = key
            self._state.setdefault("opening", _opening(text))

    def say(self, key: str, kind: EventKind, text: str, label: str = "") -> None:
        if text := without_own_output(text).strip():
            self._add(Event(key, kind, self.at, text, label, self.thread))

    def error(self, key: str, message: str) -> None:
        self.say(f"{key}.error", "notice", message.strip().partition("\n")[0], "error")

    def interruption(self, key: str) -> None:
        self.say(f"{key}.error", "notice", "Request interrupted by user", "interrupt")

    def rewind(self, key: str, follows: str, text: str = "Rewound to an earlier turn") -> None:
        self._add(Event(f"{key}.rewind", "notice", self.at, text, "rewind", follows=follows))
        self._state["prompt"] = follows

    def title(self, text: str, label: str = "generated") -> None:
        """Call this after the first prompt. A title that is only its start, cut short, is left out: the
        cut may have made a secret unrecognisable.

        Each label has one key, so a later name replaces an earlier one though neither has a time.
        """
        is_cut_prompt = label != "custom" and _opening(text) == self._state.get("opening")
        if text.strip() and not self.thread and not is_cut_prompt:
            self._add(Event(f"{self.session.id}:title:{label}", "title", 0.0, text.strip(), label))

    def usage(
        self, key: str, model: str, read: int, written: int, cache_read: int = 0, cache_write: int = 0
    ) -> None:
        """`read` is the input without its cached part."""
        if read or written or cache_read or cache_write:
            usage = token_usage(model, read, written, cache_read, cache_write)
            self._add(Event(f"{key}.usage", "usage", self.at, thread=self.thread, usage=usage))

    def expect_messages(self) -> None:
        """The log holds more than a header, so the ingest is to report it if no message can be read."""
        self._state["ignored"] = False

    def unknown(self, key: str, label: str, raw: bytes) -> None:
        self.expect_messages()
        self._add(unknown_event(key, self.at, label, raw, self.thread))

    def call(self, key: str, call_id: str, tool: str, arguments: object) -> list[Call]:
        """A tool call. Its id need only be unique until its result comes, as some models' ids are."""
        calls = tool_calls.calls_of(tool or "unknown", arguments, self.session.cwd)
        self.act(key, call_id, calls)
        return calls

    def act(self, key: str, call_id: str, calls: list[Call], label: str = "") -> None:
        """The actions of one call, for a reader that has made them itself."""
        awaited = []
        for number, (action, text) in enumerate(calls):
            own_key = f"{key}.{number}" if number else key
            awaited.append((own_key, tool_calls.expectation(action)))
            text = without_own_output(text)
            self._add(Event(own_key, "action", self.at, text, label, self.thread, action=action))
        actions.remember(self._pending, digest(call_id), awaited)

    def result(self, call_id: str, outcome: Outcome, output: str = "") -> Action:
        """Returns the result half, to which a reader may add answers, feedback or a subagent."""
        return self.results(call_id, [(outcome, output)])

    def results(self, call_id: str, results: list[tuple[Outcome, str]]) -> Action:
        """A result for each of a call's actions, or one for all of them."""
        half = Action()
        for number, (key, expect) in enumerate(self._pending.pop(digest(call_id), [])):
            half = actions.result_action(expect, *results[min(number, len(results) - 1)])
            self._add(Event(key, "action", self.at, thread=self.thread, action=half))
        return half

    def _add(self, event: Event) -> None:
        self.has_messages = self.has_messages or event.kind in ("prompt", "reply", "brief", "action")
        self.events.append(event)


def _opening(text: str) -> str:
    return digest(" ".join(text[:1000].split())[:_OPENING_LENGTH])


def exit_outcome(code: object) -> Outcome:
    """Most agents report success for running a command that fails."""
    return "failed" if isinstance(code, int) and code else "ok"
