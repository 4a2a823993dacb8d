"""The graph is published as files that never change, and a manifest that names the current ones."""

import shutil
from contextlib import suppress
from pathlib import Path

import msgspec

from engram_store.archive.postings import ROLES
from engram_store.graph.schema import LAYOUT

MANIFEST = "current.json"
SCRATCH = "building"
FULL_LAYOUT = f"{LAYOUT} {' '.join(ROLES)}"  # the layers' outlines name each role by its position


class File(msgspec.Struct, frozen=True):
    name: str
    size: int
    modified: int


class Layer(msgspec.Struct, frozen=True):
    """Some documents as a Kuzu graph of their own, with what readers would else compute from it each time."""

    graph: File
    contents: File  # see `adjacency.Contents`
    arrays: File
    totals: File  # without the replaced documents
    replaced: tuple[int, ...] = ()  # documents that are gone, or that a newer layer holds


class Links(msgspec.Struct, frozen=True):
    """The decisions and the edges between documents, which belong to no one layer."""

    graph: File | None = None  # None if there are none
    pairs: File | None = None  # the linked documents, for the walk
    inputs: str = ""  # changes whenever the rows may have
    checksum: str = ""  # changes when they have


class Generation(msgspec.Struct, frozen=True):
    number: int
    layout: str
    epoch: str
    state: str  # of the archive
    layers: tuple[Layer, ...]  # oldest first
    links: Links
    lexicon: File

    @property
    def files(self) -> list[File]:
        of_layers = [file for x in self.layers for file in (x.graph, x.contents, x.arrays, x.totals)]
        return [*of_layers, self.lexicon, *filter(None, (self.links.graph, self.links.pairs))]


def current_generation(folder: Path) -> Generation | None:
    """None if there is none, or one of its files is not as it was published."""
    try:
        generation = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Generation)
        intact = all(file == described(folder / file.name) for file in generation.files)
    except (OSError, msgspec.DecodeError):
        return None
    return generation if intact and generation.layout == FULL_LAYOUT else None


def described(path: Path) -> File:
    status = path.stat()
    return File(path.name, status.st_size, status.st_mtime_ns)


def remove_all_but(folder: Path, generation: Generation) -> None:
    """A reader keeps the files that it has open. On Windows that blocks removal, until a later publish."""
    shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    kept = {MANIFEST, *(file.name for file in generation.files)}
    for path in folder.iterdir():
        if path.name not in kept:
            with suppress(OSError):
                path.unlink()
