"""Write a story as Codex would have."""

import json
from pathlib import Path

from engram_tui.demo.recorder import Json, StoryPlayer, write_lines
from engram_tui.demo.script import ScriptStep, Story


class CodexRecorder(StoryPlayer):
    def __init__(self, story: Story, home: Path) -> None:
        super().__init__(story, home)
        self._record("session_meta", id=self.id, cwd=str(self.folder), git={"branch": story.branch})
        self._record("turn_context", cwd=str(self.folder), model="gpt-5-codex")
        self._record("event_msg", type="thread_name_updated", thread_name=story.title)

    def save(self) -> None:
        day = self.home / ".codex" / "sessions" / f"{self.story.start:%Y/%m/%d}"
        write_lines(day / f"rollout-{self.story.start:%Y-%m-%dT%H-%M-%S}-{self.id}.jsonl", self.records)

    def you(self, step: ScriptStep) -> None:
        self._record("event_msg", type="user_message", message=step.prose)

    def ai(self, step: ScriptStep) -> None:
        self._record("event_msg", type="agent_message", message=step.prose)
        used = {"input_tokens": 2500 * len(self.records), "output_tokens": self.chance.randint(1200, 5000)}
        self._record(
            "event_msg", type="token_count", info={"last_token_usage": used, "total_token_usage": used}
        )

    def edit(self, step: ScriptStep) -> None:
        path = self.edited_file(step)
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n{step.body}\n*** End Patch"
        self._call("custom_tool_call", {"name": "apply_patch", "input": patch}, "Success.")

    def command(self, line: str, output: str, status: int = 0) -> None:
        call = {"name": "shell_command", "arguments": json.dumps({"command": line})}
        self._call("function_call", call, f"Exit code: {status}\nOutput:\n{output}")

    def _call(self, kind: str, call: Json, output: str) -> None:
        call_id = f"call_{self.new_id()}"
        self._record("response_item", type=kind, call_id=call_id, **call)
        self._record("response_item", type=f"{kind}_output", call_id=call_id, output=output)

    def _record(self, kind: str, **payload: object) -> None:
        self.records.append({"timestamp": self.tick(), "type": kind, "payload": payload})
