"""What Codex keeps about a thread outside its rollout."""

from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

from engram_store.errors import UnreadableError
from engram_store.sources.agent import ReadCursor
from engram_store.sources.agents.codex.schema import LINE, RolloutItem
from engram_store.sources.common import UUID, moment
from engram_store.sources.feed import open_feed

_DAY = 86_400


def created(uuid: str | None) -> float:
    """The time that a version 7 UUID starts with; 0 for any other id."""
    return int(uuid[:8] + uuid[9:13], 16) / 1000 if uuid and UUID.fullmatch(uuid) and uuid[14] == "7" else 0.0


def find_rollout(near: Path, thread: str) -> Path | None:
    """Another thread's file. It is filed under the local date of its start, in an unknown time zone."""
    if not UUID.fullmatch(thread):
        return None
    folders = [near.parent]
    if (home := _home(near)) and 0 < (start := created(thread)) < 1 << 33:
        days = (datetime.fromtimestamp(start + shift, UTC) for shift in (0, -_DAY, _DAY))
        folders += [*(home / "sessions" / f"{day:%Y/%m/%d}" for day in days), home / "archived_sessions"]
    return next((path for folder in folders for path in folder.glob(f"rollout-*{thread}.jsonl*")), None)


def header_of(rollout: Path) -> RolloutItem | None:
    with suppress(OSError, UnreadableError), open_feed(rollout, ReadCursor()) as feed:
        return next((line.payload for line in feed.records(LINE)), None)
    return None


def thread_name(rollout: Path, thread: str) -> tuple[str, float]:
    """Its latest name, if any, and when that was given."""
    if home := _home(rollout):
        index = home / "session_index.jsonl"
        with suppress(OSError, UnreadableError):
            status = index.stat()
            return _names(index, (status.st_mtime_ns, status.st_size)).get(thread, ("", 0.0))
    return "", 0.0


@lru_cache(maxsize=1)
def _names(index: Path, _version: tuple[int, int]) -> dict[str, tuple[str, float]]:
    with open_feed(index, ReadCursor()) as feed:
        lines = feed.records(LINE)
        return {line.id or "": (line.thread_name or "", moment(line.updated_at)) for line in lines}


def _home(rollout: Path) -> Path | None:
    return next((up.parent for up in rollout.parents if up.name in ("sessions", "archived_sessions")), None)
