"""Reopen a session in its agent, or restore it from the archive into that agent or another."""

import os
import re
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.home import OWNER_ONLY
from engram_store.library.documents import Library
from engram_store.model.labels import day
from engram_store.model.records import Document
from engram_store.queries.retelling import retell
from engram_store.sources.agent import DEMO_VARIABLE, Agent
from engram_store.sources.agents import AGENTS, agent_named
from engram_store.sources.restoring import TITLE_PREFIX, History, RestoredFile, preface
from engram_store.text.plain import one_line

_SAFE_ID = re.compile(r"\w[\w.-]*")  # any other could pass for an option
_PREFACE = (
    "engram restored the conversation below from its archive. It took place in {agent}, and ended on {day}. "
    "Lines in square brackets sum up tool calls that were made then: do not imitate them, but call your "
    "tools. Files may have changed since, and secrets have been removed. {shortening}"
    "`engram show {id}` prints all of it."
)


class CannotResumeError(EngramError):
    """The agent cannot reopen the session. Another agent, or a hand-over summary, is still possible."""


class Resumption(Struct, frozen=True):
    command: list[str]
    folder: Path
    environment: dict[str, str]
    offer: str = ""  # a question to confirm first, when a transcript is written or the folder is another
    remark: str = ""  # always shown
    restored: RestoredFile | None = None

    @contextmanager
    def prepared(self) -> Iterator[list[str]]:
        """Write the restored transcript, if there is one, and give the command to run within this context."""
        restored = self.restored
        if restored is None or restored.path:
            if restored and restored.path:
                _write_new(restored.path, restored.content)
            yield self.command
            return
        with TemporaryDirectory(prefix="engram-") as folder:
            file = Path(folder, "restored.json" if restored.importer else "restored.jsonl")
            _write_new(file, restored.content)
            if restored.importer:
                self._import([self.command[0], *restored.importer[1:], str(file)])
            yield self.command if restored.importer else [*self.command, str(file)]

    def _import(self, command: list[str]) -> None:
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.environment | {"PWD": str(self.folder)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
        )
        if done.returncode:
            cause = one_line((done.stderr or done.stdout).decode(errors="replace"), 200)
            raise EngramError(f"{Path(command[0]).name} could not import the session: {cause}")


def restoring_agents() -> list[Agent]:
    """Those that can take any agent's session."""
    return [agent for agent in AGENTS if agent.restores]


def restoring_agent(name: str) -> Agent:
    if not agent_named(name).restores:
        names = ", ".join(agent.name for agent in restoring_agents())
        raise EngramError(f"A session cannot be brought into {name!r}. Choose one of {names}.")
    return agent_named(name)


def resumption(library: Library, session: Document, into: str = "") -> Resumption:
    """`into` names the agent, if it need not be the session's own."""
    if session.kind != "session":
        raise EngramError(
            f"{session.title!r} is a {session.kind}. `engram sessions` lists what can be resumed."
        )
    own = agent_named(session.agent)
    agent = restoring_agent(into) if into and into != own.name else own
    obstacle = _obstacle(own, session) if agent is own else ""
    if obstacle and not agent.restores:
        raise CannotResumeError(obstacle)
    folder = _folder(library, session, or_here=bool(into))
    account = _other_account(agent, session) if agent is own else None
    environment = agent.environment(account) if account else dict(os.environ)
    remark = f"Using the {agent.label} account in {account}." if account else ""
    moved = f"{session.cwd} is gone." if session.cwd and not Path(session.cwd).is_dir() else ""
    if agent is own and not obstacle:
        offer = "" if folder == Path(session.cwd) else f"{moved} Resume in {folder}?".strip()
        return Resumption(_installed(agent.resume(session) or []), folder, environment, offer, remark)
    history, shortening = _history(library, session, folder)
    restored = agent.restore(history, account or agent.home())
    question = f"Restore it from the archive as a new {agent.label} session in {folder}?"
    offer = _sentences(obstacle, moved, question)
    remark = _sentences(remark, shortening)
    return Resumption(_installed(restored.command), folder, environment, offer, remark, restored)


def _obstacle(agent: Agent, session: Document) -> str:
    """Why the agent cannot reopen its own transcript. The file comes first: a laptop's host name changes."""
    if agent.resume(session) is None or not _SAFE_ID.fullmatch(session.id):
        return f"This {agent.label} conversation cannot be reopened from a terminal."
    if not agent.has_transcript(session):
        if session.host not in ("", socket.gethostname()):
            return f"This session ran on {session.host}, and its transcript is not here."
        return f"{agent.label} has deleted this session's transcript."
    if agent.home_variable and not (_is_in_folders(agent, session) or _other_account(agent, session)):
        return f"This session's transcript is not in a folder of {agent.label}."
    return ""


def _is_in_folders(agent: Agent, session: Document) -> bool:
    return any(Path(session.path).is_relative_to(folder.resolve()) for folder in agent.folders())


def _other_account(agent: Agent, session: Document) -> Path | None:
    """The agent's folder that held the transcript, if that is not the one in use."""
    home = None if _is_in_folders(agent, session) else agent.home_of(Path(session.path))
    return home if home and home.is_dir() else None


def _folder(library: Library, session: Document, or_here: bool) -> Path:
    roots = [root for each in library.projects() if each.id == session.project_id for root in each.roots]
    for folder in map(Path, (session.cwd, session.checkout, session.root, *roots)):
        if folder.is_absolute() and folder.is_dir():
            return folder
    if or_here:
        return Path.cwd()
    raise CannotResumeError(f"The session's folder {session.cwd} is gone, and so is its project's.")


def _history(library: Library, session: Document, folder: Path) -> tuple[History, str]:
    messages, shortening = retell(library, session)
    if not messages:
        raise CannotResumeError("The archive holds no message of this session.")
    agent, ended = agent_named(session.agent).label, day(session.ended)
    note = _PREFACE.format(agent=agent, day=ended, shortening=shortening and f"{shortening} ", id=session.id)
    title = TITLE_PREFIX + session.title.removeprefix(TITLE_PREFIX)
    return History(title, preface(session.id, note), messages, folder, time.time()), shortening


def _installed(command: list[str]) -> list[str]:
    if os.environ.get(DEMO_VARIABLE):
        raise CannotResumeError("The demo starts no agent.")
    program = shutil.which(command[0])
    if program is None:
        raise CannotResumeError(f"{command[0]} is not installed, or not on your PATH.")
    return [str(Path(program).absolute()), *command[1:]]


def _sentences(*sentences: str) -> str:
    return " ".join(filter(None, sentences))


def _write_new(path: Path, content: bytes) -> None:
    """Fails rather than replace a file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(OWNER_ONLY, exist_ok=False)
        path.write_bytes(content)
    except OSError as error:
        raise EngramError(f"Cannot write {path}: {error.strerror}.") from error
