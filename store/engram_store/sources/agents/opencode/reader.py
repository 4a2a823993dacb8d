"""OpenCode's messages as events, whichever store they come from."""

import re
from collections.abc import Collection

from engram_store.model.records import Action, Session
from engram_store.sources.actions import text_at
from engram_store.sources.agents.opencode.schema import (
    OpenCodeEntry,
    OpenCodeMessage,
    OpenCodePart,
    OpenCodeSession,
    OpenCodeTokens,
)
from engram_store.sources.agents.opencode.writer import RESTORED_MESSAGE
from engram_store.sources.common import global_key, moment, safe_id, tagged
from engram_store.sources.decoding import encode
from engram_store.sources.recorder import Recorder, exit_outcome
from engram_store.sources.restoring import restored_from

_PLACEHOLDER_TITLE = re.compile(r"(?:New|Child) session - \d{4}-")
_QUOTED_ARGUMENT = re.compile(r'"((?:[^"\\]|\\.)*+)"', re.DOTALL)
_RUN_BY_PERSON = "The following tool was executed by the user"
_REFUSALS = ("The user rejected permission", "The user dismissed this question")
_FEEDBACK = "with the following feedback:"
_NOISE = frozenset(
    {"reasoning", "step-start", "step-finish", "patch", "snapshot", "file", "agent", "retry", "compaction"}
)


class OpenCodeReader:
    """Reads one session's messages, which for a subagent are a thread of the top session."""

    def __init__(self, top: Session, own: OpenCodeSession, subagents: Collection[str] = ()) -> None:
        """`subagents` are those whose own messages are at hand, so that their reports would be copies."""
        self.recorder = Recorder(top, chained=True)
        self.recorder.thread = "" if safe_id(own.id) == top.id else safe_id(own.id)
        self._own = own
        self._subagents = subagents
        self._person_runs_command = False

    def read(self, entries: list[OpenCodeEntry], was_reverted: bool = False) -> None:
        recorder, own = self.recorder, self._own
        reverted_to = ""
        for number, entry in enumerate(entries):
            recorder.at = moment(entry.info.time.created)
            if own.revert and own.revert.message_id == entry.info.id:
                reverted_to = recorder.last_prompt
            key = global_key(entry.info.id or str(number), safe_id(own.id))
            if entry.info.id.startswith(RESTORED_MESSAGE):
                origin = restored_from(entry.parts[0].text) if entry.parts else ""
                recorder.session.forked_from = recorder.session.forked_from or origin
            elif entry.info.role == "user":
                self._user(key, entry.parts)
            else:
                self._assistant(key, entry.info, entry.parts)
        recorder.at = moment(own.time.updated)
        key = f"{recorder.session.id}:{own.time.updated:.0f}"
        if reverted_to and not recorder.thread:
            recorder.rewind(key, reverted_to)
        elif was_reverted and not recorder.thread:
            recorder.rewind(key, recorder.last_prompt, text="")  # the person may have chosen /redo
        if recorder.has_messages and not _PLACEHOLDER_TITLE.match(own.title):
            recorder.title(own.title)

    def _user(self, key: str, parts: list[OpenCodePart]) -> None:
        texts = [part for part in parts if part.type == "text"]
        self._person_runs_command = any(part.synthetic and part.text == _RUN_BY_PERSON for part in texts)
        typed = "\n".join(part.text for part in texts if not (part.synthetic or part.ignored))
        subtask = next((part for part in parts if part.type == "subtask"), None)
        if typed or not subtask:
            self.recorder.prompt(key, _unquoted(typed))
        elif subtask.command:
            self.recorder.prompt(key, f"/{subtask.command}", "command")
        else:
            self.recorder.prompt(key, subtask.prompt)

    def _assistant(self, key: str, message: OpenCodeMessage, parts: list[OpenCodePart]) -> None:
        recorder = self.recorder
        for number, part in enumerate(parts):
            part_key = global_key(part.id or str(number), key)
            if part.type == "tool":
                self._tool(part_key, part)
            elif part.type != "text":
                if part.type not in _NOISE:
                    recorder.unknown(part_key, part.type, encode(part))
            elif message.summary is True:
                recorder.say(part_key, "recap", part.text, "compaction")
            elif not part.synthetic:
                recorder.say(part_key, "reply", part.text)
        if message.error and message.error.name == "MessageAbortedError":
            recorder.interruption(key)
        elif message.error:
            recorder.error(key, text_at(message.error.data, "message") or message.error.name)
        if used := message.tokens:
            recorder.usage(key, message.model, used.input, _written(used), used.cache.read, used.cache.write)

    def _tool(self, key: str, part: OpenCodePart) -> None:
        recorder, state = self.recorder, part.state
        if state.status == "pending":  # its arguments are still arriving
            return
        [(call, _), *_] = recorder.call(key, key, part.tool, state.input)
        if self._person_runs_command:
            recorder.events[-1].label = "person"
        if state.status == "completed":
            self._completed(key, call, part)
        elif any(refusal in state.error[:100] for refusal in _REFUSALS):
            recorder.result(key, "refused").feedback = state.error.partition(_FEEDBACK)[2].strip()
        elif state.status == "error":
            recorder.result(key, "failed", state.error)

    def _completed(self, key: str, call: Action, part: OpenCodePart) -> None:
        metadata, output = part.state.metadata, part.state.output
        result = self.recorder.result(key, exit_outcome(metadata.get("exit")), output)
        if call.kind == "delegate":
            result.subagent = safe_id(text_at(metadata, "sessionId"))
            report = tagged(result.output, "task_result") or result.output
            result.output = "" if result.subagent in self._subagents else report
        elif call.kind == "question" and isinstance(answers := metadata.get("answers"), list):
            result.output = ""
            result.answers = tuple(
                (question.text, ", ".join(map(str, chosen)))
                for question, chosen in zip(call.questions, answers, strict=False)
                if isinstance(chosen, list)
            )


def _written(used: OpenCodeTokens) -> int:
    """Older versions count reasoning within the output, which shows in the total."""
    is_included = used.total == used.input + used.output + used.cache.read + used.cache.write
    return used.output if is_included else used.output + used.reasoning


def _unquoted(prompt: str) -> str:
    """`opencode run "two words"` stores its argument in quotation marks."""
    quoted = _QUOTED_ARGUMENT.fullmatch(prompt.strip())
    return quoted[1].replace('\\"', '"') if quoted and " " in quoted[1] else prompt
