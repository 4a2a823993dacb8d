"""Write the table of keys at the end of keys.md from the app's bindings."""

from pathlib import Path

import engram_tui.app  # noqa: F401  (it declares keys too)
from engram_tui.screens.help import key_groups
from engram_tui.ui.keys import key_label

MANUAL = Path(__file__).with_name("keys.md")
_HEADER = "| Where | Keys | Does | Id |"


def key_table() -> str:
    """As Markdown."""
    lines = [_HEADER, "|---|---|---|---|"]
    for group, rows in key_groups().items():
        for row in rows:
            keys = " ".join(f"`{key_label(key)}`" for key in row.keys.split(","))
            lines.append(f"| {group} | {keys} | {row.help} | `{row.id}` |")
    return "\n".join(lines)


if __name__ == "__main__":
    prose = MANUAL.read_text(encoding="utf-8").partition(_HEADER)[0]
    MANUAL.write_text(f"{prose}{key_table()}\n", encoding="utf-8")
