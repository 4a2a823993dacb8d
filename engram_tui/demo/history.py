"""Put the sample's files in a home folder, and read them as anyone's would be read."""

import os
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import zip_longest
from pathlib import Path

from engram_store.memory import Memory
from engram_tui.demo import script
from engram_tui.demo.claude import ClaudeRecorder
from engram_tui.demo.codex import CodexRecorder
from engram_tui.demo.recorder import StoryPlayer

PROJECTS = ("ledger", "storefront", "infra", "switchback")

_SETTINGS = "[sessions]\ningest = true\nretrieval = true\n\n[app]\nwatch = false\n"
_PINS = {
    "ledger": "Amounts are integer cents. Entries are never deleted: post a reversing entry.",
    "infra": "Only CI runs terraform apply.",
}


def fill(memory: Memory, home: Path, now: datetime, projects: Sequence[str] = PROJECTS) -> None:
    memory.home.config.write_text(_SETTINGS, encoding="utf-8")
    for project in projects:
        _write_project(project, home, now)
    *earlier, latest = _editions([note for note in script.notes(now) if _belongs(note, home)])
    for edition in earlier:
        memory.ingest.refresh([_write_note(note, home) for note in edition], publish=False)
    for note in latest:
        _write_note(note, home)
    memory.ingest.run([home / ".claude", home / ".codex", home / "notes", *sorted(home.glob("code/*"))])
    for project in sorted(_PINS.keys() & projects):
        memory.pins.add(_PINS[project], home / "code" / project)


def _write_project(project: str, home: Path, now: datetime) -> None:
    _init_repository(home / "code" / project / ".git")
    recorder: StoryPlayer | None = None
    for story in script.stories(project, now):
        parent = recorder if story.agent == "fork" else None
        recorder = (
            CodexRecorder(story, home) if story.agent == "codex" else ClaudeRecorder(story, home, parent)
        )
        recorder.play()


def _init_repository(folder: Path) -> None:
    """The least that git accepts, made by hand since the demo must run where git is not installed."""
    for name in ("objects", "refs"):
        (folder / name).mkdir(parents=True)
    (folder / "HEAD").write_text("ref: refs/heads/main\n", encoding="utf-8")


def _belongs(note: script.Note, home: Path) -> bool:
    top, name, *_ = note.path.split("/")
    return top == "notes" or (home / top / name).is_dir()


def _editions(notes: list[script.Note]) -> list[list[script.Note]]:
    """An ingest sees one version of a note. The last edition has the latest version of each."""
    versions = defaultdict(list)
    for note in reversed(notes):
        versions[note.path].append(note)
    return [[note for note in edition if note] for edition in zip_longest(*versions.values())][::-1]


def _write_note(note: script.Note, home: Path) -> Path:
    path = home / note.path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(note.text, encoding="utf-8")
    os.utime(path, (note.written.timestamp(),) * 2)
    return path
