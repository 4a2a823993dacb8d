"""Which session a rollout belongs to, and which of its lines are only a fork's replay."""

import re
from typing import Any

from engram_store.model.records import Session
from engram_store.sources.actions import text_at
from engram_store.sources.agents.codex import home
from engram_store.sources.agents.codex.schema import GitInfo, RolloutItem, RolloutLine, texts
from engram_store.sources.agents.codex.writer import ORIGINATOR
from engram_store.sources.common import UUID, digest, moment, safe_id
from engram_store.sources.feed import Feed
from engram_store.sources.restoring import restored_from

_HOUSEKEEPERS = ("guardian", "guardian_review", "memory_consolidation", "compact")
_MAX_DEPTH = 8
_REPLAY_SECONDS = 1.0
_CREDENTIALS = re.compile(r"(?<=://)[^/]*@|[?#].*")


class CodexIdentity:
    def __init__(self, feed: Feed) -> None:
        self._path = feed.path
        self._state = feed.cursor.state
        self._known: dict[str, str] = feed.cursor.state.setdefault("session", {})

    @property
    def known(self) -> bool:
        return bool(self._known)

    @property
    def rollout(self) -> str:
        """The file's own id."""
        return str(self._state["rollout"])

    @property
    def thread(self) -> str:
        return "" if self.rollout == self._known["id"] else self.rollout

    def session(self) -> Session:
        return Session(agent="codex", transcript="" if self.thread else str(self._path), **self._known)

    def introduce(self, header: RolloutItem) -> None:
        """Only the first header counts: a fork repeats its parent's after its own."""
        named = UUID.search(self._path.name)
        rollout = safe_id(header.id or (named[0] if named else digest(self._path.name)))
        parent, git = self._root(header), header.git or GitInfo()
        self._known.update(
            id=parent or rollout,
            cwd=header.cwd,
            branch=git.branch or "",
            remote=_CREDENTIALS.sub("", git.repository_url or ""),
            forked_from="" if parent else safe_id(header.forked_from_id or ""),
        )
        self._state.update(rollout=rollout, first_own=header.subagent_history_start_ordinal or 0)
        self._state["housekeeping"] = _is_housekeeping(header)
        if header.forked_from_id:
            self._state["replay"] = "possible"
        elif header.originator == ORIGINATOR:
            self._state["restored"] = header.timestamp

    def learn_origin(self, item: RolloutItem) -> bool:
        """Whether this is the preface of a restored session, which names the one that it goes on from."""
        if "restored" not in self._state or self._known["forked_from"]:
            return False
        self._known["forked_from"] = restored_from("".join(texts(item.content)))
        return bool(self._known["forked_from"])

    def learn_cwd(self, cwd: str) -> bool:
        news = bool(cwd) and not self._known["cwd"]
        if news:
            self._known["cwd"] = cwd
        return news

    def is_replayed(self, line: RolloutLine, item: RolloutItem) -> bool:
        """Whether a line repeats the parent of a fork: its turn id is older than the fork's own.

        Where turns have no such ids, the replay is the burst of lines that follows the parent's header.
        """
        state = self._state
        if line.timestamp == state.get("restored"):
            return True
        if line.ordinal is not None and state["first_own"]:
            return bool(line.ordinal < state["first_own"])
        if line.type == "session_meta" and item.id != self.rollout and state.get("replay") != "over":
            state.update(replay="burst", burst=moment(line.timestamp))
        if state.get("replay", "over") == "over":
            return False
        if (turn := home.created(item.turn_id)) and (start := home.created(self.rollout)):
            state["replay"] = "old turn" if turn < start else "over"
        elif (
            state["replay"] == "burst" and not 0 <= moment(line.timestamp) - state["burst"] <= _REPLAY_SECONDS
        ):
            state["replay"] = "over"
        return state["replay"] in ("burst", "old turn")

    def _root(self, header: RolloutItem) -> str:
        """The session that a subagent works for, through any subagents between them."""
        root = ""
        for _ in range(_MAX_DEPTH):
            if not (parent := _parent(header)):
                break
            root = safe_id(parent)
            rollout = home.find_rollout(self._path, root) if _spawn(header).get("depth") != 1 else None
            header = (home.header_of(rollout) if rollout else None) or RolloutItem()
        return root


def _is_housekeeping(header: RolloutItem) -> bool:
    """Whether Codex ran this thread for itself, as it does to review an approval."""
    source = header.source if isinstance(header.source, dict) else {}
    role = source.get("subagent")
    role = role.get("other") if isinstance(role, dict) else role
    return "internal" in source or role in _HOUSEKEEPERS or header.thread_source in _HOUSEKEEPERS


def _parent(header: RolloutItem) -> str:
    """The parent thread's id. `codex review` is recorded as a subagent, but counts as its own session."""
    if not isinstance(header.source, dict) or "subagent" not in header.source:
        return ""
    if header.source["subagent"] == "review" and header.originator == "codex_exec":
        return ""
    root = header.session_id if header.session_id != header.id else None
    return root or text_at(_spawn(header), "parent_thread_id") or header.parent_thread_id or ""


def _spawn(header: RolloutItem) -> dict[str, Any]:
    found = header.source
    for name in ("subagent", "thread_spawn"):
        found = found.get(name) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else {}
