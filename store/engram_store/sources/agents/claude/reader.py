"""Claude Code's records as events."""

from collections import deque
from collections.abc import Callable, Iterator

from engram_store.model.records import Action, Event, EventKind, Session
from engram_store.sources import actions
from engram_store.sources.agent import ReadCursor
from engram_store.sources.agents.claude import tools, wording
from engram_store.sources.agents.claude.identity import ClaudeIdentity, thread_briefed
from engram_store.sources.agents.claude.schema import (
    CONTENT,
    RECORD,
    ClaudeMessage,
    ClaudeRecord,
    ContentBlock,
    text_of,
)
from engram_store.sources.agents.claude.turns import ClaudeTurns
from engram_store.sources.common import (
    digest,
    global_key,
    moment,
    safe_id,
    tagged,
    title_event,
    token_usage,
    unknown_event,
    without_injections,
    without_own_output,
)
from engram_store.sources.feed import Feed, open_feed
from engram_store.sources.impostors import impostor, is_from_peer, is_settings_command
from engram_store.sources.restoring import RESTORED_ID, TITLE_PREFIX
from engram_store.text.escapes import xml_unescaped

NOISE = frozenset(
    {"progress", "permission-mode", "mode", "last-prompt", "queue-operation"}
    | {"file-history-snapshot", "file-history-delta", "bridge-session", "agent-name", "atis-latch"}
    # Its log of requests to the model, which repeats CLAUDE.md and the output of hooks.
    | {"api-request", "api-request-blob", "api-request-shape", "api-request-route"}
    | {"tools-used", "call-started", "declined-call", "cost-state"}
)
_SYSTEM_NOISE = frozenset(
    {"", "turn_duration", "stop_hook_summary", "api_error", "bridge_status"}
    | {"compact_boundary", "microcompact_boundary"}
)
_HOUSEKEEPERS = ("acompact-", "aprompt_suggestion-")
_MACHINE_ORIGINS = ("task-notification", "peer", "coordinator", "auto-continuation")
_TITLE_LABELS = {"custom-title": "custom", "ai-title": "generated", "summary": "summary"}
_KNOWN_BLOCKS = frozenset({"text", "thinking", "redacted_thinking", "image", "document"})


def _is_noise(record: ClaudeRecord) -> bool:
    if record.type == "attachment":
        return not record.attachment or record.attachment.type != "queued_command"
    return record.subtype in _SYSTEM_NOISE if record.type == "system" else record.type in NOISE


def _is_work(record: ClaudeRecord) -> bool:
    """Whether this is the model's reply, a call's progress or result, or a command run with `!`."""
    content = record.message.content if record.type == "user" and record.message else ""
    is_result = isinstance(content, list) and bool(content) and content[0].type == "tool_result"
    is_shell = isinstance(content, str) and content.startswith("<bash-input>")  # 1.0 gives it a stale parent
    return is_result or is_shell or record.type in ("assistant", "progress")


def _origin(record: ClaudeRecord) -> str:
    """Who sent a message in the user's role: "human", "machine", or empty where Claude Code does not say."""
    origin = record.attachment.origin if record.attachment else record.origin
    kind = origin.kind if origin else ""
    if kind in _MACHINE_ORIGINS or (record.prompt_source == "system" and not kind):
        return "machine"
    return "human" if kind == "human" or record.prompt_source == "typed" else ""


class ClaudeReader:
    """One pass over a file. Each handler adds the events of the current record to `_events`."""

    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._state = feed.cursor.state
        self._identity = ClaudeIdentity(feed)
        self._pending: dict[str, actions.Expect] = feed.cursor.state.setdefault("pending", {})
        self._turns = ClaudeTurns(feed)
        self._start = feed.cursor.offset
        self._events: list[Event] = []
        self._thread = ""
        self._at = 0.0
        feed.cursor.state.setdefault("ignored", True)

    def read(self) -> Iterator[Session | Event]:
        identity, events = self._identity, self._events
        introduced = False
        for record in self._feed.records(RECORD):
            if record.uuid and not (record.is_sidechain or identity.subagent):
                self._place(record)
            if _is_noise(record) or (identity.subagent and self._is_housekeeping(record)):
                continue
            if identity.learn(record) or not introduced:
                introduced = True
                yield identity.session()
            if record.uuid.startswith(RESTORED_ID):
                self._state["restored"] = True
                continue
            self._thread = identity.subagent or (
                identity.inline_thread(record) if record.is_sidechain else ""
            )
            self._at = moment(record.timestamp)
            _HANDLERS.get(record.type, ClaudeReader._unknown)(self, record)
            if events:
                yield from events
                events.clear()
        self._turns.save()
        if self._feed.cursor.skipped and not self._state.get("housekeeping"):
            self._state["ignored"] = False

    def _place(self, record: ClaudeRecord) -> None:
        turns, is_work = self._turns, _is_work(record)
        if not (turns.is_complete or is_work or not record.parent_uuid or turns.knows(record.parent_uuid)):
            turns.complete_from(self._earlier_turns())
        turns.place(record, is_work)

    def _earlier_turns(self) -> ClaudeTurns:
        """Go over what earlier reads covered. Only a record with an old parent needs this."""
        with open_feed(self._feed.path, ReadCursor(), end=self._start) as feed:
            reader = ClaudeReader(feed)
            deque(reader.read(), maxlen=0)
        return reader._turns

    def _is_housekeeping(self, record: ClaudeRecord) -> bool:
        """Whether this subagent only warms the cache or compacts its parent's context."""
        if "housekeeping" not in self._state:
            text = text_of(record.message.content).strip() if record.message else ""
            self._state["housekeeping"] = text == "Warmup" or self._identity.subagent.startswith(
                _HOUSEKEEPERS
            )
            if record.type == "assistant" and not record.parent_uuid and wording.is_greeting(text):
                return True  # 2.0 wrote only the answer to "Warmup"
        return bool(self._state["housekeeping"])

    def _key(self, record: ClaudeRecord, part: int = 0) -> str:
        key = global_key(record.uuid or digest(self._feed.raw.strip()), self._identity.id)
        return f"{key}.{part}" if part else key

    def _say(self, record: ClaudeRecord, kind: EventKind, text: str, label: str = "", part: int = 0) -> None:
        if text:
            self._events.append(Event(self._key(record, part), kind, self._at, text, label, self._thread))

    def _act(self, key: str, action: Action, text: str = "", label: str = "") -> None:
        self._events.append(Event(key, "action", self._at, text, label, self._thread, "", action))

    def _assistant(self, record: ClaudeRecord) -> None:
        message = record.message
        if message is None:
            return self._unknown(record)
        if message.model == "<synthetic>" or record.is_api_error_message:
            return self._say(record, "notice", text_of(message.content).strip().partition("\n")[0], "error")
        self._state["ignored"] = False
        blocks = (
            [ContentBlock("text", message.content)] if isinstance(message.content, str) else message.content
        )
        for part, block in enumerate(blocks):
            if block.type == "tool_use":
                self._call(record, block, part)
            elif block.text:
                self._say(record, "reply", without_own_output(block.text).strip(), part=part)
            elif block.type not in _KNOWN_BLOCKS:
                self._unknown(record, part)
        return self._usage(record, message)

    def _usage(self, record: ClaudeRecord, message: ClaudeMessage) -> None:
        """Count tokens once: each block of a reply has its own line, and most repeat the counts."""
        if (tokens := message.usage) is None:
            return
        counted = [message.id or record.uuid, tokens.input_tokens, tokens.output_tokens]
        if counted == self._state.get("counted"):
            return
        self._state["counted"] = counted
        key = global_key(message.id, self._identity.id) if message.id else f"{self._key(record)}.usage"
        for_an_hour = tokens.cache_creation.ephemeral_1h_input_tokens if tokens.cache_creation else 0
        cached = tokens.cache_read_input_tokens or 0, tokens.cache_creation_input_tokens or 0
        usage = token_usage(
            message.model, tokens.input_tokens, tokens.output_tokens, *cached, for_an_hour or 0
        )
        self._events.append(Event(key, "usage", self._at, "", "", self._thread, usage=usage))

    def _call(self, record: ClaudeRecord, block: ContentBlock, part: int) -> None:
        arguments = block.input if isinstance(block.input, dict) else {}
        cwd = record.cwd or self._identity.session().cwd
        action, text = tools.call_half(block.name or "unknown", arguments, cwd)
        key = global_key(block.id, self._identity.id) if block.id else self._key(record, part)
        actions.remember(self._pending, key, tools.expectation(action))
        if action.kind == "delegate":
            actions.remember(self._state.setdefault("briefed", {}), key, thread_briefed(text))
        self._act(key, action, without_own_output(text))

    def _result(self, record: ClaudeRecord, block: ContentBlock) -> None:
        key = global_key(block.tool_use_id, self._identity.id)
        expect = self._pending.pop(key, None)
        action = tools.result_half(block, record, expect)
        if expect == "report":
            thread = self._state["briefed"].pop(key, "")
            if not action.subagent and self._identity.ran_inline(thread):
                action.subagent = thread
        if action.subagent and self._has_own_records(action.subagent):
            action.output = ""
        self._act(key, action)

    def _has_own_records(self, subagent: str) -> bool:
        return self._identity.ran_inline(subagent) or self._identity.has_transcript(subagent)

    def _user(self, record: ClaudeRecord) -> None:
        if record.message is None:
            return self._unknown(record)
        content = record.message.content
        results = (
            [block for block in content if block.type == "tool_result"] if isinstance(content, list) else []
        )
        for block in results:
            self._result(record, block)
        is_shown = not record.is_meta or is_from_peer(text_of(content))
        if is_shown and (not results or len(results) < len(content)):
            self._message(record, content)
        return None

    def _message(self, record: ClaudeRecord, content: str | list[ContentBlock]) -> None:
        """Classify a record with the user's role. Most are written by Claude Code, not typed."""
        written = text_of(content)
        text = wording.typed_text(written)
        if not written and not any(
            isinstance(block, ContentBlock) and block.type in _KNOWN_BLOCKS for block in content
        ):
            self._state["ignored"] = False
        elif record.is_compact_summary or text.startswith(wording.CONTINUATION):
            self._say(record, "recap", wording.compaction_recap(text), "compaction")
        elif text.startswith(wording.INTERRUPTION):
            notice, _, rest = text.partition("]")
            self._say(record, "notice", notice[1:], "interrupt")
            self._turn(record, rest.strip(), part=1)
        elif text.startswith("<task-notification>"):
            self._task_report(record, text)
        elif _origin(record) == "machine" and not (is_from_peer(text) or self._thread):
            self._say(record, "notice", text, "task")
        elif text.startswith(wording.LOCAL_OUTPUT):
            self._answered_locally(record)
        elif text.startswith(("<bash-input>", *wording.SHELL_OUTPUT)):
            self._shell_escape(record, text)
        elif text and not text.startswith(wording.NOISE):
            self._prompt(record, text)

    def _prompt(self, record: ClaudeRecord, text: str) -> None:
        if text.startswith(wording.COMMAND) and not self._thread:
            return self._command(record, text)
        other = None if _origin(record) == "human" else impostor(text)
        if other is None:
            return self._turn(record, text)
        kind, label, text = other
        if label == "task" and self._state["ignored"]:  # a teammate's own session opens with its task
            self._state["ignored"], kind, label = False, "brief", ""
        return self._say(record, kind, text, label)

    def _turn(self, record: ClaudeRecord, text: str, label: str = "", part: int = 0) -> None:
        if text:
            self._state["ignored"] = False
            self._say(record, "brief" if self._thread else "prompt", text, label, part)
            if not self._thread and record.uuid:
                self._events[-1].follows = self._turns.begin(record, self._events[-1].key)

    def _command(self, record: ClaudeRecord, text: str) -> None:
        """A built-in command has its name first, where the person's own and skills have it second."""
        command, is_built_in = wording.slash_command(text), text.startswith("<command-name>")
        if is_built_in and is_settings_command(command):
            return self._say(record, "notice", command, "setting")
        if is_built_in and not wording.carries_request(command):
            self._state["command"] = [record.uuid, self._key(record), self._at]
        return self._turn(record, command, "command")

    def _answered_locally(self, record: ClaudeRecord) -> None:
        """Output that follows a command shows that no model took it up, so it was no prompt after all."""
        uuid, key, at = self._state.pop("command", ("", "", 0.0))
        if uuid and uuid == record.parent_uuid:
            self._events.append(Event(key, "notice", at, label="setting"))

    def _task_report(self, record: ClaudeRecord, text: str) -> None:
        result = "" if self._has_own_records(safe_id(tagged(text, "task-id"))) else tagged(text, "result")
        summary = tagged(text.partition("<result>")[0], "summary")
        self._say(record, "notice", xml_unescaped(f"{summary}\n\n{result}".strip()), "task")

    def _shell_escape(self, record: ClaudeRecord, text: str) -> None:
        """A command that the person ran with `!`. Its output is the next record, and has no exit code."""
        if command := tagged(text, "bash-input"):
            action = actions.command_action("shell", command)
            self._state["shell"] = [self._key(record), tools.expectation(action)]
            self._act(self._key(record), action, label="person")
        key, expect = self._state.get("shell", ("", "own"))
        if key and any(tag in text for tag in wording.SHELL_OUTPUT):
            output = f"{tagged(text, 'bash-stdout')}\n{tagged(text, 'bash-stderr')}".strip()
            self._act(key, actions.result_action(expect, "unknown", output))

    def _attachment(self, record: ClaudeRecord) -> None:
        """A prompt that was typed while the agent was busy is recorded nowhere else."""
        if record.attachment and record.attachment.prompt and not record.is_meta:
            self._message(record, record.attachment.prompt)

    def _system(self, record: ClaudeRecord) -> None:
        if record.subtype == "away_summary":
            text = without_injections(text_of(CONTENT.read(record.content)))
            self._say(record, "recap", wording.away_recap(text), "away")
        elif record.subtype == "local_command":
            if text_of(CONTENT.read(record.content)).startswith(wording.LOCAL_OUTPUT):
                self._answered_locally(record)
        else:
            self._unknown(record)

    def _title(self, record: ClaudeRecord) -> None:
        label = _TITLE_LABELS[record.type]
        text = (record.custom_title or record.ai_title or record.summary).strip()
        about = record.leaf_uuid and global_key(record.leaf_uuid, self._identity.id)
        if text.startswith(TITLE_PREFIX) and self._state.get("restored") and self._state["ignored"]:
            return  # engram's own title, of a session that has no turn of its own yet
        if text and not self._repeats(label, text + about):
            self._events.append(title_event(self._identity.id, label, text, self._at, about))

    def _pull_request(self, record: ClaudeRecord) -> None:
        if record.pr_url and not self._repeats("pull-request", record.pr_url):
            key = f"{self._identity.id}:pr:{digest(record.pr_url)}"
            self._events.append(Event(key, "notice", self._at, record.pr_url, "pull-request"))

    def _repeats(self, label: str, text: str) -> bool:
        """Whether this equals the last text with this label. Titles and links repeat every turn."""
        last, self._state[label] = self._state.get(label), digest(text)
        return bool(last == self._state[label])

    def _unknown(self, record: ClaudeRecord, part: int = 0) -> None:
        self._state["ignored"] = False
        label = f"{record.type}.{record.subtype}" if record.subtype else record.type
        self._events.append(
            unknown_event(self._key(record, part), self._at, label, self._feed.raw, self._thread)
        )


_HANDLERS: dict[str, Callable[[ClaudeReader, ClaudeRecord], None]] = {
    "assistant": ClaudeReader._assistant,
    "user": ClaudeReader._user,
    "attachment": ClaudeReader._attachment,
    "system": ClaudeReader._system,
    "pr-link": ClaudeReader._pull_request,
    "worktree-state": lambda reader, record: None,  # only `ClaudeIdentity.learn` needs it
    **dict.fromkeys(_TITLE_LABELS, ClaudeReader._title),
}
