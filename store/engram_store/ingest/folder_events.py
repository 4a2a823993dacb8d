"""File system events for the watcher, from the folders that send them."""

import re
import threading
from collections.abc import Generator
from contextlib import suppress
from pathlib import Path

from watchfiles import Change, watch

_TICK_MS = 700
_LONGEST_BATCH_MS = 300
_MOUNTS = Path("/proc/self/mounts")
# Changes that another system makes to these raise no event: Windows drives under WSL, shares, VM folders.
_SILENT_FILE_SYSTEMS = re.compile(r"9p|drvfs|nfs4?|cifs|smb3|vboxsf|virtiofs|fuse\..+")

Changes = set[tuple[Change, str]]


class FolderEvents:
    """watchfiles' own polling is never used: it goes by whole seconds, enters ignored folders and stops
    at a link loop. Where events are not to be had, the watcher scans instead."""

    def __init__(self, folders: list[Path], stop: threading.Event) -> None:
        mounts = _MOUNTS.read_text(errors="surrogateescape") if _MOUNTS.exists() else ""
        self._folders = [folder for folder in folders if sends_events(folder, mounts)]
        self._stop = stop
        self.are_complete = self._folders == folders

    def batches(self) -> Generator[Changes, None, None]:
        """At least one each tick, empty if nothing has changed, until `stop` is set."""
        if self._folders:
            with suppress(OSError, RuntimeError):  # such as the system's limit on watches
                # No filter here: watchfiles yields nothing at all while every change is filtered out.
                yield from watch(
                    *self._folders,
                    watch_filter=None,
                    debounce=_LONGEST_BATCH_MS,
                    stop_event=self._stop,
                    rust_timeout=_TICK_MS,
                    yield_on_timeout=True,
                    force_polling=False,
                    ignore_permission_denied=True,
                )
            self.are_complete = False
        while not self._stop.is_set():
            yield set()
            self._stop.wait(_TICK_MS / 1000)


def sends_events(folder: Path, mounts: str) -> bool:
    """`mounts` is Linux's mount table, in which a space is written as \\040."""
    file_systems = {}
    for line in mounts.splitlines():
        _, mount_point, file_system, *_ = line.split(" ")
        file_systems[Path(re.sub(r"\\(\d{3})", lambda code: chr(int(code[1], 8)), mount_point))] = file_system
    real = folder.resolve()
    nearest = next((each for each in (real, *real.parents) if each in file_systems), None)
    return nearest is None or not _SILENT_FILE_SYSTEMS.fullmatch(file_systems[nearest])
