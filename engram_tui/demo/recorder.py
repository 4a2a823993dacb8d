"""What the writers of both agents' transcripts share: a clock, ids, and the steps that are commands."""

import json
from abc import ABC, abstractmethod
from datetime import UTC, timedelta
from pathlib import Path
from random import Random
from typing import Any
from uuid import UUID

from engram_tui.demo.script import ScriptStep, Story

Json = dict[str, Any]


class StoryPlayer(ABC):
    """Plays a story. Each verb of the script is a method."""

    def __init__(self, story: Story, home: Path) -> None:
        self.story, self.home = story, home
        self.folder = home / "code" / story.project
        self.chance = Random(story.title)  # the same ids and figures on every run
        self.clock = story.start
        self.id = self.new_id()
        self.records: list[Json] = []

    def play(self) -> None:
        for step in self.story.steps:
            getattr(self, step.verb)(step)
        self.save()

    def new_id(self) -> str:
        return str(UUID(int=self.chance.getrandbits(128), version=4))

    def tick(self) -> str:
        self.clock += timedelta(seconds=self.chance.randint(8, 75))
        return f"{self.clock.astimezone(UTC):%Y-%m-%dT%H:%M:%S}.000Z"

    def file(self, name: str) -> Path:
        """It is made to exist, so that the audit can tell it from one that a story has removed."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path

    def edited_file(self, step: ScriptStep) -> Path:
        """It gets the lines that the edit adds, so that `why` has something to trace."""
        path = self.file(step.text)
        with path.open("a", encoding="utf-8") as file:
            file.writelines(f"{line[1:]}\n" for line in step.body.splitlines() if line.startswith("+"))
        return path

    def run(self, step: ScriptStep) -> None:
        self.command(step.text, step.body)

    def fail(self, step: ScriptStep) -> None:
        self.command(step.text, step.body, status=1)

    def remove(self, step: ScriptStep) -> None:
        self.file(step.text).unlink()
        self.command(f"git rm {step.text}", f"rm '{step.text}'")

    def commit(self, step: ScriptStep) -> None:
        made = f"[{self.story.branch} {self.new_id()[:7]}] {step.text}"
        self.command(f'git commit -am "{step.text}"', made)
        if self.story.branch == "main":
            self.command("git push", "   3f1c2ab..9d04e7c  main -> main")

    def pr(self, step: ScriptStep) -> None:
        """The text is the pull request's number and title."""
        number, title = step.text.split(" ", 1)
        branch, url = self.story.branch, f"https://git.example.com/shop/{self.story.project}/pull/{number}"
        self.command(f"git push -u origin {branch}", f" * [new branch]      {branch} -> {branch}")
        self.command(f'gh pr create --title "{title}" --fill', url)

    def merge(self, step: ScriptStep) -> None:
        self.command("git push", f"   3f1c2ab..9d04e7c  {self.story.branch} -> {self.story.branch}")
        self.command(f"gh pr merge {step.text} --squash", f"✓ Squashed and merged pull request #{step.text}")

    @abstractmethod
    def command(self, line: str, output: str, status: int = 0) -> None: ...

    @abstractmethod
    def save(self) -> None: ...


def write_lines(path: Path, records: list[Json]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{json.dumps(record)}\n" for record in records), encoding="utf-8")
