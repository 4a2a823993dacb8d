"""The `Agent` seam: what engram needs to know about one agent, and about each format that it writes."""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct

from engram_store.model.records import Document, Event, Session, Skip

if TYPE_CHECKING:
    from engram_store.sources.restoring import History, RestoredFile

# Raise this when a reader, or ingest/excerpt.py, makes more or better events of the same records. The next
# ingest reads every transcript that still exists again, and merges its events into the stored ones by key.
READING_VERSION = 2

MAX_SKIPS_A_FILE = 20
DEMO_VARIABLE = "ENGRAM_DEMO"  # set within `engram demo`, which must keep away from the real agents
_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_EDITOR_SERVERS = (".vscode-server", ".vscode-server-insiders", ".cursor-server")

Records = Iterator[Session | Event]
Colour = Literal["", "primary", "secondary", "accent", "success", "warning"]  # a role in the app's theme
Storage = Literal[
    "log",  # one session, appended to: reading goes on from the cursor's offset
    "document",  # rewritten whole: reading starts afresh each time
    "database",  # SQLite: the cursor's state is kept, and the reader yields each changed session whole
]


class ReadCursor(Struct):
    """How far a file has been read. It is saved in the same transaction as the events read so far."""

    offset: int = 0
    line: int = 0
    state: dict[str, Any] = {}  # what the reader must remember: small, JSON, and free of user text
    last_bytes: bytes = b""  # those that end at `offset`
    # A reader calls this now and then, when the cursor covers exactly what it has yielded.
    checkpoint: Callable[[], None] = lambda: None
    skipped: list[Skip] = []
    skip_count: int = 0

    def skip(self, path: Path, reason: str) -> None:
        """Report the current record as unreadable. The reason must not quote it: nothing is redacted yet."""
        self.skip_count += 1
        more = self.skip_count - MAX_SKIPS_A_FILE
        if more > 0:
            self.skipped[MAX_SKIPS_A_FILE:] = [Skip(str(path), None, f"and {more} more")]
        else:
            self.skipped.append(Skip(str(path), self.line or None, reason))


class Format(Struct, frozen=True):
    name: str  # archives hold it in their cursors, so it never changes
    storage: Storage
    detect: Callable[[Path, bytes], bool]  # given the file's first 64 KB
    read: Callable[[Path, ReadCursor], Records]  # each session, then its events, neither redacted nor cut
    detect_last: bool = False  # for a format so widely imitated that all others get the first look


class Agent:
    """Subclass this and override what applies. Every command loads it, so import readers inside functions."""

    name: str  # as stored in `Session.agent`
    label: str  # the product's name
    speaker = ""  # the name above its replies, if not the label
    colour: Colour = ""
    formats: tuple[Format, ...] = ()

    # Where its files are.
    session_folders: tuple[str, ...] = ()  # relative to `home()`
    transcript_names: tuple[str, ...] = ()  # patterns for files to read besides JSON, JSONL and ZIP files
    outside_state_mark = ""  # `outside_state` is asked only about paths that hold this text
    ignored_names: tuple[str, ...] = ()  # patterns for JSON and JSONL files that hold no conversation
    # If its folders hold much else, the globs of the transcripts in them: nothing else there is opened.
    session_patterns: tuple[str, ...] = ()
    # With patterns: how a transcript's name ends, and how that of a file with its title or tokens does.
    # The transcript is read again when that file changes.
    sidecars: tuple[tuple[str, str], ...] = ()
    project_transcripts: tuple[str, ...] = ()  # names of the transcripts that it keeps in a project's root
    output_folders: tuple[str, ...] = ()  # names of the folders where it saves long tool output
    # Instruction files, and folders of them: relative to `home()`, and to a project's root.
    user_instructions: tuple[str, ...] = ()
    project_instructions: tuple[str, ...] = ()

    resume_command: tuple[str, ...] = ()  # followed by the session's id
    restores = False  # whether it overrides `restore`
    home_variable = ""  # names its folder, for a second account; `home_of` finds that from a transcript
    short_id_length = 8

    def home(self) -> Path:
        """The agent's own folder, whether or not it exists."""
        return Path.home() / f".{self.name}"

    def folders(self) -> list[Path]:
        """Where it keeps its sessions, whether or not it is installed."""
        return [self.home() / name for name in self.session_folders]

    def lone_transcripts(self) -> list[Path]:
        """Transcripts outside its folders, such as one that a variable names. They need not exist."""
        return []

    def companions(self, transcript: Path) -> list[Path]:
        """Folders with more of this transcript's session, such as its subagents. They need not exist."""
        return []

    def outside_state(self, transcript: Path) -> str:
        """A checksum of what a shared file says of this one, such as its name. It may be any agent's."""
        return ""

    def corrected(self, event: Event, will_be_read: bool) -> Event:
        """A stored event as today's reader would have it, as far as the event itself shows."""
        return event

    def is_memory(self, path: Path) -> bool:
        """Whether this file is a note that the agent keeps for itself among its sessions."""
        return False

    def retention_days(self) -> float | None:
        """How long after its last change the agent deletes a transcript; None if it never does."""
        return None

    def short_id(self, session_id: str) -> str:
        """A prefix of the id that is long enough to tell sessions apart."""
        return session_id[: self.short_id_length]

    def resume(self, session: Document) -> list[str] | None:
        """The command that reopens the session, if the agent has one."""
        return [*self.resume_command, session.id] if self.resume_command else None

    def has_transcript(self, session: Document) -> bool:
        return bool(session.path) and any(Path(session.path + end).is_file() for end in ("", ".zst"))

    def restore(self, history: "History", home: Path) -> "RestoredFile":
        """A new transcript that holds this history. Nothing is written yet."""
        raise NotImplementedError

    def home_of(self, transcript: Path) -> Path | None:
        """The folder of the account that a transcript belongs to, going by its path."""
        return None

    def environment(self, home: Path) -> dict[str, str]:
        """For running the agent on an account. The usual folder is not named: that can move the login."""
        others = {name: value for name, value in os.environ.items() if name != self.home_variable}
        is_usual = home == (Path.home() / f".{self.name}").resolve()
        return others if is_usual else others | {self.home_variable: str(home)}


def path_from_environment(variable: str) -> list[Path]:
    """The path that an environment variable names, if it is set to an absolute one."""
    path = Path(_folder_variable(variable)).expanduser()
    return [path] if path.is_absolute() else []


def data_folder() -> Path:
    """Where the agents that follow the XDG rules keep their data, on every system."""
    return folder_from_environment("XDG_DATA_HOME", ".local/share")


def editor_folder(editor: str) -> Path:
    """The `User` folder of VS Code, or of an editor that is built on it."""
    if sys.platform == "darwin":
        settings = Path.home() / "Library/Application Support"
    elif sys.platform == "win32":
        settings = folder_from_environment("APPDATA", "AppData/Roaming")
    else:
        settings = folder_from_environment("XDG_CONFIG_HOME", ".config")
    return settings / editor / "User"


def editor_folders() -> list[Path]:
    """The `User` folder of each editor, and of the servers that they start under WSL, SSH or a container."""
    servers = [Path.home() / name / "data/User" for name in _EDITOR_SERVERS]
    return [*map(editor_folder, _EDITORS), *servers]


def task_folders(extension: str) -> list[Path]:
    """Where Cline's editor extension, or one that is derived from it, keeps its tasks."""
    return [editor / "globalStorage" / extension / "tasks" for editor in editor_folders()]


def folder_from_environment(variable: str, default: str) -> Path:
    """The folder that an environment variable names, else `default` in the user's home."""
    return Path(_folder_variable(variable) or Path.home() / default).expanduser()


def _folder_variable(name: str) -> str:
    return "" if os.environ.get(DEMO_VARIABLE) else os.environ.get(name, "")
