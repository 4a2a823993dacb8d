"""Pi's entries as events."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath

from msgspec import Struct, field

from engram_store.errors import UnreadableError
from engram_store.model.paths import portable
from engram_store.sources.actions import command_action
from engram_store.sources.agent import ReadCursor
from engram_store.sources.common import digest, first_line, moment, safe_id
from engram_store.sources.content_blocks import MessageContent, block_texts, record_reply
from engram_store.sources.decoding import LenientDecoder, encode
from engram_store.sources.feed import open_feed
from engram_store.sources.lineage import ForkPoint, TreeNode, author_id, fork_points, prompt_above
from engram_store.sources.log_reader import LogReader
from engram_store.sources.recorder import exit_outcome
from engram_store.sources.streams import read_head

# `custom_message` is what an extension puts before the model in the person's name.
_NOISE = frozenset({"model_change", "thinking_level_change", "label", "custom", "custom_message"})
_NO_OUTPUT = "(no output)"


class PiUsage(Struct, rename="camel"):
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0


class PiMessage(Struct, rename="camel"):
    role: str = ""
    content: MessageContent = ""
    model: str = ""
    usage: PiUsage = field(default_factory=PiUsage)
    stop_reason: str = ""
    error_message: str = ""
    tool_call_id: str = ""
    is_error: bool = False
    command: str = ""
    output: str = ""
    exit_code: int | None = None


class PiEntry(Struct, rename="camel"):
    type: str = ""
    id: str = ""
    parent_id: str | None = None
    timestamp: str | float = ""
    cwd: str = ""
    parent_session: str = ""  # the path of a fork's parent
    name: str = ""
    summary: str = ""
    message: PiMessage = field(default_factory=PiMessage)


ENTRY = LenientDecoder(PiEntry)


class PiReader(LogReader[PiEntry]):
    agent = "pi"

    def handle(self, line: PiEntry) -> None:
        recorder = self.recorder
        recorder.at = moment(line.timestamp)
        if line.type == "session":
            self._introduce(line)
            return
        key = self._key(line)
        self._note_branch(key, line)
        match line.type:
            case "message":
                self._message(key, line.message)
            case "compaction":
                recorder.say(key, "recap", line.summary, "compaction")
            case "branch_summary":  # of the turns that were left behind
                recorder.say(key, "notice", line.summary, "task")
            case "session_info":
                recorder.title(line.name, "custom")
            case other if other not in _NOISE:
                recorder.unknown(key, other, self.feed.raw)

    def _introduce(self, header: PiEntry) -> None:
        self.learn(id=safe_id(header.id), cwd=header.cwd)
        files = {self.recorder.session.id: self.feed.path}

        def fork_point(session_id: str) -> ForkPoint | None:
            own = _header(files[session_id])
            if not own.parent_session:
                return None
            name = PurePosixPath(portable(own.parent_session))
            parent_id = safe_id(name.stem.rpartition("_")[2])
            files[parent_id] = self.feed.path.parent.parent / name.parent.name / name.name
            return ForkPoint(parent_id, moment(own.timestamp))

        points = self.state["forks"] = fork_points(self.recorder.session.id, fork_point)
        self.learn(forked_from=points[0].parent_id if points else "")

    def _key(self, entry: PiEntry) -> str:
        """From the content: the oldest files have no ids, and are given some when Pi next opens them."""
        points = [ForkPoint(*point) for point in self.state.get("forks", [])]
        author = author_id(self.recorder.session.id, points, moment(entry.timestamp))
        message = entry.message
        calls = [block.id for block in message.content] if isinstance(message.content, list) else []
        content = (
            entry.timestamp,
            entry.type,
            message.role,
            message.command,
            block_texts(message.content),
            calls,
        )
        return f"{author}:{digest(encode(content))}"

    def _note_branch(self, key: str, entry: PiEntry) -> None:
        previous, self.state["leaf"] = self.state.get("leaf", ""), entry.id
        if previous and entry.id and entry.parent_id != previous:
            follows = prompt_above(self._tree, entry.parent_id or "")
            if follows and follows != self.recorder.last_prompt:
                self.recorder.rewind(key, follows)

    @cached_property
    def _tree(self) -> dict[str, TreeNode]:
        """The whole file is read again for this, but only if it branches."""
        with open_feed(self.feed.path, ReadCursor()) as feed:
            return {
                entry.id: TreeNode(entry.parent_id or "", self._key(entry) if _typed(entry.message) else "")
                for entry in feed.records(ENTRY)
            }

    def _message(self, key: str, message: PiMessage) -> None:
        recorder = self.recorder
        recorder.expect_messages()
        match message.role:
            case "user":
                recorder.prompt(key, _typed(message))
            case "assistant":
                self._assistant(key, message)
            case "toolResult":
                output = "\n".join(block_texts(message.content)).removeprefix(_NO_OUTPUT)
                recorder.result(message.tool_call_id, "failed" if message.is_error else "ok", output)
            case "bashExecution":  # typed after `!`
                recorder.act(key, key, [(command_action("shell", message.command), "")], "person")
                outcome = "unknown" if message.exit_code is None else exit_outcome(message.exit_code)
                recorder.result(key, outcome, message.output)

    def _assistant(self, key: str, message: PiMessage) -> None:
        recorder, used = self.recorder, message.usage
        record_reply(recorder, key, message.content)
        if message.stop_reason == "aborted":
            recorder.interruption(key)
        else:
            recorder.error(key, message.error_message)
        recorder.usage(key, message.model, used.input, used.output, used.cache_read, used.cache_write)


def _typed(message: PiMessage) -> str:
    """What the person typed. Pi replaces `/skill:NAME` with the skill's text."""
    text = "\n".join(block_texts(message.content)).strip() if message.role == "user" else ""
    if text.startswith('<skill name="') and "</skill>" in text:
        name = text.split('"', 2)[1]
        return f"/skill:{name} {text.rpartition('</skill>')[2].strip()}".strip()
    return text


def _header(path: Path) -> PiEntry:
    with suppress(OSError, ValueError, UnreadableError):
        return ENTRY.read(first_line(read_head(path))) or PiEntry()
    return PiEntry()
