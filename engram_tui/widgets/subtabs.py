"""The row of a view's own tabs."""

from collections.abc import Mapping

from textual import events
from textual.content import Content
from textual.message import Message
from textual.style import Style
from textual.widget import Widget

from engram_tui.widgets.text import FAINT, MUTED, short_count, spread


class SubTabs(Widget):
    DEFAULT_CSS = "SubTabs { height: 2; text-wrap: nowrap; }"
    ALLOW_SELECT = False

    class Changed(Message):
        pass

    def __init__(self, *names: str) -> None:
        super().__init__()
        self.current = names[0]
        self._counts: Mapping[str, int | None] = dict.fromkeys(names)
        self._aside = Content()

    def show(self, counts: Mapping[str, int | None], aside: Content | None = None) -> None:
        """The tabs by name, each with the number of things in it if that is of interest."""
        self._counts, self._aside = counts, aside or Content()
        self.refresh()

    def choose(self, name: str) -> None:
        if name != self.current:
            self.current = name
            self.refresh()
            self.post_message(self.Changed())

    def step(self, by: int) -> None:
        names = list(self._counts)
        self.choose(names[(names.index(self.current) + by) % len(names)])

    def on_click(self, event: events.Click) -> None:
        if name := event.style.meta.get("subtab"):
            self.choose(name)

    def render(self) -> Content:
        labels = Content(" ")
        rule = Content.styled("─", "$foreground 12%")
        width = self.size.width
        for name, count in self._counts.items():
            label, is_current = self._label(name, count), name == self.current
            labels += label + " "
            rule += Content.styled(
                ("━" if is_current else "─") * label.cell_length,
                "$primary" if is_current else "$foreground 12%",
            ) + Content.styled("─", "$foreground 12%")
        fits = labels.cell_length + self._aside.cell_length + 2 <= width
        rule += Content.styled("─" * max(width - rule.cell_length, 0), "$foreground 12%")
        return spread(labels, self._aside + " " if fits else Content(), width) + "\n" + rule

    def _label(self, name: str, count: int | None) -> Content:
        style = "bold $text-primary" if name == self.current else MUTED
        number = f"{short_count(count)} " if count else ""
        return Content.assemble((f" {name} ", style), (number, FAINT)).stylize(
            Style.from_meta({"subtab": name})
        )
