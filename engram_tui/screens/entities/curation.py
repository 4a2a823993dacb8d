"""The keys that teach, merge and hide, in any view that has an entity at hand."""

from collections.abc import Callable
from functools import partial

from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings


class CuratingView(View):
    BINDINGS = bindings(
        "Entities",
        Key("a", "teach", "Teach a term", footer="teach"),
        Key("m", "merge", "Merge the entity into another", footer="merge"),
        Key("x", "hide", "Hide the entity", footer="hide"),
        Key("u", "undo", "Undo the last teaching, merge or hiding", footer="undo"),
    )

    last_corrected = ""

    @property
    def entity_name(self) -> str:
        """Of the entity at hand, if there is one."""
        return ""

    @property
    def undoable(self) -> str:
        return self.last_corrected

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("merge", "hide"):
            return bool(self.entity_name)
        return action != "undo" or bool(self.undoable)

    def action_teach(self) -> None:
        def teach(name: str | None) -> None:
            if name:
                self._correct(name, partial(self.memory.terms.teach, name), f"Taught {name}.")

        self.app.push_screen(
            Prompt("Teach a term", "It is then found in any case, in all that is stored."), teach
        )

    def action_merge(self) -> None:
        name = self.entity_name

        def merge(target: str | None) -> None:
            if target:
                alias = partial(self.memory.terms.alias, name, target)
                self._correct(name, alias, f"{name} now counts as {target}.")

        self.app.push_screen(Prompt("Merge", f"Count {name} as"), merge)

    def action_hide(self) -> None:
        name = self.entity_name
        self._correct(name, partial(self.memory.terms.hide, name), f"{name} is hidden.")

    def action_undo(self) -> None:
        name = self.undoable
        self._correct("", partial(self.memory.terms.undo, name), f"{name} is as it was.")

    def _correct(self, name: str, change: Callable[[], object], outcome: str) -> None:
        """The shell does the work, which so goes on when this view is left."""

        def done(_: object) -> None:
            self.last_corrected = name
            self.shell.tell(outcome)
            self.shell.action_reload()
            self.shell.refresh_bindings()

        self.notify("Updating the graph…", timeout=2)
        self.shell.load(change, done, outcome)
