"""A fluent builder of Claude Code transcripts.

session = Transcript(folder).prompt("why is login slow?").edit("auth.py").reply("Fixed.").save()
"""

import copy
import json
import random
import re
import uuid
from datetime import datetime, timedelta
from pathlib import Path

REFUSAL = "The user doesn't want to proceed with this tool use. The tool use was rejected."

ID_SOURCE = random.Random()  # seeded before each test, so that a fixture writes the same history each time


def _new_id():
    return uuid.UUID(int=ID_SOURCE.getrandbits(128), version=4)


class Transcript:
    """`folder` stands for `~/.claude/projects`. Each step adds records, a second apart; `save` writes."""

    def __init__(self, folder, cwd="/work/shop", day="2026-03-02", branch="main", session_id=None):
        self.folder = Path(folder)
        self.id = session_id or str(_new_id())
        self.cwd = cwd
        self.branch = branch
        self.path = self.folder / re.sub(r"[^A-Za-z0-9]", "-", cwd) / f"{self.id}.jsonl"
        self.thread = ""
        self.records = []
        self.last_uuid = None
        self.on(day)

    def on(self, day, time="09:00"):
        """Move the clock."""
        self.clock = datetime.fromisoformat(f"{day}T{time}")
        return self

    def prompt(self, content, **fields):
        return self.record("user", message={"role": "user", "content": content}, **fields)

    def slash(self, name, arguments=""):
        return self.prompt(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def reply(self, content, tokens=10, model="claude-test-1", message_id=None):
        message = {
            "id": message_id or f"msg_{_new_id().hex}",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": content}] if isinstance(content, str) else content,
            "usage": {"input_tokens": 3, "output_tokens": tokens},
        }
        return self.record("assistant", message=message)

    def call(self, name, arguments, call_id):
        return self.reply([{"type": "tool_use", "id": call_id, "name": name, "input": arguments}])

    def result(self, call_id, output="", failed=False, details=None):
        block = {"type": "tool_result", "tool_use_id": call_id, "content": output, "is_error": failed}
        return self.prompt([block], **({} if details is None else {"toolUseResult": details}))

    def tool(self, name, arguments, output="", failed=False, refused=None, details=None):
        """A call and its result. `refused` is what the person said in refusing, "" for nothing."""
        if refused is not None:
            failed = True
            output = (
                f"{REFUSAL} To tell you how to proceed, the user said:\n{refused}" if refused else REFUSAL
            )
        call_id = f"toolu_{_new_id().hex}"
        return self.call(name, arguments, call_id).result(call_id, output, failed, details)

    def edit(self, file, new="limit = 2", old="limit = 1", **outcome):
        arguments = {"file_path": self._absolute(file), "old_string": old, "new_string": new}
        return self.tool("Edit", arguments, **outcome)

    def write(self, file, content, **outcome):
        return self.tool("Write", {"file_path": self._absolute(file), "content": content}, **outcome)

    def read(self, file, content="", **outcome):
        return self.tool("Read", {"file_path": self._absolute(file)}, content, **outcome)

    def command(self, command, output="", **outcome):
        return self.tool("Bash", {"command": command}, output, **outcome)

    def commit(self, subject, sha="4f2a9c1"):
        return self.command(f'git add -A && git commit -m "{subject}"', f"[{self.branch} {sha}] {subject}")

    def question(self, text, options, answer):
        asked = [{"question": text, "options": [{"label": option} for option in options]}]
        return self.tool("AskUserQuestion", {"questions": asked}, details={"answers": {text: answer}})

    def plan(self, text, refused=None):
        return self.tool("ExitPlanMode", {"plan": text}, "User has approved your plan.", refused=refused)

    def recap(self, text):
        return self.record("system", subtype="away_summary", content=f"{text} (disable recaps in /config)")

    def compaction(self, text):
        opening = "This session is being continued from a previous conversation that ran out of context."
        return self.prompt(f"{opening}\n\nSummary:\n{text}", isCompactSummary=True)

    def title(self, text, custom=False):
        fields = (
            {"type": "custom-title", "customTitle": text} if custom else {"type": "ai-title", "aiTitle": text}
        )
        return self.bare(**fields, sessionId=self.id)

    def subagent(self, brief="Look into it", answer=""):
        """Delegate, and return the subagent's transcript, which is saved on its own."""
        child = Transcript(self.folder, self.cwd, branch=self.branch, session_id=self.id)
        child.thread, child.clock = f"a{_new_id().hex[:16]}", self.clock
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.thread}.jsonl"
        output = f"{answer}\nagentId: {child.thread} (for resuming)"
        self.tool(
            "Agent", {"description": brief[:40], "prompt": brief}, output, details={"agentId": child.thread}
        )
        return child.prompt(brief)

    def fork(self, marked=True):
        """A new session that starts as a copy of this one. An unmarked fork does not name its parent."""
        fork = Transcript(self.folder, self.cwd, branch=self.branch)
        fork.clock, fork.last_uuid = self.clock + timedelta(hours=1), self.last_uuid
        mark = {"forkedFrom": {"sessionId": self.id}} if marked else {}
        fork.records = [copy.deepcopy(record) | {"sessionId": fork.id} | mark for record in self.records]
        return fork

    def record(self, kind, **fields):
        """Any record, in the usual envelope."""
        self.clock += timedelta(seconds=1)
        parent, self.last_uuid = self.last_uuid, str(_new_id())
        envelope = {
            "type": kind,
            "uuid": self.last_uuid,
            "parentUuid": parent,
            "sessionId": self.id,
            "timestamp": self.clock.isoformat(timespec="milliseconds") + "Z",
            "cwd": self.cwd,
            "gitBranch": self.branch,
            "isSidechain": bool(self.thread),
        }
        return self.bare(**envelope | ({"agentId": self.thread} if self.thread else {}) | fields)

    def bare(self, **fields):
        """A record with no envelope."""
        self.records.append(fields)
        return self

    def encoded(self):
        return "".join(json.dumps(record) + "\n" for record in self.records).encode()

    def save(self, content=None):
        """Write the records, or else the given bytes."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_bytes(self.encoded() if content is None else content)
        return self

    def _absolute(self, file):
        if re.match(r"/|[A-Za-z]:", file):
            return file
        return self.cwd + ("\\" if "\\" in self.cwd else "/") + file
