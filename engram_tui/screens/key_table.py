"""Every key of the app, gathered from the bindings for the help and the manual."""

import pkgutil
import sys
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from msgspec import Struct
from textual.binding import Binding
from textual.dom import DOMNode

from engram_tui.ui.keys import key_label

_PACKAGES = ("engram_tui.screens", "engram_tui.widgets")
_FIRST = ("App", "List", "Heatmap", "Cloud", "Sessions", "Search")
_HEADER = "| Where | Keys | Does | Id |"


class KeyRow(Struct, frozen=True):
    id: str
    keys: str
    help: str


def key_groups() -> dict[str, list[KeyRow]]:
    """Imports every view."""
    groups: dict[str, dict[str, KeyRow]] = {name: {} for name in _FIRST}
    for binding in declared_bindings():
        if binding.id and binding.group:
            row = KeyRow(binding.id, binding.key, binding.tooltip)
            groups.setdefault(binding.group.description, {}).setdefault(binding.id, row)
    return {name: list(rows.values()) for name, rows in groups.items()}


def key_table() -> str:
    """As Markdown."""
    lines = [_HEADER, "|---|---|---|---|"]
    for group, rows in key_groups().items():
        for row in rows:
            keys = " ".join(f"`{key_label(key)}`" for key in row.keys.split(","))
            lines.append(f"| {group} | {keys} | {row.help} | `{row.id}` |")
    return "\n".join(lines)


def declared_bindings() -> Iterator[Binding]:
    for name in [*sorted(_modules()), "engram_tui.app"]:
        for each in vars(import_module(name)).values():
            if isinstance(each, type) and issubclass(each, DOMNode) and each.__module__ == name:
                yield from (key for key in vars(each).get("BINDINGS", ()) if isinstance(key, Binding))


def _modules() -> Iterator[str]:
    for package in _PACKAGES:
        yield from (
            each.name for each in pkgutil.walk_packages(import_module(package).__path__, f"{package}.")
        )


if __name__ == "__main__":
    manual = Path(sys.argv[1])
    prose = manual.read_text(encoding="utf-8").partition(_HEADER)[0]
    manual.write_text(f"{prose}{key_table()}\n", encoding="utf-8")
