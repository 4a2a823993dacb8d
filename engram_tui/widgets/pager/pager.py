"""The pager: moving, folding, and showing a passage or a match."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events
from textual.content import Content
from textual.message import Message

from engram_store.text.plain import Span
from engram_tui.ui.clipboard import copy
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.pager.blocks import Block, first_change, walk
from engram_tui.widgets.pager.code import tinted
from engram_tui.widgets.pager.finding import Finder, Spot, drawn_at, literally, paragraph_of
from engram_tui.widgets.pager.scroller import Scroller
from engram_tui.widgets.pager.sheet import Position, Sheet
from engram_tui.widgets.text import marked

_CITED = "on $accent 9%"
_CURRENT_MATCH = "bold not underline $background on $accent"


class Pager(Scroller, can_focus=True):
    BINDINGS = bindings(
        "Pager",
        Key("down,j", "down", "Move down"),
        Key("up,k", "up", "Move up"),
        Key("pagedown,space,ctrl+d", "page_down", "Move down a page"),
        Key("pageup,b,ctrl+u", "page_up", "Move up a page"),
        Key("home,g", "first", "Go to the start"),
        Key("end,G", "last", "Go to the end"),
        Key("J", "next_stop", "Jump to the next prompt or heading", footer="jump"),
        Key("K", "previous_stop", "Jump to the previous prompt or heading"),
        Key("enter", "fold", "On a row with ▸ or ▾, unfold or fold it", footer="fold"),
        Key(
            "enter",
            "open",
            "On a prompt, edit or commit in another view, go to it in the transcript",
            footer="open",
        ),
        Key("z", "fold_all", "Unfold or fold everything"),
        Key("y", "copy", "Copy the message or paragraph", footer="copy"),
    )

    class Moved(Message):
        def can_replace(self, message: Message) -> bool:
            return isinstance(message, Pager.Moved)

    @dataclass
    class Selected(Message):
        """Enter, on a block that does not fold."""

        block: Block

    def __init__(self) -> None:
        super().__init__()
        self.finder: Finder = literally("")
        self.opens_blocks = False  # whether enter posts `Selected`
        self.spot: Spot | None = None  # the last one gone to
        self._block_kind: object = None
        self._cited: dict[Block, Spot] = {}
        self._match: tuple[Block, int, Span | None] | None = None
        self._waiting: Callable[[], None] | None = None  # for the widget to have a size

    def show(self, blocks: Sequence[Block], keep_place: bool = False) -> None:
        """A kept place finds its blocks again by their keys, and what was unfolded stays so."""
        old, top, cursor = self.sheet, self.top, self.block
        if keep_place:
            folded = {block.key: block.folded for block, _ in walk(old.blocks) if block.folded is not None}
            for block, _ in walk(blocks):
                block.folded = block.folded if block.folded is None else folded.get(block.key, block.folded)
        self.sheet = Sheet(blocks, self.text_width)
        self._waiting = None
        self.redraw()
        self.refresh_bindings()
        if not (keep_place and cursor and blocks):
            self.window, self.cursor = [], 0
            self.call_later(self._start_at_top)
            return
        places = {(block.key, block.start): index for index, block in enumerate(self.sheet.shown)}
        first, last = old.shown[top.block], len(self.sheet.shown) - 1
        top = Position(places.get((first.key, first.start), min(top.block, last)), top.line)
        self.show_from(top, places.get((cursor.key, cursor.start)))

    def cite(self, spots: Sequence[Spot]) -> None:
        self._cited = {spot.block: spot for spot in spots}
        self.redraw()

    def highlight(self, finder: Finder) -> None:
        self.finder, self._match = finder, None
        self.redraw()

    def go_to(self, spot: Spot, is_match: bool = True) -> None:
        """Unfold down to it, and bring it into the upper part of the screen unless it is in view."""
        self.spot = spot
        if not self.size.height:
            self._waiting = partial(self.go_to, spot, is_match)
            return
        self._set_folded([*spot.above, spot.block], False)
        index = self.sheet.shown.index(spot.block)
        if index < self.size.height:
            self._start_at_top()
        line, span = drawn_at(spot, self.sheet.lines(index), self.finder if is_match else literally(""))
        self._match, place = (spot.block, line, span), Position(index, line)
        self.redraw()
        in_view = place in self.window[: -2 if is_match else len(self.window) // 2]
        self.show_from(self.top if in_view else self.sheet.moved(place, -self.size.height // 4), index)

    def on_resize(self) -> None:
        if self.size.height:
            self._fit()
            waiting, self._waiting = self._waiting, None
            if waiting:
                waiting()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self.window):
            place = self.window[offset.y]
            self.show_from(self.top, place.block)
            if (
                self.sheet.lines(place.block)[place.line].source < 0
                and self.block
                and self.block.folded is not None
            ):
                self.action_fold()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        block = self.block
        if action == "fold":
            return block is not None and block.folded is not None
        if action == "open":
            return (
                self.opens_blocks
                and block is not None
                and block.folded is None
                and bool(block.key and block.text)
            )
        if action == "fold_all":
            return any(block.folded is not None for block in self.sheet.blocks)
        return True

    def moved(self) -> None:
        """The footer follows, if the keys that apply to the block under the cursor have changed."""
        block = self.block
        kind = block and (block.folded is None, bool(first_change([block])), bool(block.text))
        if self._block_kind != kind:
            self._block_kind = kind
            self.refresh_bindings()
        self.post_message(self.Moved())

    def content_at(self, place: Position) -> Content:
        block = self.sheet.shown[place.block]
        lines = self.sheet.lines(place.block)
        content, source = lines[place.line]
        if (spot := self._cited.get(block)) and max(paragraph_of(lines, spot.start), 0) <= source < spot.end:
            content = tinted(content, self.sheet.width, _CITED)
        content = marked(content, self.finder(content.plain))
        if self._match and self._match[:2] == (block, place.line) and self._match[2]:
            return content.stylize(_CURRENT_MATCH, *self._match[2])
        return content

    def action_down(self) -> None:
        self.step(1)

    def action_up(self) -> None:
        self.step(-1)

    def action_page_down(self) -> None:
        self.scroll_by(max(self.size.height - 2, 1))

    def action_page_up(self) -> None:
        self.scroll_by(-max(self.size.height - 2, 1))

    def action_first(self) -> None:
        self.show_from(Position(0, 0), 0)

    def action_next_stop(self) -> None:
        self._jump(range(self.cursor + 1, len(self.sheet.shown)))

    def action_previous_stop(self) -> None:
        self._jump(range(self.cursor - 1, -1, -1))

    def action_fold(self) -> None:
        if block := self.block:
            self._set_folded([block], not block.folded)
            self._reveal_cursor()

    def action_open(self) -> None:
        if block := self.block:
            self.post_message(self.Selected(block))

    def action_fold_all(self) -> None:
        blocks = [block for block, _ in walk(self.sheet.blocks)]
        self._set_folded(blocks, not any(block.folded for block in blocks))

    def action_copy(self) -> None:
        if block := self.block:
            text = block.whole or "\n\n".join(each.text for each, _ in walk([block]) if each.text)
            copy(self.app, text.strip("\n"))
            self.notify(f"Copied {len(text.strip()):,} characters.")

    def _start_at_top(self) -> None:
        """Unless it has been opened further down, so that the top need not be drawn."""
        if not self.window:
            self.action_first()

    def _fit(self) -> None:
        if self.sheet.width != self.text_width:
            self.sheet.width, self._match = self.text_width, None
            self.sheet.arrange()
        self.redraw()
        top = self.top
        lines = len(self.sheet.lines(top.block)) if self.window else 1
        self.show_from(Position(top.block, min(top.line, lines - 1)))

    def _jump(self, indices: range) -> None:
        if (index := next((each for each in indices if self.sheet.shown[each].landmark), None)) is not None:
            self.show_from(Position(index, 0), index)

    def _reveal_cursor(self) -> None:
        """As much of the block and its children as fits, from its start."""
        start, last = Position(self.cursor, 0), self.sheet.last_within(self.cursor)
        end = Position(last, len(self.sheet.lines(last)) - 1)
        self.show_from(min(start, max(self.top, self.sheet.moved(end, 2 - self.size.height))))

    def _set_folded(self, blocks: Sequence[Block], folded: bool) -> None:
        """The cursor keeps its row on the screen; if it is folded away, it goes to what holds it."""
        changing = [block for block in blocks if block.folded not in (None, folded)]
        if not changing:
            return
        row, place = next(
            (each for each in enumerate(self.window) if each[1].block == self.cursor), (0, self.top)
        )
        earlier = self.sheet.shown[self.cursor :: -1]
        for block in changing:
            block.folded = folded
        self.sheet.arrange()
        indices = {block: index for index, block in enumerate(self.sheet.shown)}
        cursor = next(indices[block] for block in earlier if block in indices)
        line = min(place.line, len(self.sheet.lines(cursor)) - 1)
        self.redraw()
        self.show_from(self.sheet.moved(Position(cursor, line), -row), cursor)
