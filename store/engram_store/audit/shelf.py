"""Starts a shelf: a project's memory in plain Markdown, in the shape that the audit checks."""

from pathlib import Path

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.model.audit_settings import AuditSettings

_FIRST_THEME = "project.md"

_INDEX = """\
# Project memory

Read this index first, then only the files that bear on the task.

## Files

- [Project]({theme}): what the project is for, and the limits it works within.

## Where a new fact goes

1. Search these files for it first. If it is there, correct it in place.
2. Put it in the one file whose theme it belongs to. Other files link to it and never repeat it.
3. If no theme fits, start a file named after the new theme and list it above, on one line.
4. Write the reason with the fact. When a fact stops being true, replace it.
5. End each file with a {related} section: links to its neighbours, each saying why.

## When to split a file

- Split a file when it passes {max_lines} lines, or when its line above needs two themes to describe it.
- Move a whole section, list the new file above, and link the two files to each other.
- Keep this index to {max_index_lines} lines, with no facts in it.

`engram audit` on this folder finds repeated facts, broken links and files that have outgrown these rules.
"""

_THEME = """\
# Project

## Purpose

<!-- What is this project for, and who uses it? -->

## Constraints

<!-- What must always hold, and why? -->

## {related}

- [Index]({index}): lists every theme, and says where a new fact goes.
"""


class Shelf(Struct, frozen=True):
    index: Path
    created: list[Path]


def start_shelf(folder: Path, settings: AuditSettings) -> Shelf:
    """Overwrites nothing. A folder that has an index is a shelf already, and is left as it is."""
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if index := _existing_index(folder, settings):
            return Shelf(index, [])
        pages = {folder / name: text for name, text in _first_pages(settings).items()}
        return Shelf(next(iter(pages)), [path for path, text in pages.items() if _create(path, text)])
    except OSError as error:
        raise EngramError(
            f"Cannot start a shelf in {folder}: {error.strerror}. Name a folder that you can write to."
        ) from error


def _existing_index(folder: Path, settings: AuditSettings) -> Path | None:
    present = {path.name.lower(): path for path in folder.iterdir() if path.is_file()}
    return next((present[name] for name in map(str.lower, settings.index_names) if name in present), None)


def _first_pages(settings: AuditSettings) -> dict[str, str]:
    """By file name, the index first."""
    index = next(iter(settings.index_names), "index.md")
    values = {
        "index": index,
        "theme": _FIRST_THEME,
        "related": next(iter(settings.related_headings), "Related"),
        "max_lines": settings.max_lines,
        "max_index_lines": settings.max_index_lines,
    }
    return {index: _INDEX.format_map(values), _FIRST_THEME: _THEME.format_map(values)}


def _create(path: Path, text: str) -> bool:
    try:
        with path.open("x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except FileExistsError:
        return False
    return True
