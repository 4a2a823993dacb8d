"""Find the transcripts and notes under some paths, without opening any."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct

from engram_store.ingest.session_folders import patterned_folders
from engram_store.ingest.walk import walk, walk_names
from engram_store.model.paths import is_unicode
from engram_store.model.records import Skip
from engram_store.sources.agents import (
    AGENTS,
    WAL_SUFFIX,
    could_be_transcript,
    is_agent_memory,
    is_output_folder,
    project_instructions,
    project_transcripts,
    transcript_test,
    usual_folders,
)
from engram_store.sources.notes.files import is_note


class File(Struct, frozen=True, gc=False):
    name: str  # its whole path
    size: int
    modified: float
    stamp: str
    expected: bool  # named by the person or in an agent's folder: reported if it cannot be read

    @property
    def path(self) -> Path:
        return Path(self.name)


def agent_folders() -> list[Path]:
    return [folder.resolve() for folders in usual_folders().values() for folder in folders]


def _transcript_folders(home: Path, usual_ones: list[Path]) -> list[Path]:
    """If this is an agent's own folder, such as ~/.claude, or a copy of it: where its sessions are."""
    return [
        (home / usual.name).resolve()
        for usual in usual_ones
        if (home / usual.name).is_dir()
        and (home == usual.parent.resolve() or (home.name == usual.parent.name and home.name.startswith(".")))
    ]


def in_agent_folder(path: Path) -> bool:
    return any(map(path.is_relative_to, agent_folders()))


def is_agent_transcript(path: Path) -> bool:
    """Whether this is a file in an agent's usual folder, with a name that a transcript could have."""
    path = path.resolve()
    return could_be_transcript(path) and path.is_file() and in_agent_folder(path)


def lone_transcripts(project_roots: Iterable[Path]) -> list[Path]:
    """The transcripts outside the agents' folders: in projects' roots, or where a variable says."""
    paths = [path for agent in AGENTS for path in agent.lone_transcripts()]
    paths += (root / name for root in project_roots if root.is_absolute() for name in project_transcripts())
    return list(dict.fromkeys(path.resolve() for path in paths if os.access(path, os.R_OK)))


def instruction_files(project_roots: Iterable[Path]) -> Iterator[Path]:
    """The user's instruction files for each agent, then each project's; each real file once."""
    places = [agent.home() / name for agent in AGENTS for name in agent.user_instructions]
    names = project_instructions()
    for root in project_roots:
        if root.is_absolute() and os.access(root, os.F_OK):  # not so for a project of another machine
            places += (root / name for name in names)
    seen: set[str] = set()
    for path in chain.from_iterable(map(_instructions_at, places)):
        if (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            yield path


def _instructions_at(place: Path) -> list[Path]:
    """The file itself, or the Markdown files in the folder."""
    with suppress(OSError):
        mode = place.stat().st_mode
        if stat.S_ISREG(mode):
            return [place]
        if stat.S_ISDIR(mode):
            return list(walk(place, _is_markdown, lambda _folder, _error: None, gitignore=False))
    return []


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md"


def _sidecar_stamp(sidecars: list[Path]) -> str:
    """Differs whenever a file has changed that is read with another, such as a write-ahead log."""
    stamp = ""
    for sidecar in sidecars:
        with suppress(OSError):
            beside = sidecar.stat()
            if beside.st_size:  # merely opening a database can create an empty log
                stamp += f"+{beside.st_size}:{beside.st_mtime_ns}"
    return stamp


class Discovery:
    def __init__(self) -> None:
        self.transcripts: dict[str, File] = {}
        self.notes: dict[str, File] = {}
        self.reached: list[Path] = []  # a note that is no longer found under these is gone
        self.unreached: list[Path] = []  # but not under these
        self.complete = False  # whether every source was looked at
        self.skipped: list[Skip] = []
        self._usual = list(chain.from_iterable(usual_folders().values()))
        self._agent_folders = [folder.resolve() for folder in self._usual if os.access(folder, os.F_OK)]
        self._patterned = patterned_folders()
        self._lone = set(map(str, lone_transcripts(())))  # transcripts, whatever their names
        self._patterned_prefixes = tuple(str(each.path) for each in self._patterned)
        self._described_outside = [agent for agent in AGENTS if agent.outside_state_mark]

    def add(self, paths: Iterable[Path]) -> None:
        for path in paths:
            if path in self.reached:
                continue
            if path.is_dir():
                folders = _transcript_folders(path, self._usual)
                if folders:
                    self._add_agent_home(path, folders)
                else:
                    self._add_folder(path)
            elif path.exists() or not (is_note(path) and path.parent.is_dir()):
                self._add_file(str(path), expected=True)
                self._add_companions(path)
            else:
                self.reached.append(path)

    def _add_companions(self, transcript: Path) -> None:
        if not could_be_transcript(transcript):
            return
        for agent in AGENTS:
            for folder in filter(Path.is_dir, agent.companions(transcript)):
                self._add_folder(folder)

    def _add_agent_home(self, home: Path, folders: list[Path]) -> None:
        """Take only sessions and instructions. The rest is plug-ins, caches and logs."""
        self.reached.append(home)
        for folder in folders:
            self._add_folder(folder, of_agent=True)
        for path in (*sorted(home.glob("*.md")), *sorted(home.glob("rules/**/*.md"))):
            self._add_file(str(path), expected=True)

    def _add_folder(self, folder: Path, of_agent: bool = False) -> None:
        self.reached.append(folder)
        if patterned := [each for each in self._patterned if folder.is_relative_to(each.path)]:
            for path in chain.from_iterable(each.transcripts() for each in patterned):
                if path.is_relative_to(folder):
                    self._add_file(str(path), expected=True)
            return
        of_agent = of_agent or any(folder.is_relative_to(each) for each in self._agent_folders)

        may_be_transcript = transcript_test()

        def wanted(parent: str, name: str) -> bool:
            if may_be_transcript(parent, name):
                return True
            if not is_note(name) or not is_note(path := Path(parent, name)):
                return False
            return is_agent_memory(path) if of_agent else not any(map(is_output_folder, path.parts))

        for name in walk_names(folder, wanted, self._cannot_reach, gitignore=not of_agent):
            self._add_file(name, expected=of_agent and ".jsonl" in name.rpartition(os.sep)[2])

    def _add_file(self, name: str, expected: bool) -> None:
        if not is_unicode(name):
            self._skip(name, "has a name that is not UTF-8; rename it")
            return
        try:
            status = os.stat(name)  # noqa: PTH116
        except OSError as error:
            self._cannot_reach(Path(name), error)
            return
        if not stat.S_ISREG(status.st_mode):
            self._skip(name, "is not a regular file")
            return
        stamp = f"{status.st_size}:{status.st_mtime_ns}"
        is_json = name.endswith((".jsonl", ".json"))
        is_a_note = not is_json and is_note(name)
        if not (is_json or is_a_note):  # it may be a database
            stamp += _sidecar_stamp([Path(f"{name}{WAL_SUFFIX}")])
        elif name.startswith(self._patterned_prefixes):
            stamp += _sidecar_stamp(self._sidecars(Path(name)))
        for agent in self._described_outside:
            if agent.outside_state_mark in name and ".jsonl" in name.rpartition(os.sep)[2]:
                stamp += agent.outside_state(Path(name))
        file = File(name, status.st_size, status.st_mtime, stamp, expected)
        (self.notes if is_a_note and name not in self._lone else self.transcripts)[name] = file

    def _sidecars(self, path: Path) -> list[Path]:
        return [sidecar for each in self._patterned if each.holds(path) for sidecar in each.sidecars(path)]

    def _cannot_reach(self, path: Path, error: OSError) -> None:
        self.unreached.append(path)
        self._skip(path, f"cannot be reached ({error.strerror}); what was read stays")

    def _skip(self, path: Path | str, reason: str) -> None:
        self.skipped.append(Skip(str(path).encode(errors="replace").decode(), None, reason))
