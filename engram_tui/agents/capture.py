"""Read one session at an agent's request. Run as a program, it outlives the hook that started it."""

from __future__ import annotations

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from engram_store.errors import EngramError
from engram_tui.agents.journal import log_fault

if TYPE_CHECKING:
    from engram_store.memory import Memory

_LOCK_SECONDS = 600


class NotASessionError(EngramError):
    pass


def session_file(memory: Memory, name: str) -> Path:
    """Its real path, if this is a transcript in an agent's usual folder or in one that the person named."""
    from engram_store.ingest.discover import is_agent_transcript, lone_transcripts
    from engram_store.ingest.transcripts import is_transcript
    from engram_store.sources.agents import could_be_transcript

    with suppress(OSError, ValueError, RuntimeError):
        path = Path(name).expanduser().resolve()
        is_named = could_be_transcript(path) and any(map(path.is_relative_to, memory.ingest.sources()))
        is_known = is_named or is_agent_transcript(path) or path in lone_transcripts([])
        if is_known and path.is_file() and is_transcript(path):
            return path
    raise NotASessionError(
        "That is not a transcript under a known session folder. The user can add one with `engram ingest`."
    )


def capture_detached(transcripts: list[Path], deadline: float) -> None:
    """Return once the session is searchable or the monotonic clock passes the deadline. The work goes on."""
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__, *transcripts],  # -P: import nothing from the project
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        bufsize=0,
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    if child.stdout:
        listener = threading.Thread(target=child.stdout.read, args=(1,), daemon=True)
        listener.start()
        listener.join(max(deadline - time.monotonic(), 0))


def _capture(transcripts: list[str]) -> None:
    from engram_store.memory import Memory

    with Memory() as memory:
        files = [session_file(memory, name) for name in transcripts]
        memory.ingest.refresh(files, publish=False, timeout=_LOCK_SECONDS)
        with suppress(OSError):  # the hook may have given up listening
            os.write(sys.stdout.fileno(), b"\n")
        memory.ingest.publish()
        memory.ingest.refresh(files, timeout=_LOCK_SECONDS)  # a transcript can lag behind its hook


if __name__ == "__main__":
    try:
        _capture(sys.argv[1:])
    except Exception as error:
        log_fault("session-end", error)
