"""The box in which a decision is written or reworded."""

from textual.app import ComposeResult
from textual.widgets import Input, Static

from engram_store.decisions.editor import LONGEST_FIELD
from engram_store.model.decisions import Counterfactual, Decision, Draft
from engram_tui.screens.dialogs import Dialog
from engram_tui.widgets.text import MUTED, line

_SEPARATOR = " | "
_FIELDS = {
    "chosen": ("Chosen", "Use SQLite for the job queue"),
    "rejected": ("Rejected", "Redis | RabbitMQ"),
    "reason": ("Because", "one process is enough"),
    "subject": ("Subject", "job queue"),
}


class DecisionForm(Dialog[Draft]):
    DEFAULT_CSS = """
    DecisionForm > .box { width: 90; }
    DecisionForm Input { margin-bottom: 1; }
    DecisionForm #subject { margin-bottom: 0; }
    """

    def __init__(self, title: str, decision: Decision | None = None) -> None:
        super().__init__()
        self._heading, self._decision = title, decision or Decision(chosen="")

    def compose(self) -> ComposeResult:
        widgets: list[Static | Input] = []
        for name, (label, example) in _FIELDS.items():
            value = self._options() if name == "rejected" else getattr(self._decision, name)
            example = "" if self._decision.chosen else example
            field = Input(
                value, example, id=name, compact=True, max_length=LONGEST_FIELD, select_on_focus=False
            )
            widgets += [Static(line(label, MUTED)), field]
        yield self.box(self._heading, "`tab` next  `enter` save  `esc` cancel", *widgets)

    def on_input_submitted(self) -> None:
        values = {field.id: field.value.strip() for field in self.query(Input)}
        if not values["chosen"]:
            self.query_one("#chosen").focus()
            return
        rejected = tuple(
            Counterfactual(each.strip()) for each in values["rejected"].split("|") if each.strip()
        )
        if values["rejected"] == self._options():
            rejected = self._decision.rejected
        self.dismiss(
            Draft(
                chosen=values["chosen"], rejected=rejected, reason=values["reason"], subject=values["subject"]
            )
        )

    def _options(self) -> str:
        return _SEPARATOR.join(each.option for each in self._decision.rejected)
