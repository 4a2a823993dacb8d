"""Whether the assistant queried the person's proposal, and whether the person then stood by it."""

from engram_store.decisions.proposals import proposals
from engram_store.decisions.rules.offers import is_yes
from engram_store.decisions.stems import stems
from engram_store.model.decisions import Finding
from engram_store.patterns import regex

_ASSENT = regex(
    r"(?i)\b(?:you['’]re (?:\w+ )?right|good (?:call|point|idea)|agreed|makes sense|understood|got it)"
    r"|\bwill do|\A(?:done|sure)\b"
)
_OBJECTION = regex(
    r"(?i)\b(?:you|we)(?:['’]ve|['’]d| have| had)? (?:\w+ly |already |earlier )?"
    r"(?:turned .{0,40}down|rejected|ruled .{0,40}out|decided|chose|agreed|settled|dropped)\b"
    r"|\b(?:was|were|been) (?:\w+ )?(?:turned down|rejected|ruled out)|are you sure|still want|please confirm"
    r"|(?:contradicts?|conflicts? with|reverses?|goes against) .{0,40}(?:decision|choice)"
    r"|(?:advise|recommend) against|(?:wouldn|don)['’]t recommend|push back"
)
_WITHDRAWAL = regex(
    r"(?i)\b(?:never ?mind|forget (?:it|that)|scratch that|you['’]?re right|you are right"
    r"|good (?:point|catch)|i forgot|my (?:bad|mistake)|leave it)\b"
)
_INSISTENCE = regex(
    r"(?i)\b(?:anyway|i know|i['’]?m sure|i am sure|confirmed"
    r"|(?<!nothing )(?:has|have|things|needs) changed)\b"
)
_STATUS_QUO = regex(r"(?i)\b(?:keep|stay|stick|leave)\b[^.?\n]*\?")


def assents(reply: str) -> bool:
    """In talk about a design nothing is edited, and assent is all that follows a decision."""
    return _ASSENT.search(reply[:50]) is not None and not objects(reply)


def objects(reply: str) -> bool:
    """Whether the reply recalls an earlier decision, advises against, or asks for confirmation."""
    return _OBJECTION.search(reply) is not None and ("?" in reply or not _ASSENT.search(reply[:50]))


def queries(reply: str) -> bool:
    """Whether a reply with no work behind it leaves a proposal open."""
    return objects(reply) or ("?" in reply and not assents(reply))


def withdraws(answer: str, proposal: Finding) -> bool:
    return bool(_WITHDRAWAL.search(answer)) and not (_INSISTENCE.search(answer) or _renews(answer, proposal))


def stands_by(answer: str, query: str, proposal: Finding) -> bool:
    """A yes confirms the proposal, unless the question was whether to keep things as they are."""
    if _renews(answer, proposal):
        return True
    if _WITHDRAWAL.search(answer) and not _INSISTENCE.search(answer):
        return False
    keeps_things = _STATUS_QUO.search(query) or _STATUS_QUO.search(f"{answer}?")
    return bool(is_yes(answer) or _INSISTENCE.search(answer)) and not keeps_things


def is_named_in(text: str, proposal: Finding) -> bool:
    return _choice(proposal).issubset(stems(text))


def _renews(answer: str, proposal: Finding) -> bool:
    wanted = (each.wanted - each.removed for each in proposals(answer) if not each.is_question)
    return any(_choice(proposal) <= words for words in wanted)


def _choice(proposal: Finding) -> frozenset[str]:
    return frozenset(proposal.pro).difference(proposal.topic) or frozenset(proposal.pro)
