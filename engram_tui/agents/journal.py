"""The hooks' small logs, of faults and of warnings already given. Neither holds any user text."""

import time
from contextlib import closing, suppress
from pathlib import Path

from engram_store.home import OWNER_ONLY, Home

_FILE_BYTES = 32 << 10


class Journal:
    """Lines that hook processes append to. A full file is rotated, and the one before it is dropped."""

    def __init__(self, home: Home, name: str) -> None:
        self._home = home
        self.path = home.data / name

    def lines(self) -> list[str]:
        lines = []
        for path in (Path(f"{self.path}.1"), self.path):
            with suppress(OSError):
                lines += path.read_text("utf-8", "replace").splitlines()
        return lines

    def append(self, line: str) -> None:
        from logging import makeLogRecord
        from logging.handlers import RotatingFileHandler

        self._home.create()
        with closing(
            RotatingFileHandler(self.path, maxBytes=_FILE_BYTES, backupCount=1, encoding="utf-8")
        ) as log:
            log.emit(makeLogRecord({"msg": line}))
        self.path.chmod(OWNER_ONLY)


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
