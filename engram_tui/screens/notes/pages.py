"""A note's text and its history as blocks."""

import difflib
import re
from functools import partial
from itertools import islice

from textual.content import Content

from engram_store.model.records import Document, NoteVersion
from engram_store.sources.notes.front_matter import read_front_matter
from engram_tui.screens.reader.actions import change_size
from engram_tui.widgets.pager.blocks import Block, pieces
from engram_tui.widgets.pager.code import code_lines, diff_lines
from engram_tui.widgets.pager.markdown import prose
from engram_tui.widgets.text import MUTED, line, long_moment

_HEADING = re.compile(r"\s*#{1,6} ")
_HUNK = re.compile(r"@@ -\S+ \+(\d+).*")


def text_blocks(note: Document, version: NoteVersion) -> list[Block]:
    """A block a paragraph. Front matter is shown as the code that it is."""
    key, text = version.anchor, version.text
    body = read_front_matter(text).end
    blocks = prose(key, text[body:], piece=0, typed=note.path.lower().endswith((".txt", ".pdf")), reflow=True)
    for block in blocks:
        block.start += body
        block.landmark = bool(_HEADING.match(block.text))
    front = Block(key, text[:body].rstrip(), partial(code_lines, language="yaml"))
    return [block for block in (front, *blocks) if block.text.strip()]


def history_blocks(versions: list[NoteVersion]) -> list[Block]:
    """The latest first, and unfolded."""
    texts = ["", *(version.text for version in versions)]
    blocks = list(map(_change, texts, versions))[::-1]
    blocks[0].folded = False
    return blocks


def _change(before: str, version: NoteVersion) -> Block:
    rows = list(
        islice(
            difflib.unified_diff(before.splitlines(), version.text.splitlines(), lineterm="", n=2), 2, None
        )
    )
    added, removed = (sum(row[0] == sign for row in rows) for sign in "+-")
    diff = "\n".join(_HUNK.sub(r"line \1", row) if row[0] == "@" else row for row in rows)
    key = version.anchor
    heading = partial(_heading, version, change_size(added, removed))
    first, *rest = (
        Block(key, diff[a:b].removesuffix("\n"), diff_lines, start=a) for a, b, _ in pieces(diff, len(diff))
    )
    return Block(key, first.text, diff_lines, heading, True, rest, whole=diff, spaced=True, landmark=True)


def _heading(version: NoteVersion, size: Content, width: int) -> Content:
    when = line(long_moment(version.at), MUTED)
    return Content("  ").join((line(f"Version {version.number}", "bold $text-primary"), when, size))
