"""The two small files in which hooks remember something. Neither holds any text of the person's."""

import os
import time
from contextlib import suppress
from pathlib import Path

from engram_store.home import OWNER_ONLY, Home, write_atomically

_MOST_BYTES = 64 << 10


class Journal:
    """Lines that any number of processes append to. When it is full, the older half goes."""

    def __init__(self, home: Home, name: str) -> None:
        self._home = home
        self.path = home.data / name

    def lines(self) -> list[str]:
        try:
            return self.path.read_text("utf-8", "replace").splitlines()
        except OSError:
            return []

    def append(self, line: str) -> None:
        self._home.create()
        with open(self.path, "ab", opener=lambda name, flags: os.open(name, flags, OWNER_ONLY)) as file:
            file.write(f"{line}\n".encode())
            is_full = file.tell() > _MOST_BYTES
        if is_full:
            lines = self.lines()
            write_atomically(self.path, "".join(f"{each}\n" for each in lines[len(lines) // 2 :]).encode())


def fault_log(home: Home) -> Journal:
    return Journal(home, "hook-faults.log")


def log_fault(event: str, error: BaseException) -> None:
    """The fault's type and where it arose, but not its message, which could quote anything."""
    with suppress(Exception):
        now = time.strftime("%Y-%m-%dT%H:%M:%S%z")
        fault_log(Home.locate()).append(f"{now} {event}: {type(error).__name__}{_place(error)}")


def _place(error: BaseException) -> str:
    trace = error.__traceback__
    while trace and trace.tb_next:
        trace = trace.tb_next
    return f" at {Path(trace.tb_frame.f_code.co_filename).name}:{trace.tb_lineno}" if trace else ""
