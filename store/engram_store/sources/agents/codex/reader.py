"""Codex's records as events."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator

from engram_store.model.records import Action, Event, EventKind, Session
from engram_store.sources import actions
from engram_store.sources.agent import ReadCursor
from engram_store.sources.agents.codex import home, tools, wording
from engram_store.sources.agents.codex.calls import ActionPart, CallTracker
from engram_store.sources.agents.codex.identity import CodexIdentity
from engram_store.sources.agents.codex.schema import (
    LINE,
    RolloutItem,
    RolloutLine,
    TokenCount,
    fields_of,
    texts,
)
from engram_store.sources.common import (
    digest,
    global_key,
    moment,
    tagged,
    title_event,
    token_usage,
    unknown_event,
    without_injections,
    without_own_output,
)
from engram_store.sources.feed import Feed, open_feed
from engram_store.sources.lineage import TurnStack

_MAX_REWINDS = 50  # files that are followed back; also ends a cycle
_NOISE = frozenset(
    {"session_meta", "world_state", "ghost_snapshot", "compaction", "context_compacted", "ContextCompaction"}
    | {"reasoning", "Reasoning", "agent_reasoning", "agent_reasoning_raw_content"}
    | {"task_started", "task_complete", "turn_started", "turn_complete", "item_started"}
    | {"entered_review_mode", "exited_review_mode", "thread_settings_applied"}
    | {"additional_tools", "token_usage_record", "HookPrompt", "thread_goal_cleared"}
    | {"inter_agent_communication_metadata"}
    # These repeat a call or its output.
    | {"web_search_end", "WebSearch", "mcp_tool_call_end", "McpToolCall", "view_image_tool_call", "ImageView"}
    | {"dynamic_tool_call_request", "dynamic_tool_call_response", "DynamicToolCall", "CollabAgentToolCall"}
    | {"tool_search_call", "tool_search_output"}
)


class CodexReader:
    def __init__(self, feed: Feed, depth: int = 0) -> None:
        self._depth = depth
        self._feed = feed
        self._state = feed.cursor.state
        self._identity = CodexIdentity(feed)
        self._calls = CallTracker(feed.cursor.state)
        self._turns = TurnStack(feed.cursor.state)
        self._at = 0.0
        self._stamp = 0.0
        feed.cursor.state.setdefault("ignored", True)

    def read(self) -> Iterator[Session | Event]:
        identity = self._identity
        if identity.known:
            yield identity.session()
        for line in self._feed.records(LINE):
            item = line.payload or line
            if not identity.known:
                is_header = line.type == "session_meta" or not line.type
                identity.introduce(item if is_header else RolloutItem())
                self._state["started"] = moment(item.timestamp or line.timestamp)
                yield identity.session()
                if is_header:
                    yield from self._reverted(item)
                    continue
            if identity.learn_origin(item):
                yield identity.session()
            if self._state.get("housekeeping"):
                yield from self._silenced(self._line(line, item))
            elif not line.record_type:
                yield from self._line(line, item)
        self._state["ignored"] = self._state.get("housekeeping") or (
            self._state["ignored"] and not self._feed.cursor.skipped
        )
        if identity.known and not identity.thread:
            yield from self._indexed_name()

    def _indexed_name(self) -> Iterator[Event]:
        """It has one key, so that a new name replaces the last."""
        name, at = home.thread_name(self._feed.path, self._identity.rollout)
        if name:
            yield Event(f"{self._identity.rollout}:title:index", "title", at, name, "generated")

    def _silenced(self, records: Iterable[Session | Event]) -> Iterator[Event]:
        """Of a thread that Codex ran for itself only the tokens count.

        One with no parent yields empty records, which correct what was once stored as a conversation.
        """
        for event in (record for record in records if isinstance(record, Event)):
            if event.kind == "usage":
                yield event
            elif not event.thread:
                yield Event(event.key, "unknown", event.at, label="housekeeping")

    def _reverted(self, header: RolloutItem) -> Iterator[Event]:
        """In newer versions a rewind starts a new file, which names how much of the last one stands."""
        base, identity = header.history_base, self._identity
        if base is None or header.forked_from_id or identity.thread:
            return
        earlier = home.find_rollout(self._feed.path, base.thread_id)
        if earlier and earlier != self._feed.path and self._depth < _MAX_REWINDS:
            with open_feed(earlier, ReadCursor(), end=base.end_byte_offset) as feed:
                reader = CodexReader(feed, self._depth + 1)
                deque(reader.read(), maxlen=0)
            self._turns.keys += reader._turns.keys
            self._state.update(
                {name: feed.cursor.state[name] for name in ("total", "goal") if name in feed.cursor.state}
            )
            yield self._turns.rewind(
                0, digest(f"rewind {self._feed.path.name.partition('.')[0]}"), self._state["started"]
            )

    def _rolled_back(self, item: RolloutItem) -> Iterator[Event]:
        if item.num_turns > 0 and not self._identity.thread:
            yield self._turns.rewind(item.num_turns, self._key("rewind", ""), self._at)

    def _line(self, line: RolloutLine, item: RolloutItem) -> Iterable[Session | Event]:
        if self._identity.is_replayed(line, item):
            if item.info:
                self._total_changed(item.info)
            return ()
        item = item.item or item
        kind = item.type or line.type
        if kind in _NOISE or kind.startswith("collab_"):
            return ()
        self._at = moment(line.timestamp) or self._state["started"]
        self._stamp = self._at if line.timestamp else self._count()
        return _HANDLERS.get(kind, CodexReader._unknown)(self, item)

    def _count(self) -> int:
        """A counter in place of a missing timestamp, so that equal messages get different keys."""
        self._state["count"] = count = self._state.get("count", 0) + 1
        return int(count)

    def _key(self, kind: str, content: str) -> str:
        """Most records have no id, so the key is a hash of their content and time."""
        return digest(f"{self._identity.rollout} {self._stamp} {kind} {content}")

    def _raw_key(self) -> str:
        return self._key("unknown", digest(self._feed.raw.strip()))

    def _call_key(self, item: RolloutItem) -> str:
        native = item.call_id or item.id
        return (
            global_key(native, self._identity.rollout)
            if native
            else self._key("call", digest(self._feed.raw.strip()))
        )

    def _say(self, kind: EventKind, text: str, label: str = "") -> Iterator[Event]:
        if text:
            yield Event(self._key(kind, text), kind, self._at, text, label, self._identity.thread)

    def _act(self, halves: Iterable[ActionPart], label: str = "") -> Iterator[Event]:
        thread = self._identity.thread
        for key, action, text in halves:
            yield Event(key, "action", self._at, without_own_output(text), label, thread, action=action)

    def _is_duplicate(self, kind: str, text: str, origin: str) -> bool:
        """Each message is written twice, for the model and for the screen, in either order."""
        mark = digest("".join(text[:400].split())[:200])
        last = self._state.pop(kind, None)
        if last and last[0] == mark and last[1] != origin:
            return True
        self._state[kind] = [mark, origin]
        return False

    def _context(self, item: RolloutItem) -> Iterator[Session]:
        self._state.update(model=item.model or self._state.get("model", ""), cwd=item.cwd or self._cwd())
        if self._identity.learn_cwd(item.cwd):
            yield self._identity.session()

    def _cwd(self) -> str:
        return self._state.get("cwd") or self._identity.session().cwd

    def _message(self, item: RolloutItem) -> Iterator[Session | Event]:
        if item.role == "assistant":
            yield from self._reply(item)
        elif item.role == "user":
            blocks = [text.strip() for text in texts(item.content)]
            for block in blocks:
                yield from self._injection(block)
            if not self._state.get("screen"):
                yield from self._prompt(wording.without_injected_blocks(blocks), "model")

    def _injection(self, block: str) -> Iterator[Session | Event]:
        if block.startswith("<environment_context>"):
            yield from self._context(RolloutItem(cwd=tagged(block.partition("</cwd>")[0], "cwd")))
        elif block.startswith("<user_shell_command>"):
            call = actions.command_action("shell", tagged(block.partition("<result>")[0], "command"))
            outcome, output, _ = tools.parse_output(tagged(block, "result"))
            result = actions.result_action(tools.expectation(call), outcome, output)
            key = self._key("shell", call.target)
            yield from self._act([(key, call, ""), (key, result, "")], "person")
        elif objective := wording.goal_in(block):
            yield from self._goal(objective, self._key("goal", objective))
        elif block.startswith("<subagent_notification>"):
            report = fields_of(tagged(block, "subagent_notification"))
            status, subagent = report.get("status"), actions.text_at(report, "agent_path", "agent_id")
            if isinstance(status, dict) and not home.find_rollout(self._feed.path, subagent):
                yield from self._say("notice", without_injections(actions.text_at(status, *status)), "task")

    def _shown_prompt(self, item: RolloutItem) -> Iterator[Event]:
        """A prompt as displayed has no injected text, so once one is seen the model's copies are ignored."""
        self._state["screen"] = True
        return self._prompt(item.message or "\n".join(texts(item.content)), "screen")

    def _prompt(self, text: str, origin: str) -> Iterator[Event]:
        text = wording.typed_text(text)
        if text and not self._is_duplicate("prompt", text, origin):
            self._state["ignored"] = False
            identity = self._identity
            yield from self._say("brief" if identity.thread else "prompt", text)
            self._turns.push(self._key("prompt", text))
            if text.startswith("/goal "):
                self._state["goal"] = digest(text.removeprefix("/goal ").strip())
            if not identity.thread and (title := wording.review_title(text, identity.session().branch)):
                yield title_event(identity.rollout, "summary", title, self._at)

    def _goal_updated(self, item: RolloutItem) -> Iterator[Event]:
        return self._goal(item.goal.objective if item.goal else "", self._raw_key())

    def _goal(self, objective: str, key: str) -> Iterator[Event]:
        """What the person typed after `/goal`. It is repeated at every turn and every change of status."""
        objective, thread = objective.strip(), self._identity.thread
        if objective and digest(objective) != self._state.get("goal"):
            self._state.update(goal=digest(objective), ignored=False)
            yield Event(key, "brief" if thread else "prompt", self._at, objective, thread=thread)

    def _from_agent(self, item: RolloutItem) -> Iterator[Event]:
        """A subagent's task, or its report to the session."""
        text = without_injections(item.message or "\n".join(texts(item.content)))
        kind: EventKind = "brief" if self._identity.thread else "notice"
        if text:
            label, thread = "task" if kind == "notice" else "", self._identity.thread
            yield Event(self._key("reply", text), kind, self._at, text, label, thread)

    def _reply(self, item: RolloutItem) -> Iterator[Event]:
        if item.author and item.type == "agent_message":
            yield from self._from_agent(item)
            return
        self._state["ignored"] = False
        text, plan = wording.reply_and_plan(item.message or "\n".join(texts(item.content)))
        if text and not self._is_duplicate("reply", text, item.type):
            yield from self._say("reply", text)
        yield from self._plan(RolloutItem(item.type, text=plan))

    def _plan(self, item: RolloutItem) -> Iterator[Event]:
        if (text := item.text.strip()) and not self._is_duplicate("plan", text, item.type):
            yield from self._act([(self._key("plan", text), Action("plan", "plan"), text)])

    def _call(self, item: RolloutItem) -> Iterator[Event]:
        if item.name == "create_goal":  # the model's own goal, not the person's
            self._state["goal"] = digest(actions.text_at(fields_of(item.arguments), "objective").strip())
        return self._act(self._calls.call(self._call_key(item), item, self._cwd()))

    def _web_search(self, item: RolloutItem) -> Iterator[Event]:
        action = actions.other_action("web_search", item.action or {})
        action.outcome = tools.reported_outcome(item)
        return self._act([(self._call_key(item), action, "")])

    def _output(self, item: RolloutItem) -> Iterator[Event]:
        return self._act(self._calls.output(self._call_key(item), item))

    def _command_ended(self, item: RolloutItem) -> Iterable[Event]:
        by_person = item.source == "user_shell"  # comes again as a <user_shell_command>
        return () if by_person else self._act(self._calls.command_ended(self._call_key(item), item))

    def _patch_ended(self, item: RolloutItem) -> Iterator[Event]:
        return self._act(self._calls.patch_ended(self._call_key(item), item, self._cwd()))

    def _usage(self, item: RolloutItem) -> Iterator[Event]:
        if item.info and self._total_changed(item.info):
            last = item.info.last_token_usage
            cached = last.cached_input_tokens, last.cache_write_input_tokens
            usage = token_usage(
                self._state.get("model", ""), last.input_tokens - sum(cached), last.output_tokens, *cached
            )
            key = self._key("usage", self._state["total"])
            yield Event(key, "usage", self._at, thread=self._identity.thread, usage=usage)

    def _total_changed(self, info: TokenCount) -> bool:
        """The counts are written again, unchanged, whenever a rate limit moves."""
        total = f"{info.total_token_usage.input_tokens} {info.total_token_usage.output_tokens}"
        changed = total != self._state.get("total")
        self._state["total"] = total
        return changed

    def _renamed(self, item: RolloutItem) -> Iterator[Event]:
        if item.thread_name and not self._identity.thread:
            yield title_event(self._identity.rollout, "generated", item.thread_name, self._at)

    def _unknown(self, item: RolloutItem) -> Iterator[Event]:
        self._state["ignored"] = False
        yield unknown_event(self._raw_key(), self._at, item.type, self._feed.raw, self._identity.thread)


_HANDLERS: dict[str, Callable[[CodexReader, RolloutItem], Iterable[Session | Event]]] = {
    "turn_context": CodexReader._context,
    "message": CodexReader._message,
    "Plan": CodexReader._plan,
    "web_search_call": CodexReader._web_search,
    "token_count": CodexReader._usage,
    "thread_name_updated": CodexReader._renamed,
    "thread_rolled_back": CodexReader._rolled_back,
    "thread_goal_updated": CodexReader._goal_updated,
    "compacted": lambda reader, item: reader._say("recap", without_injections(item.message), "compaction"),
    "turn_aborted": lambda reader, _: reader._say("notice", "Turn interrupted", "interrupt"),
    "error": lambda reader, item: reader._say("notice", item.message, "error"),
    **dict.fromkeys(("user_message", "UserMessage"), CodexReader._shown_prompt),
    **dict.fromkeys(("agent_message", "AgentMessage"), CodexReader._reply),
    **dict.fromkeys(("function_call", "custom_tool_call", "local_shell_call"), CodexReader._call),
    **dict.fromkeys(("function_call_output", "custom_tool_call_output"), CodexReader._output),
    **dict.fromkeys(("exec_command_end", "CommandExecution"), CodexReader._command_ended),
    **dict.fromkeys(("patch_apply_end", "FileChange"), CodexReader._patch_ended),
}
