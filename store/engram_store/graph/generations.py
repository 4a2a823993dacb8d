"""The graph is published as numbered files that never change, and a manifest that names the current one."""

import errno
import os
import shutil
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from engram_store.archive import Archive
from engram_store.errors import EngramError
from engram_store.graph.engine import Engine
from engram_store.graph.schema import LAYOUT
from engram_store.home import OWNER_ONLY, write_atomically

_MANIFEST = "current.json"
_SCRATCH = "building"
_MOST_EXTENSIONS = 40  # deleted rows stay in the file, so it is built afresh now and then
_SPARE_DISK = 32 << 20


class Generation(msgspec.Struct, frozen=True):
    number: int
    layout: int
    epoch: str
    state: str  # of the archive
    size: int
    modified: int
    extensions: int
    redirects: dict[str, str]
    cross_checksum: str  # of the nodes and edges that depend on several documents

    @property
    def file_name(self) -> str:
        return f"{self.number:06}.kuzu"


def current_generation(folder: Path) -> Generation | None:
    """None if there is none, or its file is not as it was published."""
    try:
        generation = msgspec.json.decode((folder / _MANIFEST).read_bytes(), type=Generation)
        status = (folder / generation.file_name).stat()
    except (OSError, msgspec.DecodeError):
        return None
    intact = (status.st_size, status.st_mtime_ns) == (generation.size, generation.modified)
    return generation if intact and generation.layout == LAYOUT else None


def publish(archive: Archive, base: Generation | None) -> Generation:
    """Build the next generation, on a copy of `base` where that pays. The caller holds the graph's lock."""
    folder = archive.home.graphs
    scratch = folder / _SCRATCH
    # A scratch folder means that the last build was killed, perhaps by a fault in `base`: start afresh.
    if base and (scratch.exists() or base.epoch != archive.epoch or base.extensions >= _MOST_EXTENSIONS):
        base = None
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with archive.snapshot():
            generation = _build(archive, scratch, base)
        write_atomically(folder / _MANIFEST, msgspec.json.encode(generation))
    except (OSError, RuntimeError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space" in str(error)
        cure = "free some space and ingest again" if is_full else "the next ingest tries again"
        cause = getattr(error, "strerror", None) or error
        raise EngramError(
            f"Cannot build the graph in {folder}: {cause}. The archive is whole; {cure}."
        ) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    remove_all_but(folder, generation)
    return generation


def _build(archive: Archive, scratch: Path, base: Generation | None) -> Generation:
    from engram_store.graph.build import Build

    build, file = Build(archive, scratch), scratch / "next"
    expected_size = archive.home.archive.stat().st_size // 3
    # Kuzu ends the whole process when a write fails.
    if shutil.disk_usage(scratch.parent).free < expected_size + _SPARE_DISK:
        raise OSError(errno.ENOSPC, "the disk is nearly full")
    extensions = 0
    if base:
        with suppress(RuntimeError):
            _empty(scratch)
            shutil.copyfile(scratch.with_name(base.file_name), file)
            with closing(Engine(file, expected_size, read_only=False)) as engine:
                build.extend(engine, base.redirects, base.cross_checksum)
            extensions = base.extensions + 1
    if not extensions:
        _empty(scratch)
        with closing(Engine(file, expected_size, read_only=False)) as engine:
            build.create(engine)
    status = _seal(file)
    number = 1 + max(
        (int(each.stem) for each in scratch.parent.glob("[0-9]*.kuzu") if each.stem.isdigit()), default=0
    )
    generation = Generation(
        *(number, LAYOUT, archive.epoch, archive.state, status.st_size, status.st_mtime_ns),
        *(extensions, build.redirects, build.cross_checksum),
    )
    file.replace(scratch.with_name(generation.file_name))
    return generation


def _empty(scratch: Path) -> None:
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(mode=0o700)


def _seal(file: Path) -> os.stat_result:
    file.chmod(OWNER_ONLY)
    with file.open("rb+") as written:
        os.fsync(written.fileno())
    return file.stat()


def remove_all_but(folder: Path, generation: Generation) -> None:
    """A reader keeps the file that it has open. On Windows that blocks removal, until a later publish."""
    shutil.rmtree(folder / _SCRATCH, ignore_errors=True)
    for path in folder.iterdir():
        if path.name not in (_MANIFEST, generation.file_name):
            with suppress(OSError):
                path.unlink()
