"""The folders that were compiled on this machine. They are no part of the archive, nor of an export."""

from pathlib import Path
from typing import Literal

from msgspec import DecodeError, Struct
from msgspec.json import decode, encode

from engram_store.home import Home, write_atomically
from engram_store.model.records import Project

WikiFormat = Literal["obsidian", "okf"]


class WikiFolder(Struct, frozen=True):
    path: str
    format: WikiFormat = "obsidian"
    project_id: str = ""
    index: str = "index.md"
    project_root: str = ""


def wiki_folders(home: Home) -> list[WikiFolder]:
    """The one last compiled comes first."""
    try:
        return decode(_registry_file(home).read_bytes(), type=list[WikiFolder])
    except (FileNotFoundError, DecodeError):
        return []


def register_wiki(home: Home, folder: WikiFolder) -> None:
    others = [each for each in wiki_folders(home) if each.path != folder.path]
    write_atomically(_registry_file(home), encode([folder, *others]))


def unregister_wiki(home: Home, path: str) -> None:
    write_atomically(_registry_file(home), encode([each for each in wiki_folders(home) if each.path != path]))


def wiki_index(home: Home, project: Project) -> Path | None:
    """The index of this project's own wiki, else of one that covers all projects."""
    folders = [
        each
        for each in wiki_folders(home)
        if each.project_id in ("", project.id) or each.project_root in project.roots
    ]
    indexes = (Path(each.path, each.index) for each in sorted(folders, key=lambda each: not each.project_id))
    return next((index for index in indexes if index.is_file()), None)


def _registry_file(home: Home) -> Path:
    return home.data / "wikis.json"
