"""The keys that tag, rename and forget, in any view that has a session at hand."""

from collections.abc import Callable
from functools import partial

from engram_store.library.marks import Marks
from engram_store.memory import Memory
from engram_store.model.records import Document
from engram_tui.screens.dialogs import Confirm, Prompt
from engram_tui.screens.view import View
from engram_tui.ui.keys import Key, bindings


class ConfirmForgetting(Confirm):
    """Only `y` agrees: `D` in place of `d`, and then enter, must not erase a session."""

    BINDINGS = bindings("Forget", Key("enter", "decline", "Keep it"))


class MarkingView(View):
    BINDINGS = bindings(
        "Session",
        Key("t", "tag", "Edit the tags", footer="tag"),
        Key("e", "rename", "Rename the session", footer="rename"),
        Key("D", "forget", "Forget it for good"),
    )

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "rename":
            return self.document is not None and self.document.kind == "session"
        if action in ("tag", "forget"):
            return self.document is not None
        return super().check_action(action, parameters)

    def action_tag(self) -> None:
        if document := self.document:
            self.load(
                partial(self.memory.marks.tags, document), partial(self._ask_for_tags, document), "tags"
            )

    def action_rename(self) -> None:
        if session := self.document:
            advice = "With no title, the session gets its automatic one again."
            prompt = Prompt("Rename", advice, session.title, may_be_empty=True)
            self.app.push_screen(prompt, partial(self._rename, session))

    def action_forget(self) -> None:
        if document := self.document:
            question = (
                f"Forget the {document.kind} “{document.title}” for good?\n\n"
                "All that was derived from it is erased too. Its file is left alone, and is not read again."
            )
            self.app.push_screen(
                ConfirmForgetting("Forget", question, "forget"), partial(self._forget, document)
            )

    def _ask_for_tags(self, document: Document, tags: tuple[str, ...]) -> None:
        def accept(text: str | None) -> None:
            if text is not None:
                self._change(partial(_set_tags, self.memory.marks, document, text), f"tag {document.id}")

        advice = "With spaces between. Search for one with tag:NAME."
        if self.screen.is_active:
            self.app.push_screen(Prompt("Tags", advice, " ".join(tags), may_be_empty=True), accept)

    def _rename(self, session: Document, title: str | None) -> None:
        if title is not None and title != session.title:
            self._change(partial(_rename, self.memory.marks, session, title), f"rename {session.id}")

    def _forget(self, document: Document, agreed: bool | None) -> None:
        if agreed:
            self.notify("Forgetting…", timeout=2)
            self._change(partial(_forget, self.memory, document), f"forget {document.id}")
            self.leave_forgotten()

    def leave_forgotten(self) -> None:
        """A view that shows only the forgotten document closes itself here."""

    def _change(self, work: Callable[[], str], channel: str) -> None:
        """The shell does the work, which so goes on when this view is left."""
        shell = self.shell

        def done(outcome: str) -> None:
            shell.tell(outcome)
            shell.action_reload()

        shell.load(work, done, channel)


def _set_tags(marks: Marks, document: Document, text: str) -> str:
    """Adding comes first, so that a tag that is refused costs none of the others."""
    names = text.replace(",", " ").split()
    marks.add_tags(document, names)
    wanted = {name.removeprefix("#").casefold() for name in names}
    marks.remove_tags(document, [tag for tag in marks.tags(document) if tag.casefold() not in wanted])
    return f"Tags: {', '.join(marks.tags(document)) or 'none'}."


def _rename(marks: Marks, session: Document, title: str) -> str:
    marks.rename(session, title)
    return "Renamed." if title else "It has its automatic title again."


def _forget(memory: Memory, document: Document) -> str:
    unpinned = ", and removed its pin" if memory.upkeep.forget([document]) else ""
    return "\n".join([f"Forgot the {document.kind}{unpinned}.", *memory.upkeep.wiki_problems()])
