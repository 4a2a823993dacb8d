"""A look into the document under a list's cursor, at the passage that matched."""

from collections.abc import Sequence

from textual.content import Content
from textual.widgets import Static

from engram_tui.widgets.documents import Entry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import plain


class Preview(Pane):
    def __init__(self, id: str | None = None) -> None:
        self._text = Static()
        super().__init__(self._text, title="Preview", id=id)

    def follow(self, entry: Entry | None, words: Sequence[str] = ()) -> None:
        if entry is None:
            self.load(Content, self._text.update)
        else:
            self.load(lambda: plain(entry.document.summary), self._text.update)
