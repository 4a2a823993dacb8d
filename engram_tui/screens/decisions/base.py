"""What both views share: the tree, and the keys that correct the decision in it."""

from collections.abc import Callable
from functools import partial

from textual import on

from engram_store.decision_records import Decision, Draft, Episode
from engram_store.records import Document, Scope
from engram_store.refs import Ref
from engram_tui.decision_shapes import decision_line, project_name
from engram_tui.keys import Key, bindings
from engram_tui.navigation import OpenDecision, OpenDocument
from engram_tui.screens.decisions.form import DecisionForm
from engram_tui.screens.decisions.tree import EpisodeTree
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.view import View
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows


class EpisodeView(View):
    BINDINGS = bindings(
        "Decisions",
        Key("v", "confirm", "Vouch for the decision", footer="confirm"),
        Key("e", "edit", "Put it in your own words", footer="edit"),
        Key("d,delete", "dismiss", "Dismiss it, or bring it back", footer="dismiss"),
        Key("u", "report", "Say what came of it"),
        Key("y", "copy", "Copy it"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._episode = EpisodeTree()
        self._episode_pane = Pane(self._episode, title="Decision", id="episode")

    @property
    def decision(self) -> Decision | None:
        return self._episode.episode.decision if self._episode.episode else None

    @property
    def document(self) -> Document | None:
        return self.memory.library.get(self.decision.document) if self.decision else None

    def load_episode(self, decision_id: str) -> None:
        def work() -> tuple[Episode, str]:
            decision = self.memory.decisions.get(decision_id, Scope())
            return self.memory.decisions.episode(decision, Scope()), self._place(decision)

        self._episode_pane.load(work, lambda loaded: self._show_episode(*loaded))

    def _place(self, decision: Decision) -> str:
        note = self.memory.library.get(decision.document) if decision.kind == "note" else None
        return project_name(decision, self.memory.library) or (note.title if note else "")

    def _show_episode(self, episode: Episode, place: str) -> None:
        self._episode.show_episode(episode, place)
        self._episode_pane.retitle("Decision", episode.decision.id)

    @on(Rows.Selected)
    def _open(self, event: Rows.Selected) -> None:
        node = event.item.node if event.rows is self._episode else None
        if node and node.decision:
            self.post_message(OpenDecision(node.decision))
        elif self.decision:
            self._open_words((node and node.ref) or self.decision.ref)

    def _open_words(self, ref: str) -> None:
        parsed = Ref.parse(ref)
        if document := parsed and self.memory.library.get(parsed.document):
            self.post_message(OpenDocument(document, ref))
        else:
            self.tell("This decision was added directly, so there is no source to open.")

    def action_confirm(self) -> None:
        if decision := self.decision:
            self.write(partial(self.memory.decisions.editor.confirm, decision))

    def action_dismiss(self) -> None:
        if decision := self.decision:
            editor = self.memory.decisions.editor
            self.write(
                partial(editor.restore if decision.status == "dismissed" else editor.dismiss, decision)
            )

    def action_edit(self) -> None:
        if decision := self.decision:
            self.app.push_screen(DecisionForm("Edit the decision", decision), partial(self._edit, decision))

    def _edit(self, decision: Decision, draft: Draft | None) -> None:
        if draft:
            words = (draft.chosen, draft.reason, draft.subject, [each.option for each in draft.rejected])
            self.write(partial(self.memory.decisions.editor.edit, decision, *words))

    def action_report(self) -> None:
        if decision := self.decision:
            report = partial(self.memory.decisions.editor.report, decision, by="person")
            prompt = Prompt("What came of it?", decision.chosen)
            self.app.push_screen(prompt, lambda text: self.write(partial(report, text)) if text else None)

    def action_copy(self) -> None:
        if decision := self.decision:
            self.app.copy_to_clipboard(decision_line(decision))
            self.tell("Copied.")

    def write(self, work: Callable[[], object]) -> None:
        self.load(work, lambda _: self.shell.action_reload(), channel=f"write {id(work)}")
