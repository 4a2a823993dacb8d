"""Whole JSON files: transcripts that are rewritten each time, and the small files beside transcripts."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

from engram_store.errors import UnreadableError
from engram_store.sources.actions import text_at
from engram_store.sources.agent import ReadCursor
from engram_store.sources.common import uri_path
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.feed import MAX_OBJECT_BYTES, open_feed
from engram_store.sources.streams import open_stream

T = TypeVar("T")


def read_objects(path: Path, cursor: ReadCursor, decoder: LenientDecoder[T]) -> Iterator[T]:
    """Each outermost object of a transcript. What cannot be decoded is reported."""
    with open_feed(path, cursor) as feed:
        yield from feed.objects(decoder)


def sidecar_bytes(path: Path) -> bytes:
    """Empty if the file is missing or cannot be read: its transcript is worth reading without it."""
    try:
        with open_stream(path) as stream:
            return stream.read(MAX_OBJECT_BYTES)
    except (OSError, UnreadableError):
        return b""


def sidecar_object(path: Path) -> dict[str, Any]:
    return json_object(sidecar_bytes(path))


def workspace_folder(storage: Path) -> str:
    """The folder of the editor's workspace whose `workspaceStorage/HASH` folder this is."""
    workspace = sidecar_object(storage / "workspace.json")
    if several_roots := text_at(workspace, "workspace"):  # the URI of a .code-workspace file
        return uri_path(several_roots).rpartition("/")[0] if several_roots.endswith(".code-workspace") else ""
    return uri_path(text_at(workspace, "folder"))
