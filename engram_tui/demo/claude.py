"""Write a story as Claude Code would have."""

from pathlib import Path

from engram_tui.demo.recorder import Json, StoryPlayer, write_lines
from engram_tui.demo.script import ScriptStep, Story

_REFUSAL = (
    "The user doesn't want to proceed with this tool use. The tool use was rejected. "
    "To tell you how to proceed, the user said:\n"
)
_LONG_STORY = 10  # steps


class ClaudeRecorder(StoryPlayer):
    def __init__(self, story: Story, home: Path, parent: StoryPlayer | None = None) -> None:
        super().__init__(story, home)
        self._path = home / ".claude" / "projects" / story.project / f"{self.id}.jsonl"
        self._model = "claude-opus-4-5" if len(story.steps) >= _LONG_STORY else "claude-sonnet-4-5"
        if parent:
            mark = {"sessionId": self.id, "forkedFrom": {"sessionId": parent.id}}
            self.records = [record | mark for record in parent.records]

    def save(self) -> None:
        title = {"type": "ai-title", "aiTitle": self.story.title, "sessionId": self.id}
        write_lines(self._path, [*self.records, title])

    def you(self, step: ScriptStep) -> None:
        self.records.append(self._user(step.prose))

    def ai(self, step: ScriptStep) -> None:
        self.records.append(self._assistant({"type": "text", "text": step.prose}))

    def recap(self, step: ScriptStep) -> None:
        self.records.append(self._record("system", subtype="away_summary", content=step.prose))

    def read(self, step: ScriptStep) -> None:
        self._tool("Read", {"file_path": str(self.file(step.text))})

    def edit(self, step: ScriptStep) -> None:
        lines = step.body.splitlines()
        old, new = ("\n".join(line[1:] for line in lines if line[:1] != other) for other in "+-")
        self._tool("Edit", {"file_path": str(self.edited_file(step)), "old_string": old, "new_string": new})

    def command(self, line: str, output: str, status: int = 0) -> None:
        self._tool("Bash", {"command": line}, output, failed=bool(status))

    def refused(self, step: ScriptStep) -> None:
        self.command(step.text, _REFUSAL + step.body, status=1)

    def plan(self, step: ScriptStep) -> None:
        self._tool("ExitPlanMode", {"plan": step.prose}, "User has approved your plan.")

    def ask(self, step: ScriptStep) -> None:
        """The person picks the first option."""
        pairs = [line.split(": ", 1) for line in step.body.splitlines()]
        options = [{"label": label, "description": description} for label, description in pairs]
        asked = {"questions": [{"question": step.text, "options": options}]}
        self._tool("AskUserQuestion", asked, details={"answers": {step.text: pairs[0][0]}})

    def agent(self, step: ScriptStep) -> None:
        description, brief = step.text.split(": ", 1)
        task = {"description": description, "prompt": brief}
        name = f"a{self.chance.getrandbits(64):016x}"
        own = [self._user(brief), self._assistant({"type": "text", "text": step.body})]
        write_lines(
            self._path.with_suffix("") / "subagents" / f"agent-{name}.jsonl",
            [record | {"isSidechain": True, "agentId": name} for record in own],
        )
        self._tool("Agent", task, step.body, {"agentId": name})

    def _tool(
        self, name: str, arguments: Json, output: str = "", details: Json | None = None, failed: bool = False
    ) -> None:
        call = f"toolu_{self.new_id()}"
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self.records.append(
            self._assistant({"type": "tool_use", "id": call, "name": name, "input": arguments})
        )
        self.records.append(self._user([result]) | {"toolUseResult": details})

    def _user(self, content: str | list[Json]) -> Json:
        return self._record("user", message={"role": "user", "content": content})

    def _assistant(self, block: Json) -> Json:
        usage = {
            "input_tokens": self.chance.randint(900, 6000),
            "cache_read_input_tokens": 14_000 + 1800 * len(self.records),
            "output_tokens": self.chance.randint(200, 1600),
        }
        message = {"id": f"msg_{self.new_id()}", "role": "assistant", "model": self._model, "usage": usage}
        return self._record("assistant", message=message | {"content": [block]})

    def _record(self, kind: str, **fields: object) -> Json:
        return {
            "type": kind,
            "uuid": self.new_id(),
            "sessionId": self.id,
            "timestamp": self.tick(),
            "cwd": str(self.folder),
            "gitBranch": self.story.branch,
            **fields,
        }
