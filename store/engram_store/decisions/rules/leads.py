"""The words with which people lead into a decision, and how strongly each commits them."""

import re
from collections.abc import Iterator

from msgspec import Struct

_INTERJECTIONS = (
    "ok(?:ay)?|yes|yeah|yep|sure|no|nah|so|then|now|well|hmm+|oh|but|and|or|also|actually|maybe|please|just"
    "|great|good|fine|right|alright|wait|however|i think|i guess|i feel like|on second thought"
)
FILLER = rf"(?:(?:{_INTERJECTIONS})\b[ ,.!:]*)*"
# Verbs that settle a question, where "add" or "fix" only hands out work.
SETTLING = (
    "(?:use|reuse|go (?:back|with|for)|stick|stay|switch|migrate|move|keep|drop|ditch|adopt|standardi[sz]e"
    "|settle|call it|name it|rename|replace|not|never|always|only|avoid|skip|stop using|store|put|pin|revert"
    r"|match|hide|disable|default to|prefer|get rid of)\b"
)
# Every lead holds one of these. The space in front makes the search several times as fast.
_SIGNS = re.compile(
    r" (?:let|we\b|i(?:'[dlmv]| (?:w|d|pre|sug|pro|ch|pi|ag|am|have|sw|mi))|deci|from now|going f|chang"
    "|should|must|us(?:e|ing) |instead|rather|would it|switch|migrate|replace|rename"
    "|keep|stick|go [wb]|put |revert|can you (?:pin|dis|drop)|don'?t|do not|drop|get rid|leave|make)"
)

_SOFT = " (?:(?:just|also|maybe|simply|still|first|then|actually|probably|really|definitely|now) )*+"
_WE_WILL = "let'?s|let us|we (?:should|will|must|need to|are going to)|we'll|we're going to"
_I_WISH = (
    "(?:i'd|i would|would) (?:like|love) to|i want to|i'?m (?:fine|ok|okay|happy)(?: with| to|(?= \\w+ing ))"
)
_INTENT = f"(?:{_WE_WILL}|{_I_WISH}){_SOFT}"
_DECIDED = (
    "(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|on|that)|decision:|decided(?::| to)|i'd rather(?: we)?"
    "|i(?:'d| would)? (?:prefer to|(?:suggest|propose) (?:that )?we)|from now on,?|going forward,?"
    "|change (?:of|in) plans?[:,]"
)
_ARE = "(?:we|i)(?:'re|'m| are| am)"
_CAN = "(?:can|could|would)(?:n't)?"
_NEEDLESS = "(?:i don'?t think we|we don'?t(?: really)?) need"
_NO_CHORE = (
    r"(?!.*\b(?:tests?|readme|docs?|changelog|lint\w*|fix|gaps?|markdown|the (?:rest|others?|next))\b)"
)
_BUILDING = "(?:add|break|change|depend on|expose|fail|hard-?code|introduce|remove|rename|send|store|support)"
_CONTRAST = "(?=.* (?:instead of|rather than) )"
_NOT_A_NOUN = r"(?!(?:i|we|you|it|that|this|there|they|can|wh\w+|how|is|are|does|if|since|because|given)\b)"


class Lead(Struct, frozen=True):
    """At strength 2 a decision stands by itself. At 1 it must be acted on; at 0 it must also say more."""

    pattern: str
    strength: int
    order: str = ""  # what to put in its place, so that the sentence is an order


# The first that fits counts.
_ANYWHERE = (
    Lead(f"(?:{_DECIDED}){_SOFT}(?:{_INTENT})?", 3),
    Lead("(?:i'd|i'll|i would|i will|we'll|we will) (?=go (?:with|for) )|i(?:'d| would)? (?=prefer )", 3),
    Lead(f"{_ARE} (?:going with|settling on) |(?:we|i) (?:chose|picked|went with) ", 2, "use "),
    Lead(f"{_ARE} (?=(?:switching|moving|migrating|sticking|dropping) )", 2),
    Lead("(?:we|i)(?:'ve| have)? (?:switched|migrated) (?=to |from )", 2, "switch "),
    Lead("(?:i wouldn'?t|we (?:shouldn'?t|won'?t)|(?:i|we) don'?t want to) ", 2, "do not "),
    Lead(f"{_NEEDLESS} to |{_ARE} not going to ", 2, "do not "),
    Lead(f"{_NEEDLESS} |{_ARE} not doing ", 1, "skip "),
    Lead("(?:i|we) don'?t want (?=an? |any |another )", 1, "avoid "),
    Lead(f"(?=(?:don'?t|do not) {_BUILDING} )", 1),
    Lead("do we (?:really|even|actually|still) need (?!to |it|this|that)", 1, "skip "),
    Lead(f"(?:{_WE_WILL}){_SOFT}(?={SETTLING})", 2),
    Lead(rf"{_INTENT}do (?=the |an? ){_NO_CHORE}", 1, "go with "),
    Lead(f"{_INTENT}(?:(?={SETTLING})|(?!do ){_NO_CHORE})", 1),
    Lead(f"(?:do you think we could|(?:do you think it would|would it) be (?:possible|better) to){_SOFT}", 1),
    Lead(f"(?:{_CAN} we(?: not)?+|we could|we can|we(?= just )){_SOFT}(?={SETTLING}|remove )", 1),
    Lead(
        f"{_CAN} you(?: please)?{_SOFT}(?=(?:change|switch|replace|use|rename|revert|keep|pin"
        f"|disable|drop) )",
        1,
    ),
    Lead(f"{_INTENT}|(?:{_CAN} (?:we|you)(?: please| not)?|(?:we|you) could){_SOFT}", 0),
)
_REQUIREMENT = Lead(
    rf"{_NOT_A_NOUN}(?=(?:[^\s,:]+ ){{1,4}}(?:should|must) (?:also )?(?:not|never|only|always|stay"
    rf"|be|use|fail|default)\b"
    r"[^?]*\Z)",
    1,
)
_OPENING = (
    _REQUIREMENT,
    Lead(
        "(?=(?:don'?t|do not|never|always|stop) us(?:e|ing) |use .* (?:because|not|for|rather|instead|don))",
        1,
    ),
    Lead("(?=(?:switch|migrate|replace|keep|stick|go with|go back to|put it back|revert to) )", 1),
    Lead("(?=(?:instead of|rather than) [^,]+, |(?:don'?t|do not) [^,]+, .+ instead)", 1),
    Lead("(?=(?:it|this|that) should [^?]*(?:, not | instead of | rather than ))", 1),
    Lead(
        "(?=(?:drop|get rid of) |leave .+ (?:as[- ]is|unchanged)|make .+ (?:the default|opt-in|opt-out))", 1
    ),
    Lead(rf"{_NOT_A_NOUN}(?!(?:the|an?|in|on)\b|\w+(?:s|ed|ing)\b)(?=[a-z]+ ){_CONTRAST}|(?=use )", 0),
)


class _Leads:
    def __init__(self, leads: tuple[Lead, ...]) -> None:
        self._leads = leads
        self._pattern = re.compile("|".join(f"({lead.pattern})" for lead in leads))

    def at(self, sentence: str, start: int) -> tuple[Lead, int] | None:
        found = self._pattern.match(sentence, start)
        return (self._leads[(found.lastindex or 1) - 1], found.end()) if found else None


_CLAUSE = re.compile(rf"(?:\A|[,;:] |\.\.+ ?| (?=(?:so|but|and then|also) )){FILLER}")
_anywhere, _opening = _Leads(_ANYWHERE), _Leads(_OPENING)


def lowered(text: str) -> str:
    """As leads are written. The length stays, so that positions carry over."""
    return text.replace("İ", "I").replace("’", "'").lower()


def signs_in(text: str) -> Iterator[int]:
    """Where a lead may be. A sentence with no such place need not be looked at."""
    spaced = lowered(text).replace("\n", " ").replace("..", ". ")
    return (sign.start() for sign in _SIGNS.finditer(" " + spaced))


def leads_in(sentence: str) -> Iterator[tuple[Lead, int, int]]:
    """For each clause that has a lead: the lead, where the clause starts, and where the order does."""
    text = lowered(sentence)
    for clause in _CLAUSE.finditer(text):
        found = _anywhere.at(text, clause.end())
        if not found and clause.start() == 0:
            found = _opening.at(text, clause.end())
        if found:
            yield found[0], clause.start(), found[1]
