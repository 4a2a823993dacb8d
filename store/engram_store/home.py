"""Where engram keeps its files."""

import glob
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct

from engram_store.errors import EngramError

OWNER_ONLY = 0o600
_LOCK_POLL_SECONDS = 0.005  # on Windows, or with a timeout; otherwise the system wakes the waiter
_BUSY = "Another engram process is writing. Try again when it has finished."
_DESCRIPTORS = Path("/proc/self/fd")


class BusyError(EngramError):
    """Another process held a lock for longer than the caller would wait."""


class Home(Struct, frozen=True):
    data: Path
    config: Path

    @classmethod
    def at(cls, folder: Path) -> "Home":
        folder = folder.expanduser().absolute()
        return cls(folder, folder / "config.toml")

    @classmethod
    def locate(cls) -> "Home":
        """`ENGRAM_HOME`, else the platform's usual folders."""
        if folder := os.environ.get("ENGRAM_HOME"):
            return cls.at(Path(folder))
        from platformdirs import user_config_path, user_data_path

        return cls(user_data_path("engram", False), user_config_path("engram", False) / "config.toml")

    @property
    def archive(self) -> Path:
        return self.data / "archive.sqlite"

    @property
    def graphs(self) -> Path:
        return self.data / "graph"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def damaged(self) -> Path:
        """Where `repair` keeps the files that it replaced."""
        return self.data / "damaged"

    def create(self) -> None:
        try:
            self.data.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise EngramError(
                f"Cannot create {self.data}: {error.strerror}. Set ENGRAM_HOME to a folder you can write to."
            ) from error

    @contextmanager
    def lock(
        self, name: str, timeout: float = -1, on_wait: Callable[[], None] = lambda: None
    ) -> Iterator[None]:
        """Hold a lock across processes. The system frees it when its holder dies."""
        from locket import LockError, lock_file

        self.create()
        path = self.data / f"{name}.lock"
        path.touch(OWNER_ONLY)
        with ExitStack() as held:
            try:
                try:
                    held.enter_context(lock_file(path, timeout=0))
                except LockError:
                    on_wait()
                    limit = None if timeout < 0 else timeout
                    held.enter_context(lock_file(path, timeout=limit, retry_period=_LOCK_POLL_SECONDS))
            except LockError:
                raise BusyError(_BUSY) from None
            yield


@contextmanager
def replacing(path: Path, mode: int = OWNER_ONLY) -> Iterator[BinaryIO]:
    """Write a file so that readers see the old content or the new, never a part. A link stays a link.

    On Linux the file has no name until it is complete, so a killed writer leaves no partial copy.
    """
    path = path.resolve()
    staging = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    unnamed = _open_unnamed(path.parent, mode)
    try:
        with unnamed or open(staging, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
            if unnamed:
                # Passing src_dir_fd makes Python call linkat, which can follow the link in /proc.
                os.link(f"{_DESCRIPTORS}/{file.fileno()}", staging, src_dir_fd=file.fileno())
        staging.replace(path)
    finally:
        staging.unlink(missing_ok=True)


def remove_staging_files(path: Path) -> None:
    """Delete what killed calls of `replacing(path)` left behind."""
    path = path.resolve()
    for staging in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * 8}.tmp"):
        staging.unlink(missing_ok=True)


def _open_unnamed(folder: Path, mode: int) -> BinaryIO | None:
    """None where the system or the file system has no O_TMPFILE."""
    if sys.platform == "linux" and _DESCRIPTORS.is_dir():
        with suppress(OSError):
            return os.fdopen(os.open(folder, os.O_TMPFILE | os.O_WRONLY, mode), "wb")
    return None


def write_atomically(path: Path, content: bytes, mode: int = OWNER_ONLY) -> None:
    with replacing(path, mode) as file:
        file.write(content)
