"""Which session a Claude Code file belongs to, and which thread each of its records is on."""

import re
from pathlib import Path

from engram_store.model.records import Session
from engram_store.sources.actions import remember
from engram_store.sources.agents.claude.schema import ClaudeRecord, text_of
from engram_store.sources.common import UUID, digest, safe_id
from engram_store.sources.feed import Feed
from engram_store.sources.restoring import RESTORED_ID, restored_from
from engram_store.sources.streams import CHUNK_BYTES, open_stream

_SESSION_ID = re.compile(rb'"sessionId"\s*:\s*"([\w.-]+)"')
_PULL_REQUEST = re.compile(r"(?P<repository>https://[\w.-]+/[\w.-]+/(?P<name>[\w.-]+))/pull/\d")
_PUNCTUATION = re.compile(r"[\W_]")


class ClaudeIdentity:
    def __init__(self, feed: Feed) -> None:
        self._path = feed.path
        self._state = feed.cursor.state
        self._known: dict[str, str] = feed.cursor.state.setdefault("session", {})
        self._name = feed.path.name.partition(".")[0]
        self.subagent = safe_id(self._name.removeprefix("agent-")) if self._name.startswith("agent-") else ""
        self.id = self._known.get("id", "")

    def session(self) -> Session:
        return Session(agent="claude", transcript="" if self.subagent else str(self._path), **self._known)

    def learn(self, record: ClaudeRecord) -> bool:
        """Take the first value seen of each fact, and say whether this record had a new one."""
        known = self._known
        before = len(known)
        if not self.id:
            self.id = known["id"] = self._session_id(record)
        if "cwd" not in known and record.cwd:
            known["cwd"] = record.cwd
        if "branch" not in known and record.git_branch and record.git_branch != "HEAD":
            known["branch"] = record.git_branch
        if (
            record.pr_url
            and "remote" not in known
            and (remote := _remote(record.pr_url, known.get("cwd", "")))
        ):
            known["remote"] = remote
        if (worktree := record.worktree_session) and "worktree" not in known:
            known.update(worktree=worktree.worktree_path, worktree_of=worktree.original_cwd)
        origin = record.forked_from.session_id if record.forked_from else record.session_id
        if origin == self.id and record.is_meta and record.message and record.uuid.startswith(RESTORED_ID):
            origin = restored_from(text_of(record.message.content))
        if origin != self.id and origin and not self.subagent:
            known.setdefault("forked_from", safe_id(origin))
        return len(known) > before

    def inline_thread(self, record: ClaudeRecord) -> str:
        """Version 1 wrote subagents into the main file, interleaved and nameless: follow their chains."""
        if record.agent_id:
            return safe_id(record.agent_id)
        tips: dict[str, str] = self._state.setdefault("tips", {})
        if record.parent_uuid or not record.message:
            thread = tips.pop(record.parent_uuid or "", None) or next(reversed(tips.values()), "subagent")
        else:
            thread = thread_briefed(text_of(record.message.content))
        remember(tips, record.uuid, thread)
        return thread

    def ran_inline(self, thread: str) -> bool:
        return thread in self._state.get("tips", {}).values()

    def has_transcript(self, subagent: str) -> bool:
        """Whether the subagent has its own file, which makes the parent's copy of its answer redundant."""
        folder, name = self._path.parent, f"agent-{subagent}.jsonl"
        return (folder / self._name / "subagents" / name).is_file() or (folder / name).is_file()

    def _session_id(self, record: ClaudeRecord) -> str:
        """The file's name if it is a UUID, since a file may open with another session's records."""
        if not self.subagent and UUID.fullmatch(self._name):
            return self._name
        return safe_id(
            record.session_id or _first_session_id(self._path) or self._name or digest(str(self._path))
        )


def thread_briefed(brief: str) -> str:
    """An id for an unnamed subagent: a hash of its brief, which the call that started it also holds."""
    return digest(brief.strip())[:8]


def _remote(pull_request: str, cwd: str) -> str:
    """The repository of a pull request, if the session ran in a folder that is named after it."""
    link = _PULL_REQUEST.match(pull_request)
    folders = {_PUNCTUATION.sub("", folder) for folder in re.split(r"[/\\]", cwd.lower())} - {""}
    return link["repository"] if link and _PUNCTUATION.sub("", link["name"].lower()) in folders else ""


def _first_session_id(path: Path) -> str:
    with open_stream(path) as stream:
        found = _SESSION_ID.search(stream.read(CHUNK_BYTES))
    return found[1].decode() if found else ""
