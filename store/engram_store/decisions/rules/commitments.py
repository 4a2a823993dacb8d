"""The person's own commitments: short, in the first person or as an order, and about the product."""

from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.wording import (
    INTERJECTION,
    INTERJECTIONS,
    is_procedure,
    message_sentences,
    parse_order,
    shortened,
)
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Draft
from engram_store.patterns import regex
from engram_store.text.blocks import in_code_block

OWN_WORDS = 700  # characters: what comes later in a long prompt is mostly pasted


class Force(IntEnum):
    """How far a lead commits its speaker. Naming the other option, or a reason, adds one."""

    REQUEST = 0  # hands out work
    SUGGESTION = 1  # a decision once the assistant acts on it
    COMMITMENT = 2  # a decision by itself
    DECLARATION = 3  # even in a sentence that ends with a question mark


class Lead(NamedTuple):
    """The words with which a person leads into a decision."""

    pattern: str
    force: Force
    verb: str = ""  # takes the lead's place, so that the sentence is an order


# Verbs that settle a question, where "add" or "fix" only hands out work.
_SETTLING = (
    "(?:use|reuse|go (?:back|with|for)|stick|stay|switch|migrate|move|keep|drop|ditch|adopt|standardi[sz]e"
    "|settle|call it|name it|rename|replace|not|never|always|only|avoid|skip|stop using|store|put|pin|revert"
    r"|match|hide|disable|default to|prefer|get rid of)\b"
)
_ADVERBS = " (?:(?:just|also|maybe|simply|still|first|then|actually|probably|really|definitely|now) )*+"
_WE_WILL = "(?:let'?s|let us|we (?:should|will|must|need to|are going to)|we'll|we're going to)"
_INTENT = (
    f"(?:{_WE_WILL}|(?:i'd|i would|would) (?:like|love) to|i want to|i'?m (?:fine|ok)(?: with)?){_ADVERBS}"
)
_DECIDED = (
    "(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|on|that)|decision:|decided(?::| to)|i'd rather(?: we)?"
    "|i(?:'d| would)? (?:prefer to|(?:suggest|propose) (?:that )?we)|from now on,?|going forward,?"
    "|change (?:of|in) plans?[:,]"
)
_WE_ARE = "(?:we|i)(?:'re|'m| are| am)"
_CAN_WE = "(?:(?:can|could|would)(?:n't)? (?:we|you)(?: please| not)?+|we (?:can|could))"
_BUILDING = "(?:add|break|change|depend on|expose|fail|hard-?code|introduce|remove|rename|send|store|support)"
_NO_CHORE = r"(?!.*\b(?:tests?|readme|docs?|changelog|lint\w*|fix|the (?:rest|others?|next))\b)"
_NOT_A_CLAUSE = r"(?!(?:i|we|you|it|that|this|there|they|can|wh\w+|how|is|are|does|if|since|because|given)\b)"

# The first that fits counts.
_CLAUSE_LEADS = (
    Lead(f"(?:{_DECIDED}){_ADVERBS}(?:{_INTENT})?", Force.DECLARATION),
    Lead(
        "(?:i|we)(?:'d|'ll| would| will) (?=go (?:with|for) )|i(?:'d| would)? (?=prefer )", Force.DECLARATION
    ),
    Lead(
        f"{_WE_ARE} (?:going with|settling on) |(?:we|i) (?:chose|picked|went with) ",
        Force.COMMITMENT,
        "use ",
    ),
    Lead("(?:we|i)(?:'ve| have)? (?:switched|migrated) (?=to |from )", Force.COMMITMENT, "switch "),
    Lead(f"{_WE_ARE} (?=(?:switching|moving|migrating|sticking|dropping) )", Force.COMMITMENT),
    Lead(
        "(?:i wouldn'?t|we (?:shouldn'?t|won'?t)|(?:i|we) don'?t (?:want|need|think we need) to) ",
        Force.COMMITMENT,
        "do not ",
    ),
    Lead(
        "(?:(?:i don'?t think we|we don'?t|do we (?:really|even|still)) need) (?!to |it|this|that)",
        Force.SUGGESTION,
        "skip ",
    ),
    Lead(f"(?=(?:don'?t|do not) {_BUILDING} )", Force.SUGGESTION),
    Lead(f"{_WE_WILL}{_ADVERBS}(?={_SETTLING})", Force.COMMITMENT),
    Lead(f"{_INTENT}do (?=the |an? ){_NO_CHORE}", Force.SUGGESTION, "go with "),
    Lead(f"{_INTENT}(?:(?={_SETTLING})|(?!do ){_NO_CHORE})", Force.SUGGESTION),
    Lead(f"{_CAN_WE}{_ADVERBS}(?={_SETTLING}|change )", Force.SUGGESTION),
    Lead(
        f"(?:do you think we could|would it be (?:possible|better) to|we (?:only|might) need to){_ADVERBS}"
        r"|there is a need to (?=\w)|(?=we only need )",
        Force.SUGGESTION,
    ),
    Lead(f"{_INTENT}|{_CAN_WE}{_ADVERBS}", Force.REQUEST),
)
# These count only at the start of a sentence, and are themselves the start of the order.
_SENTENCE_LEADS = (
    Lead(
        rf"{_NOT_A_CLAUSE}(?=(?:[^\s,:]+ ){{1,4}}(?:should|must) (?:also )?"
        r"(?:not|never|only|always|stay|be|use|fail|default)\b[^?]*\Z)",
        Force.SUGGESTION,
    ),
    Lead(
        "(?=(?:don'?t|do not|never|always|stop) us(?:e|ing) |(?:don'?t|do not) [^,]+, .+ instead|"
        "(?:switch|migrate|replace|keep|stick|go with|go back to|put it back|revert to"
        "|drop|disable|get rid of) |use .* (?:because|not|for|rather|instead|don)"
        "|make .+ (?:the default|opt-in|opt-out))",
        Force.SUGGESTION,
    ),
    Lead(
        "(?=(?:instead of|rather than) [^,]+, |(?:it|this|that) should .*(?:, not|instead of|rather than) )",
        Force.SUGGESTION,
    ),
    Lead(
        rf"{_NOT_A_CLAUSE}(?!(?:the|an?|in|on)\b|\w+(?:s|ed|ing)\b)"
        r"(?=[a-z]+ .*(?:instead of|rather than) |use )",
        Force.REQUEST,
    ),
)
_LEADS = _CLAUSE_LEADS + _SENTENCE_LEADS
_ANY_LEAD = regex("|".join(f"({lead.pattern})" for lead in _LEADS))
_CLAUSE_START = regex(rf"(?:\A|[,;:] |\.\.+ ?| (?=(?:so|but|and then|also) )){INTERJECTIONS}")
_UNMISTAKABLE = regex(r"[Ll]et['’]s |[Ww]e(?:['’]ve)? decided ")
_SETTLES = regex(_SETTLING)
_CONTRASTS = regex(r"instead|rather than|in place of|\bnot\b|without|^(?:remove|swap|change|port)")
_NEXT_REQUEST = regex(
    r"(?i)(?:,| and|\.\.+)(?: (?:and|then|also|please))* ?(?:make(?= (?:a |sure|mean))|continue|do|open"
    r"|create|run|commit|push|can (?:you|we)|could you|sorry|let'?s|we should|otherwise|thanks|what|how"
    r"|(?:double[- ])?check|that(?= should| would))\b.*| can you .*"
    r"| (?:but|and) (?:(?:should|can|could) we|we could|maybe) .*|, but maybe .*|\?.*"
)
_CONTRAST_FIRST = regex(r"(?i)\A((?:instead of|rather than) [^,]+, )(?:let['’]?s|we(?:'ll| should)?) ")
_HEDGED = regex(r"(?i)\b(?:if (?:we|i|you)|whether|suppose|let'?s say|why|wonder|not sure|thoughts)\b")
_VAGUE = regex(
    r"(?i)\A(?!call |name )(?:do not )?\w+(?: with| to)? (?:it|this|that|these|those|them)"
    r"(?: \w+| for .*)?(?:,|\Z)"
    r"|\byou (?:suggested|mentioned|listed|said)|\bthing\b|://|…|\A\S*\Z"
)
_REASON_FIRST = regex(r"(?i)(?:since|because|given that|as|that) ")
_REASON_NEXT = regex(r"(?i)(?:it|that|this|they)(?:'s|'re| is| are| was| \w+s)\b|the reason|because ")


def drafted(text: str) -> Draft:
    """Parse the text of `decisions add`. If parsing would lose words, the whole text is the choice."""
    order = next((lead.verb + text[at:] for lead, clause, at in _leads_in(text) if clause == 0), text)
    draft = parse_order(order)
    whole = draft.chosen and "…" not in draft.chosen and len(text) <= 200
    return draft if whole and (draft.rejected or draft.reason or draft.subject) else Draft(chosen=text)


def commitments(text: str) -> Iterator[tuple[Statement, bool]]:
    """Each with whether it is firm. One that is not counts only if the assistant goes on to act on it."""
    last = max([OWN_WORDS, *(each.end() for each in _UNMISTAKABLE.finditer(text))])
    spans = message_sentences(text[: last + OWN_WORDS])
    for (start, end), (next_start, next_end) in zip(spans, [*spans[1:], (0, 0)], strict=False):
        if start > OWN_WORDS and not _UNMISTAKABLE.search(text, start, end):
            continue
        if not (read := _commitment(text[start:end])) or not _is_own(text, start, end):
            continue
        draft, firm = read
        if not draft.reason and text[end:next_start] == " " and _explains(text[next_start:next_end], draft):
            draft.reason, end = shortened(text[next_start:next_end]), next_end
        yield Statement(draft, (start, end), "commitment", text), firm


def _is_own(text: str, start: int, end: int) -> bool:
    """Whether the person asserts the sentence, and does not quote, suppose or ask it."""
    is_quoted = text.startswith(">", text.rfind("\n", 0, start) + 1) or in_code_block(text, start)
    return not (is_quoted or text.find(" if:", 0, start) >= 0 or text.endswith("right?", start, end))


def _leads_in(sentence: str) -> Iterator[tuple[Lead, int, int]]:
    """For each clause that has a lead: the lead, where the clause starts, and where the order does."""
    text = sentence.replace("İ", "I").replace("’", "'").lower()  # of the same length, so offsets carry over
    for clause in _CLAUSE_START.finditer(text):
        if found := _ANY_LEAD.match(text, clause.end()):
            lead = _LEADS[(found.lastindex or 1) - 1]
            if clause.start() == 0 or lead in _CLAUSE_LEADS:
                yield lead, clause.start(), found.end()


def _commitment(sentence: str) -> tuple[Draft, bool] | None:
    for lead, clause, start in _leads_in(sentence):
        if _HEDGED.search(sentence, 0, start):
            return None
        order = lead.verb + _CONTRAST_FIRST.sub(r"\1", sentence[start:])
        if lead.force == Force.REQUEST and not (_SETTLES.match(order.lower()) or _CONTRASTS.search(order)):
            continue
        draft = parse_order(_NEXT_REQUEST.sub("", order))
        settles = _SETTLES.match(draft.chosen.lower()) is not None
        contrasts = bool(draft.rejected) or " instead" in sentence
        force = lead.force + contrasts + bool(settles and draft.reason)
        if force > Force.REQUEST and _has_substance(draft, settles):
            draft.reason = draft.reason or _reason_before(sentence, clause)
            return draft, force >= (Force.DECLARATION if sentence.endswith("?") else Force.COMMITMENT)
    return None


def _reason_before(sentence: str, at: int) -> str:
    """The reason in "X, so let's ..." and in "Since X, let's ..."."""
    opening = INTERJECTION.sub("", sentence[:at])
    if since := _REASON_FIRST.match(opening):
        return shortened(opening[since.end() :])
    return shortened(opening) if sentence.startswith((" so ", ", so "), at) else ""


def _has_substance(draft: Draft, settles: bool) -> bool:
    chosen = draft.chosen
    if is_procedure(chosen) or _HEDGED.match(chosen):
        return False
    if draft.rejected:
        return bool(stems(chosen)) or settles
    return not _VAGUE.search(chosen) and specificity(stems(chosen)) >= (0.6 if settles else 1.5)


def _explains(sentence: str, draft: Draft) -> bool:
    """Whether the sentence after a commitment gives its reason."""
    if sentence.endswith(("?", ":")) or _commitment(sentence):
        return False
    named = {stem for each in draft.rejected for stem in stems(each.option)}
    return bool(_REASON_NEXT.match(sentence) or named.intersection(stems(sentence)[:2]))
