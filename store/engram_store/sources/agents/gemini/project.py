"""The folder that a Gemini CLI session ran in, which no field of its file names."""

import re
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from engram_store.sources.decoding import LenientDecoder

_WORKSPACE = re.compile(r"Workspace Directories:\**\s+- (.+)|currently working in the directory: (.+)")
_MAX_PATH = 1024


class _Registry(Struct):
    projects: dict[str, str] = {}  # the name of each project's folder under tmp/, by its path


_REGISTRY = LenientDecoder(_Registry)


def registered_root(transcript: Path, project_hash: str) -> str:
    """From the marker beside the chats, else from Gemini's list of projects."""
    folder = next((up.parent for up in transcript.parents if up.name == "chats"), None)
    if folder is None:
        return ""
    with suppress(OSError):
        return (folder / ".project_root").read_text(encoding="utf-8", errors="replace").strip()
    with suppress(OSError):
        registry = _REGISTRY.read((folder.parent.parent / "projects.json").read_bytes()) or _Registry()
        for path, name in registry.projects.items():
            if name == folder.name or _hash(path) == project_hash:
                return path
    return ""


def announced_root(context: str) -> str:
    """From the context that opens a session."""
    found = _WORKSPACE.search(context)
    return (found[1] or found[2]).strip() if found else ""


def hashed_root(path: str, project_hash: str) -> str:
    """The folder above a path whose hash is the project's."""
    ends = (separator.start() for separator in re.finditer(r"[/\\]|$", path[:_MAX_PATH]))
    return next((path[:end] for end in ends if _hash(path[:end]) == project_hash), "")


def _hash(path: str) -> str:
    return sha256(path.encode()).hexdigest()
