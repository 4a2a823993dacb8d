"""Keep the memory live while the app is open, from another process so that no keystroke waits."""

import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import msgspec

from engram_store.home import Home
from engram_store.ingest.report import OnProgress, Progress


@contextmanager
def follow(
    home: Home,
    on_progress: OnProgress,
    on_state: Callable[[str], None],
    on_fault: Callable[[str], None],
) -> Iterator[None]:
    """The callbacks come from another thread. A state is "watching" or "standby"."""
    environment = os.environ | ({"ENGRAM_HOME": str(home.data)} if home != Home.locate() else {})
    # -P keeps modules in the working directory from being imported in place of engram's own.
    command = [sys.executable, "-P", "-m", "engram_tui", "watch", "--json", "--attached"]
    watcher = subprocess.Popen(
        command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    )

    def listen() -> None:
        for line in watcher.stdout or ():
            message = msgspec.json.decode(line)
            match message["event"]:
                case "progress":
                    on_progress(msgspec.convert(message, Progress))
                case "state":
                    on_state(message["state"])
                case "fault":
                    on_fault(message["message"])
        if not leaving.is_set():
            on_fault("The watcher has stopped. `engram watch` says why.")

    leaving = threading.Event()
    threading.Thread(target=listen, daemon=True).start()
    try:
        yield
    finally:
        leaving.set()
        watcher.kill()
        watcher.wait()
        if watcher.stdin:
            watcher.stdin.close()
