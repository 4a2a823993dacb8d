"""Compare two decisions by their stems: does one restate, reverse or follow from the other?"""

from engram_store.decisions.stems import IDENTIFIER, specificity, stems
from engram_store.model.decisions import Decision, Finding
from engram_store.model.refs import Ref

_ALIKE = 0.75


class DecisionTerms:
    """A decision's stems as sets.

    `topic` has those of its subject, `pro` of what it chose, `about` both, and `words` its rejected
    options' too. `choice`, and `against` for each rejected option, keep only what sets them apart.
    """

    __slots__ = ("about", "against", "choice", "decision", "is_bare", "pro", "topic", "words")

    def __init__(self, decision: Decision) -> None:
        self.decision = decision
        self.topic = topic = frozenset(decision.topic)
        self.pro = pro = frozenset(decision.pro)
        self.about = pro | topic
        self.words = self.about.union(*decision.contra)
        refuses = decision.is_refusal
        self.choice = frozenset() if refuses else pro - topic or pro
        shared = topic if refuses else self.about
        self.against = [frozenset(option) - shared for option in decision.contra]
        self.is_bare = not topic and len(pro) <= 2  # "Use Postgres" has no subject to share


def restates(new: DecisionTerms, old: DecisionTerms) -> bool:
    later, earlier = new.decision, old.decision
    if later.status != earlier.status or bool(new.choice) != bool(old.choice):
        return False
    if (later.stated_by == "agent") != (earlier.stated_by == "agent"):
        return False  # what an agent recorded must never pass for the person's words
    shared = len(new.pro & old.pro)
    if later.signal == "model" and earlier.signal != "model" and shared and quotes_overlap(later, earlier):
        return True
    if not shared or shared < _ALIKE * max(len(new.pro), len(old.pro)):
        return False
    if new.topic and old.topic and not (new.topic <= old.topic or old.topic <= new.topic):
        return False
    differ = (new.pro - old.pro) and (old.pro - new.pro)  # one word can be the whole point
    return not differ and not taken_up(new, old) and not taken_up(old, new)


def conflict(new: DecisionTerms, old: DecisionTerms) -> str:
    """Why the two cannot both hold, or nothing."""
    if new.about.isdisjoint(old.about) and not (new.is_bare or old.is_bare):
        return ""
    if options := taken_up(new, old):
        return f"takes up “{old.decision.rejected[options[0]].option}”"
    if options := taken_up(old, new):
        return f"turns down “{new.decision.rejected[options[0]].option}”"
    return f"decides “{new.decision.subject}” anew" if is_same_subject(new, old) else ""


def taken_up(chooser: DecisionTerms, rejecter: DecisionTerms) -> list[int]:
    """Which of one decision's rejected options the other chooses."""
    choice = chooser.choice
    if choice.isdisjoint(rejecter.words) or (rejecter.choice and rejecter.choice <= chooser.pro):
        return []
    if chooser.topic and rejecter.topic and chooser.topic.isdisjoint(rejecter.about):
        return []
    return [
        index
        for index, option in enumerate(rejecter.against)
        if (common := option & choice)
        and specificity(common)
        >= max(_ALIKE * specificity(option), 0.4 * specificity(choice - rejecter.about), 0.6)
        and _names_code(chooser.decision, rejecter.decision.rejected[index].option, common)
    ]


def _names_code(chooser: Decision, option: str, common: frozenset[str]) -> bool:
    """An identifier in the option must be named whole: "redact URLs" does not choose url.Redacted()."""
    names = [each.lower() for each in IDENTIFIER.findall(option) if common.issubset(stems(each))]
    return not names or any(each in chooser.chosen.lower() for each in names)


def is_same_subject(new: DecisionTerms, old: DecisionTerms) -> bool:
    """Whether both answer one question. "Backoff for the queue" and "SQLite for the queue" do not."""
    if (
        not new.topic
        or new.topic != old.topic
        or specificity(new.topic) < 0.6
        or new.decision.at == old.decision.at
    ):
        return False
    if not new.choice or not old.choice or new.choice <= old.choice or old.choice <= new.choice:
        return False
    asked = {new.decision.signal, old.decision.signal} <= {"question", "added", "model", "record"}
    return asked or _names_something(new) == _names_something(old)


def cause(new: DecisionTerms, old: DecisionTerms) -> str:
    """The words that show that the later decision follows from the earlier, or nothing."""
    later, choice = new.decision, old.choice
    given = choice.intersection(later.grounds)
    if (
        given
        and specificity(given) >= max(min(0.75 * specificity(choice), 3), 1)
        and later.signal != "commit"
    ):
        return f"because {later.reason}"
    if later.document and later.document == old.decision.document and later.at > old.decision.at:
        built_on = choice & new.about
        if built_on and specificity(built_on) >= max(min(0.5 * specificity(choice), 1.6), 1):
            return f"builds on “{old.decision.chosen}”"
    return ""


def _names_something(terms: DecisionTerms) -> bool:
    words = terms.decision.chosen.split()
    return len(terms.choice) == 1 or any(word[0].isupper() for word in words[1:])


def quotes_overlap(one: Finding, other: Finding) -> bool:
    first, second = Ref.parse(one.ref), Ref.parse(other.ref)
    if not first or not second or first.anchor != second.anchor or first.document != second.document:
        return False
    return first.start < second.end and second.start < first.end
