"""Decisions, as they are found in one document and as they stand once all are linked."""

from itertools import chain
from typing import Literal

from msgspec import Struct

Category = Literal["architecture", "dependency", "convention", "design", "scope", "fix"]
# "assistant" said it in a session; "agent" recorded it on purpose.
Speaker = Literal["person", "assistant", "note", "agent"]
Signal = Literal[
    "question",
    "refusal",
    "plan",
    "commitment",
    "agreement",  # the assistant recommended it and the person said yes
    "explanation",  # the assistant said which way it went
    "omission",  # the assistant said what it left undone, and why
    "commit",
    "record",  # a note that gives its own date
    "note",
    "added",
    "model",
]
Status = Literal["active", "superseded", "dismissed"]
OutcomeKind = Literal["committed", "tests passed", "tests failed", "reverted", "reported"]
Relation = Literal["CAUSED_BY", "SUPERSEDES", "CONTRADICTS"]
Stems = tuple[str, ...]

LONGEST_QUOTE = 400
LONGEST_CHOICE = 160  # of one that the rules find


class Counterfactual(Struct, frozen=True, omit_defaults=True, gc=False):
    """An option that was turned down, and the concern that turned it down."""

    option: str
    concern: str = ""
    is_old_behaviour: bool = False  # `option` is a sentence on what the code did before


class Excerpt(Struct, frozen=True, gc=False):
    """Verbatim words outside a decision's quote that give its reason or one of its options."""

    text: str
    ref: str


class Outcome(Struct, frozen=True, omit_defaults=True, gc=False):
    """What followed. A reported outcome has no `ref`, and says `by` whom instead."""

    kind: OutcomeKind
    text: str
    at: float
    ref: str = ""
    by: Speaker | None = None


class Tie(Struct, frozen=True, gc=False):
    """A link from the decision that holds it to `other`, with the words that show it."""

    relation: Relation
    other: str
    evidence: str


class Finding(Struct, omit_defaults=True, kw_only=True, gc=False):
    """A decision as one place states it. Stored inside authored records: never rename a field."""

    chosen: str
    rejected: tuple[Counterfactual, ...] = ()
    reason: str = ""
    subject: str = ""
    category: Category = "design"
    stated_by: Speaker = "person"
    signal: Signal = "added"
    quote: str = ""
    ref: str = ""
    at: float = 0.0
    excerpts: tuple[Excerpt, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    retired: bool = False  # its own source says that it no longer holds
    questioned: bool = False  # the assistant queried it, and the person has not stood by it since
    id: str = ""
    is_refusal: bool = False  # `chosen` names what is turned down, as "do not use Redis" does
    # Word stems, worked out once so that linking and warning need not read the text again.
    pro: Stems = ()  # of what was chosen
    contra: tuple[Stems, ...] = ()  # of each rejected option
    against: Stems = ()  # of what describes those options
    topic: Stems = ()  # of the subject
    grounds: Stems = ()  # of the reason
    nearby: str = ""  # of the words around it; one string, since there are many and few are ever read


class Decision(Finding, kw_only=True):
    """One that was added with no source has no `document`, and is scoped like a note."""

    document: str = ""
    kind: str = "note"
    project_id: str = ""
    status: Status = "active"
    confirmed: bool = False
    reinforced: tuple[float, ...] = ()  # when it was confirmed, restated or reported as used
    restates: str = ""  # the id of the decision that this says again; the two are shown as one
    ties: tuple[Tie, ...] = ()
    lifted: tuple[int, ...] = ()  # which of `rejected` were taken up after all

    @property
    def is_the_persons(self) -> bool:
        """Whether the person stated or confirmed it. Only then is an agent told of it unasked."""
        return self.confirmed or self.stated_by == "person"

    @property
    def subject_key(self) -> str:
        """The same for all decisions on one subject."""
        return "".join(["subject", *sorted(set(self.topic))]) if self.topic else ""

    @property
    def lookup_keys(self) -> list[str]:
        """What it can be looked up by: its stems, its subject, its id and the ids that it is tied to."""
        stems = chain(self.pro, self.topic, self.against, self.grounds, *self.contra)
        return sorted({*stems, self.subject_key, self.id, *(tie.other for tie in self.ties)} - {""})


class Draft(Struct, omit_defaults=True, kw_only=True):
    """A decision to be added. With a `ref`, its quote, time, document and project are those of the ref."""

    chosen: str
    rejected: tuple[Counterfactual, ...] = ()
    reason: str = ""
    subject: str = ""
    category: Category | None = None  # guessed when not given
    stated_by: Speaker = "person"
    by_model: bool = False
    ref: str = ""
    project_id: str = ""
    caused_by: tuple[str, ...] = ()  # ids of decisions
    supersedes: tuple[str, ...] = ()


class Related(Struct, frozen=True):
    decision: Decision
    evidence: str
    depth: int = 1  # of a cause: 2 for the cause of a cause


class Episode(Struct):
    """A decision among those around it. `causes` is a tree, flattened depth first."""

    decision: Decision
    causes: list[Related] = []
    effects: list[Related] = []
    predecessors: list[Related] = []
    successors: list[Related] = []
    contradictions: list[Related] = []
    restatements: list[Decision] = []


class RejectionWarning(Struct, frozen=True):
    """A warning that a text proposes what `decision` turned down. A `sure` one is fit to show unasked."""

    decision: Decision
    rejected: str
    concern: str  # with this option in particular; empty if that is just the decision's reason
    sure: bool

    @property
    def reason(self) -> str:
        return "; ".join(filter(None, (self.concern, self.decision.reason)))


class RelevantDecisions(Struct, frozen=True):
    episodes: list[Episode]
    warnings: list[RejectionWarning]
    left_out: int = 0  # episodes that the budget had no room for
