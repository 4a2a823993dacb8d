"""The line of tabs at the top and the line of keys at the bottom."""

from textual.binding import Binding
from textual.content import Content
from textual.reactive import reactive
from textual.style import Style
from textual.widget import Widget

from engram_tui.ui.navigation import TABS
from engram_tui.widgets.text import FAINT, KEY, MUTED, line, spread

_LAST = ("help", "app.quit")
# These keep their place in a narrow footer, since nothing else on screen hints at them.
_ESSENTIAL = ("open", "search", "resume", "back", "next_view", "details", "why")


def _clickable(content: Content, action: str) -> Content:
    return content.stylize(Style.from_meta({"@click": action}))


class Bar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Bar { height: 1; padding: 0 1; background: $surface; text-wrap: nowrap; }"

    def on_mount(self) -> None:
        self.auto_links = False


class TabBar(Bar):
    tab = reactive("")
    project = reactive("")  # empty for all
    status = reactive(Content(""))

    def render(self) -> Content:
        width = self.size.width
        tabs = Content("").join(self._tab(number, name) for number, name in enumerate(TABS, 1))
        project = _clickable(line(self.project or "all projects", "$text-secondary"), "screen.switch_project")
        brand = Content.styled("engram ", "bold $text-primary")
        layouts = [
            (brand + " " + tabs, project + "  " + self.status),
            (brand + tabs, project + " " + self.status[:1]),
        ]
        if not self.project:  # one project's name matters more than the app's
            layouts += [(brand + tabs, self.status), (brand + tabs, self.status[:1])]
        for left, right in layouts:
            if left.cell_length + right.rstrip().cell_length < width:
                return spread(left, right.rstrip(), width)
        room = width - tabs.cell_length - 3
        place = project.truncate(room, ellipsis=True) + " " if self.project and room > 3 else Content()
        return spread(tabs, (place + self.status[:1]).rstrip(), width)

    def _tab(self, number: int, name: str) -> Content:
        gap = " " if self.size.width >= 100 else ""
        if name == self.tab:
            label = Content.styled(f" {number} {name.title()} ", "bold reverse $primary")
        else:
            label = Content.assemble((f" {number} ", FAINT), (f"{name.title()} ", MUTED))
        return _clickable(label, f"screen.tab('{name}')") + gap


class KeyBar(Bar):
    """The keys nearest to the focus come first, and those that do not fit are left to the help."""

    _shown: reactive[tuple[Binding, ...]] = reactive(())

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, lambda _: self.update())
        self.update()

    def update(self) -> None:
        shown: dict[str, Binding] = {}
        for _, binding, enabled, _ in self.screen.active_bindings.values():
            if binding.show and enabled and binding.id:
                shown.setdefault(binding.id, binding)
        self._shown = tuple(shown.values())

    def render(self) -> Content:
        keys = {each: self._key(each) for each in self._shown}
        right = Content("  ").join(key for each, key in keys.items() if each.action in _LAST)
        room, fitting = self.size.width - right.cell_length - 1, set()
        for each in sorted(keys, key=lambda each: each.action not in _ESSENTIAL):
            if each.action not in _LAST and keys[each].cell_length + 2 <= room:
                room -= keys[each].cell_length + 2
                fitting.add(each)
        return spread(
            Content("  ").join(key for each, key in keys.items() if each in fitting), right, self.size.width
        )

    def _key(self, binding: Binding) -> Content:
        label = Content.assemble((self.app.get_key_display(binding), KEY), " ", (binding.description, MUTED))
        return _clickable(label, f"app.simulate_key({binding.key!r})")
