"""What the command palette offers: the keys that work here, the projects and the themes."""

from collections.abc import Iterator
from functools import partial
from typing import cast

from textual.command import DiscoveryHit, Hit, Hits, Provider
from textual.content import Content
from textual.types import IgnoreReturnCallbackType

from engram_store.model.records import Project
from engram_tui.screens.view import ViewHost
from engram_tui.ui.keys import key_label
from engram_tui.widgets.text import KEY, MATCH, line, spread

_MOVEMENT = ("List", "Heatmap", "Cloud", "Search")
_WIDTH = 60

Command = tuple[str, str, IgnoreReturnCallbackType]  # name, key, what it does


class Commands(Provider):
    async def startup(self) -> None:
        app, shell = self.app, cast(ViewHost, self.app.screen_stack[0])
        worker = app.run_worker(shell.memory.library.projects, thread=True, exit_on_error=False)
        self._commands = [*self._keys(), ("Change the theme", "", app.action_change_theme)]
        projects: list[Project] = await worker.wait()
        self._commands += [
            (f"Show the project {line(each.name).plain}", "", partial(shell.choose_project, each))
            for each in projects
        ]

    async def discover(self) -> Hits:
        for name, key, run in self._commands:
            yield DiscoveryHit(_with_key(Content(name), key), run, name)

    async def search(self, query: str) -> Hits:
        fuzzy = self.matcher(query).fuzzy_search
        for name, key, run in self._commands:
            score, offsets = fuzzy.match(query, name)
            label = Content(name)
            for offset in offsets:
                label = label.stylize(MATCH, offset, offset + 1)
            if score:
                yield Hit(score, _with_key(label, key), run, name)

    def _keys(self) -> Iterator[Command]:
        seen = {"app_command_palette"}
        for node, binding, enabled, _ in self.screen.active_bindings.values():
            group = binding.group.description if binding.group else None
            if enabled and binding.id and binding.id not in seen and group not in (None, *_MOVEMENT):
                seen.add(binding.id)
                yield (
                    binding.tooltip,
                    key_label(binding.key),
                    partial(self.app.run_action, binding.action, node),
                )


def _with_key(label: Content, key: str) -> Content:
    return spread(label, line(key, KEY), _WIDTH)
