"""Aider's sessions as events. The file has no ids, and no times but each session's start."""

import re
import shlex
from collections import Counter
from datetime import datetime
from pathlib import Path

from engram_store.errors import UnreadableError
from engram_store.model.decoding import decode_text
from engram_store.model.records import Session
from engram_store.sources.actions import command_action
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.aider import HISTORY_NAME
from engram_store.sources.agents.aider.edits import applied_edit
from engram_store.sources.agents.aider.history import HistoryBlock, split_sessions
from engram_store.sources.common import digest, without_spans
from engram_store.sources.feed import MAX_OBJECT_BYTES
from engram_store.sources.recorder import Recorder

_CHAT_COMMANDS = ("/ask", "/code", "/architect", "/context")
_SHELL_COMMANDS = {"/run": "", "/test": "", "/git": "git "}
_COMMAND = re.compile(r"(/[a-z][a-z-]*)(?:\s+|\Z)(.*)", re.DOTALL)
_THINKING = re.compile(r"<(thinking-content-\w{1,64})>")
_MODEL = re.compile(r"(?:Models?|Main model): (\S+) with ")
_COMMIT = re.compile(r"Commit ([0-9a-f]{7,40}) (.*)")
_TOKENS = re.compile(r"(\d[\d,]{0,15}(?:\.\d{1,3})?)([kM]?) (sent|received|cache write|cache hit)")
_SCALES = {"": 1, "k": 1000, "M": 1_000_000}


def read_history(path: Path, cursor: ReadCursor) -> Records:
    if path.stat().st_size > MAX_OBJECT_BYTES:
        raise UnreadableError(f"is over {MAX_OBJECT_BYTES >> 20} MB; move its older sessions to another file")
    cwd, repeats = str(path.parent) if path.name == HISTORY_NAME else "", Counter[str]()
    for started, blocks in split_sessions(decode_text(path.read_bytes())):
        opening = next((block.text for block in blocks if block.writer == "person"), "")
        at = _local_time(started)
        if opening and at:
            name = digest(f"{started} {opening}")
            repeats[name] += 1
            session = Session(digest(f"{name} {repeats[name]}"), "aider", cwd, transcript=str(path))
            yield from _AiderSession(session, at).read(blocks)
        elif opening or any(block.writer == "model" for block in blocks if not started):
            cursor.skip(path, "holds text that is under no `# aider chat started at TIME` line")


def _local_time(written: str) -> float:
    try:
        return datetime.fromisoformat(written).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0.0


class _AiderSession:
    def __init__(self, session: Session, at: float) -> None:
        self._recorder = Recorder(session)
        self._recorder.at = at
        self._turn = session.id
        self._steps = 0
        self._repeats: Counter[str] = Counter()
        self._model = ""
        self._reply = ""
        self._echo = ""  # Aider logs the text of `/ask TEXT` again as a prompt of its own
        self._before_prompt = ""  # the prompt before the latest one
        self._commits: set[str] = set()  # made since the latest prompt

    def read(self, blocks: list[HistoryBlock]) -> Records:
        for writer, text in blocks:
            if writer == "person":
                self._typed(text)
            elif writer == "model":
                self._answer(text)
            else:
                for line in text.split("\n"):
                    self._status(line)
        return self._recorder.records()

    def _key(self) -> str:
        """Counted from each prompt, so that deleting a turn from the file moves no other."""
        self._steps += 1
        return f"{self._turn}.{self._steps}"

    def _typed(self, text: str) -> None:
        echo, self._echo = self._echo, ""
        if text in (echo, "<blank>"):
            return
        self._repeats[text] += 1
        self._turn, self._steps = f"{self._recorder.session.id}:{digest(text)}.{self._repeats[text]}", 0
        command = _COMMAND.fullmatch(f"/run {text[1:]}" if text.startswith("!") else text)
        if command is None:
            self._prompt(text)
        elif command[1] in _CHAT_COMMANDS and command[2]:
            self._prompt(command[2])
            self._echo = command[2]
        elif command[1] in _SHELL_COMMANDS and command[2]:
            self._run(_SHELL_COMMANDS[command[1]] + command[2], "person")

    def _prompt(self, text: str) -> None:
        self._before_prompt, self._commits = self._recorder.last_prompt, set()
        self._recorder.prompt(self._turn, text)

    def _answer(self, text: str) -> None:
        if thinking := _THINKING.search(text):
            text = without_spans(text, thinking[0], f"</{thinking[1]}>")
        self._reply, self._echo = text, ""
        self._recorder.say(self._key(), "reply", text)

    def _run(self, command: str, label: str = "") -> str:
        key = self._key()
        self._recorder.act(key, key, [(command_action("shell", command), "")], label)
        return key

    def _status(self, line: str) -> None:
        recorder = self._recorder
        if model := _MODEL.match(line):
            self._model = model[1]
        elif line.startswith("Tokens: "):
            self._tokens(line)
        elif line.startswith("Applied edit to "):
            key, name = self._key(), line.removeprefix("Applied edit to ")
            recorder.act(key, key, [applied_edit(self._reply, name, recorder.session.cwd)])
            recorder.result(key, "ok")
        elif commit := _COMMIT.fullmatch(line):
            recorder.result(self._run(f"git commit -m {shlex.quote(commit[2])}"), "ok").commit = commit[1]
            self._commits.add(commit[1])
        elif line.startswith("Running "):
            self._run(line.removeprefix("Running "))
        elif line.startswith("Removed: ") and line.split()[1] in self._commits:  # by /undo
            recorder.rewind(self._key(), self._before_prompt, "Undid the commit")

    def _tokens(self, line: str) -> None:
        counts = Counter[str]()
        for figure, scale, name in _TOKENS.findall(line):
            counts[name] = round(float(figure.replace(",", "")) * _SCALES[scale])
        cached = counts["cache hit"], counts["cache write"]
        self._recorder.usage(
            self._key(), self._model, counts["sent"] - sum(cached), counts["received"], *cached
        )
