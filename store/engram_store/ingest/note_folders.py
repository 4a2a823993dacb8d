"""Folders of notes that could be offered for reading. They are found by name: no note is opened."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct
from msgspec.json import decode

from engram_store.ingest.walk import walk
from engram_store.model.exclusions import Exclusions
from engram_store.model.paths import is_catch_all, typed_path
from engram_store.sources.notes.files import is_note

_DOCS_FOLDERS = ("docs", "doc", "notes", "adr")


class NoteFolder(Struct, frozen=True):
    path: Path
    origin: str  # "Obsidian", or the name of the project that holds it
    notes: int


class _Vault(Struct):
    path: str = ""


class _VaultList(Struct):
    vaults: dict[str, _Vault] = {}


def unread_note_folders(
    projects: Iterable[tuple[str, str]], read: list[Path], exclusions: Exclusions
) -> list[NoteFolder]:
    """Obsidian's vaults, then the docs of these projects, each given by its name and root."""
    origins = {typed_path(vault): "Obsidian" for vault in _vaults()}
    for name, root in projects:
        if Path(root).is_absolute() and not (is_catch_all(root) or exclusions.covers_project(root, name)):
            origins |= {typed_path(Path(root, each)): name for each in _DOCS_FOLDERS}
    folders = (
        NoteFolder(path, origin, sum(1 for _ in walk(path, is_note, lambda *_: None)))
        for path, origin in origins.items()
        if os.access(path, os.R_OK)
        and path.is_dir()
        and not (exclusions.covers_path(path) or any(map(path.is_relative_to, read)))
    )
    return [folder for folder in folders if folder.notes]


def _vaults() -> Iterator[str]:
    home = Path.home()
    settings_folders = (
        Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"),
        Path(os.environ.get("APPDATA") or home / "AppData/Roaming"),
        home / "Library/Application Support",
        home / ".var/app/md.obsidian.Obsidian/config",
        home / "snap/obsidian/current/.config",
    )
    for folder in settings_folders:
        with suppress(OSError, DecodeError, UnicodeError):
            listed = decode((folder / "obsidian/obsidian.json").read_bytes(), type=_VaultList)
            yield from (each.path for each in listed.vaults.values() if Path(each.path).is_absolute())
