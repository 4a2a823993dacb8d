"""What both views share: the tree, and the keys that correct the decision in it."""

from collections.abc import Callable
from functools import partial

from textual import on
from textual.containers import Vertical

from engram_store.decisions.describe import decision_line, project_name
from engram_store.memory import Memory
from engram_store.model.decisions import Decision, Draft, Episode
from engram_store.model.records import Document
from engram_store.model.refs import Ref
from engram_store.queries.questions.decisions import ShowDecision
from engram_tui.screens.decisions.form import DecisionForm
from engram_tui.screens.decisions.tree import EpisodeTree
from engram_tui.screens.dialogs import Prompt
from engram_tui.screens.view import View
from engram_tui.ui.clipboard import copy
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenDecision, OpenDocument
from engram_tui.widgets.documents import ListEntry
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.preview import Preview
from engram_tui.widgets.rows import Rows


def _read(memory: Memory, decision_id: str) -> tuple[Episode, str, Document | None]:
    """With the name of its project or its note, and the document that it was found in."""
    episode = ShowDecision(decision_id).run(memory.browse()).episode
    decision = episode.decision
    source = memory.library.get(decision.document)
    place = project_name(decision, memory.library) or (
        source.title if source and source.kind == "note" else ""
    )
    return episode, place, source


class EpisodeView(View):
    DEFAULT_CSS = """
    EpisodeView {
        & #episode { height: 3fr; }
        & Preview { height: 2fr; }
        &.-sourceless Preview, &.-short Preview, &.-narrow Preview { display: none; }
    }
    """
    ROW_ACTIONS = ("confirm", "edit", "dismiss", "report", "copy", "order")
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
        self._context_pane = Preview("Where it was said")
        self._details = Vertical(self._episode_pane, self._context_pane, id="details")
        self._source: Document | None = None

    @property
    def decision(self) -> Decision | None:
        return self._episode.episode.decision if self._episode.episode else None

    @property
    def document(self) -> Document | None:
        source, decision = self._source, self.decision
        return source if source and decision and source.id == decision.document else None

    def load_episode(self, decision_id: str) -> None:
        self._episode_pane.load(partial(_read, self.memory, decision_id), self._show_episode)

    def _show_episode(self, loaded: tuple[Episode, str, Document | None]) -> None:
        episode, place, self._source = loaded
        self._episode.show_episode(episode, place)
        self._episode_pane.retitle("Decision", episode.decision.id)
        self.set_class(self._source is None, "-sourceless")
        self._context_pane.follow(ListEntry(self._source, ref=episode.decision.ref) if self._source else None)
        self.refresh_bindings()

    @on(Rows.Selected)
    def _open(self, event: Rows.Selected) -> None:
        node = event.item.node if event.rows is self._episode else None
        if node and node.decision:
            self.post_message(OpenDecision(node.decision))
        elif self.decision:
            self._open_words((node and node.ref) or self.decision.ref)

    def _open_words(self, ref: str) -> None:
        def show(document: Document | None) -> None:
            if document:
                self.post_message(OpenDocument(document, ref))
            else:
                self.tell("This decision was added directly, so there is no source to open.")

        parsed = Ref.parse(ref)
        self.load(partial(self.memory.library.get, parsed.document if parsed else ""), show, "words")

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
            copy(self.app, decision_line(decision))
            self.tell("Copied.")

    def write(self, work: Callable[[], object]) -> None:
        self.load(work, lambda _: self.shell.action_reload(), channel=f"write {id(work)}")
