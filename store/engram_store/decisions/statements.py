"""The person's own commitments: short, in the first person or as an order, and about the product."""

import re
from collections.abc import Iterator

from engram_store.decision_records import Draft
from engram_store.decisions.cues import Cue
from engram_store.decisions.findings import Statement
from engram_store.decisions.stems import mass, stems
from engram_store.decisions.wording import gist, sentence_at, taken_apart
from engram_store.text import Span

OWN_WORDS = 700  # characters: what comes later in a long prompt is mostly pasted

FILLER = (
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|sure|no|nah|so|then|now|well|hmm+|oh|but|and|or|also|actually|maybe|please|just"
    r"|great|good|fine|right|alright|wait|i think|i guess|i feel like|on second thought)\b[ ,.!:]*)*"
)
INTERJECTION = re.compile(rf"(?i)\A{FILLER}")
_SINCE = re.compile(r"(?i)(?:since|because|given that|as|that) ")
_SETTLING = (
    r"use|reuse|go (?:back|with|for)|stick|stay|switch|migrate|move|keep|drop|ditch|adopt|standardi[sz]e|settle"
    r"|call it|name it|rename|replace|not|never|always|only|avoid|skip|stop using|store|put|pin|revert|match"
)
_SOFTENER = r"(?:(?:just|also|maybe|simply|still|first|then|actually|probably|really|definitely|now) )*"
# A commitment whatever verb follows.
_FIRM = re.compile(
    rf"(?:(?:we|i)(?:'ve| have)? (?:decided|agreed) (?:to|on|that)|decision:|decided(?::| to)|i'd rather(?: we)?"
    rf"|i(?:'d| would)? prefer to|from now on,?|going forward,?|change (?:of|in) plans?[:,]"
    rf"|i(?:'d| would)? (?:suggest|propose) (?:that )?we) {_SOFTENER}"
    r"|(?:i(?:'d|'ll| would| will)|we(?:'ll| will)) (?=go (?:with|for) )|i(?:'d| would)? (?=prefer )"
)
_INTENT = re.compile(
    r"(?:let'?s|let us|we (?:should|will|must|need to|are going to)|we'll|we're going to|i(?:'d| would) (?:like|love) to"
    rf"|i want to|would like to|i'?m (?:fine|ok|okay|happy) (?:with|to)) {_SOFTENER}"
)
_REQUEST = re.compile(
    rf"(?:(?:do you think )?(?:we|you) could|(?:do you think it would|would it) be (?:possible|better) to|(?:can|could|would)(?:n't)? (?:we|you)(?: please| not)?) {_SOFTENER}"
)
_REWORDED = (
    (
        re.compile(
            r"(?:we|i)(?:'re|'m| are| am) (?:going with|settling on) |(?:we|i) (?:chose|picked|went with) "
        ),
        "use ",
    ),
    (re.compile(r"(?:we|i)(?:'re|'m| are| am) (?=(?:switching|moving|migrating|sticking|dropping) )"), ""),
    (re.compile(r"(?:i wouldn'?t|we (?:shouldn'?t|won'?t|don'?t want to)|i don'?t want to) "), "do not "),
    (re.compile(r"i want (?=.{1,40} to (?:not|never|only|always) )"), "have "),
    (re.compile(r"do we (?:really|even|actually|still) need (?!to |it|th(?:is|at))"), "skip "),
    (
        re.compile(r"(?:i don'?t think we|we don'?t(?: really)?) need to |we(?:'re| are) not going to "),
        "do not ",
    ),
    (re.compile(r"(?:i don'?t think we|we don'?t(?: really)?) need |we(?:'re| are) not doing "), "skip "),
    (re.compile(r"(?:there'?s )?no need (?:for|of) "), "avoid "),
    (re.compile(r"i (?:like|prefer) (?=\S+(?: \S+)? (?:more|better|best|over)\b)"), "prefer "),
)
_IS_SETTLING = re.compile(rf"(?:{_SETTLING})\b")
_ORDER = re.compile(
    r"(?:(?:don'?t|do not|never|always|stop) us(?:e|ing)|use|switch|migrate|replace|keep|stick|go with|instead of|go back to|put (?:it|that) back|revert to)\b"
)
_NO_ORDER = re.compile(
    r"(?:i|it|the|this|that|they|you|wh\w+|how|is|are|does|if|a|an|in|on|there)\b|\W|\d|\w+(?:s|ed|ing)\b|\S+[A-Z_.:]"
)
_PURPOSE = re.compile(r"(?:so )?(?:that )?we (?=\w+ .* (?:instead of|rather than) )")
_RULE = re.compile(
    r"(?!(?:i|we|you|it|that|this|there|can|wh\w+|how|is|if) )(?:[^\s,:]+ ){1,4}(?:should|must|needs to|has to) (?:not|never|only|always|stay|be)\b"
)
_CHANGING = re.compile(r"(?:change|switch|replace|use|rename|revert|keep) ")
_BUILDING = re.compile(r"(?:add|make|use|keep|remove|drop|move|rename|split|switch|change|replace) ")
_CHORE = re.compile(
    r"\b(?:tests?|readme|docs?|changelog|lint\w*|fix|gaps?|markdown|the (?:rest|others?|next))\b|\bdo (?:\s|\d)"
)
_CLAUSE = re.compile(
    rf"(?:\A|[,;:] |\.\.+ ?|(?= (?:so|but|and then|also) )){FILLER.replace('(?:(?:ok', '(?: ?(?:ok', 1)}"
)
_TAIL = re.compile(
    r"(?i)(?:,| and|\.\.+)(?: (?:and|then|also|please))* ?(?:make(?= (?:a |sure|mean))|continue|do|open|create|run|commit|push|can (?:you|we)|could you"
    r"|sorry|let'?s|otherwise|thanks|what|how)\b.*| (?:but|and) (?:(?:should|can|could) we|we could|maybe) .*|, but maybe .*|\?.*"
)
_HEDGED = re.compile(
    r"(?i)\b(?:if (?:we|i|you)|what if|whether|suppose|let'?s say|why|wonder|not sure|thoughts)\b"
)
_PROCEDURE = re.compile(
    r"(?i)(?:do not |never |always |only )?(?:\w+ ){0,3}(?:commit\w*|push(?=\Z| (?:it|th|and|to))|rebase|PRs?|pull request|branch|going|on going|in mind|working"
    r"|agents?|questions?|up to date|changes?)\b|.*\b(?:sub-?agents?|this (?:one )?session|review agent|(?:any|the \S+) tools?|your plan)\b"
    r"|(?:is|are|chat|go through|(?:do not )?(?:assume|plan|try to)|verify|re-?run|check|see|look|try again|run|test|start|continue|move on|focus|think|talk|discuss|review|explain|tell|show|give"
    r"|help|find|figure|confirm|know|understand|take a|read|reply|answer|say|describe|list|ask|use \S+ to (?:run|launch))\b"
)
_VAGUE = re.compile(r"(?i)(?:do not )?\w+(?: with| to)? (?:it|this|that|these|those|them)(?: \w+)?(?:,|\Z)")
_POINTS_BACK = re.compile(r"\byou (?:suggested|mentioned|listed|said)|\bthing\b|\A\w+ those\b")
_FOLLOW_UP = re.compile(r"(?i)(?:it|that|this|they)(?:'s|'re| is| are| was| \w+s)\b|the reason|because ")
_CUE = re.compile(
    r"\b(?:let|we\b|i(?:'[dlmv]| (?:w|d|like|pre|sug|pro|ch|pi|ag|am|have))|deci|from now|going f|chang|should|must|needs? |has to|ye[sa]|us(?:e|ing) "
    r"|instead|rather|would it|switch|migrate|replace|rename|keep|stick|go (?:w|b)|put |revert)"
)
_FAR_CUE = Cue(r"[Ll]et's |[Ww]e(?:'ve)? decided ", "et's ", "e decided ")


def drafted(text: str) -> Draft:
    """What the person says that they decided, however they put it."""
    lowered = _lowered(text)
    lead = _FIRM.match(lowered) or _INTENT.match(lowered)
    draft = taken_apart(text[lead.end() :] if lead else text)
    cut = "…" in draft.chosen + draft.reason or not draft.chosen
    return Draft(chosen=text) if cut or not (draft.rejected or draft.reason or draft.subject) else draft


def commitments(text: str) -> Iterator[tuple[Statement, bool]]:
    """Each with whether it is firm. One that is not counts only if the assistant goes on to act on it."""
    for start, end in _cued_sentences(text):
        if not text.endswith("right?", start, end) and (read := _commitment(text[start:end])):
            draft, firm = read
            following = sentence_at(text, end + 1)[1] if text.startswith(" ", end) else end
            if not draft.reason and _explains(text[end:following].strip(), draft):
                draft.reason, end = gist(text[end:following]), following
            yield Statement(draft, (start, end), "commitment", text[:OWN_WORDS]), firm


def is_procedure(order: str) -> bool:
    """Whether it steers the session, as "commit and push" does, and leaves the product as it is."""
    return _PROCEDURE.match(order) is not None


def _cued_sentences(text: str) -> list[Span]:
    """Those that may hold a commitment, and are the person's own: not quoted, fenced or supposed."""
    cues = [
        *_CUE.finditer(_lowered(text[:OWN_WORDS])),
        *(_FAR_CUE.find(text) if len(text) > OWN_WORDS else ()),
    ]
    spans: list[Span] = []
    for at in sorted(cue.start() for cue in cues):
        if not spans or at >= spans[-1][1]:
            spans.append(sentence_at(text, at))
    return [
        (start, end)
        for start, end in spans
        if text.count("```", 0, start) % 2 == 0
        and text.find(" if:", 0, start) < 0
        and not text.startswith(">", text.rfind("\n", 0, start) + 1)
    ]


def _commitment(sentence: str) -> tuple[Draft, bool] | None:
    sentence = sentence[:OWN_WORDS]
    lowered = _lowered(sentence)
    for clause in _CLAUSE.finditer(lowered):
        if (lead := _lead(lowered, clause.end(), first=clause.start() == 0)) is None:
            continue
        if _HEDGED.search(sentence, 0, clause.end()):
            return None
        start, verb, strength = lead
        order = verb + _TAIL.sub("", " ".join(sentence[start:].split()))
        order = re.sub(r"\Ado (?=the |an? )", "go with ", order)
        draft = taken_apart(order)
        strength += bool(draft.rejected or " instead" in lowered) + bool(
            draft.reason and _IS_SETTLING.match(order.lower())
        )
        if strength >= 1 and _has_substance(draft):
            draft.reason = draft.reason or _given_first(sentence, clause.start())
            return draft, strength >= 2 + sentence.endswith("?")
    return None


def _given_first(sentence: str, at: int) -> str:
    """The reason in "X, so let's ..." and in "Since X, let's ..."."""
    opening = INTERJECTION.sub("", sentence[:at])
    if since := _SINCE.match(opening):
        return gist(opening[since.end() :])
    return gist(opening) if sentence.startswith((" so ", ", so "), at) else ""


def _lead(lowered: str, at: int, first: bool) -> tuple[int, str, int] | None:
    """Where the imperative starts, words to put before it, and how strongly its lead commits."""
    if lead := _FIRM.match(lowered, at):
        again = _INTENT.match(lowered, lead.end())
        return (again or lead).end(), "", 3
    for pattern, verb in _REWORDED:
        if lead := pattern.match(lowered, at):
            return lead.end(), verb, 2 - (verb in ("avoid ", "skip "))
    if lead := _INTENT.match(lowered, at):
        return (
            lead.end(),
            "",
            2 - lead[0].startswith("i")
            if _IS_SETTLING.match(lowered, lead.end())
            else int(not _CHORE.search(lowered, at)),
        )
    if lead := _REQUEST.match(lowered, at):
        settles = len(lead[0]) > len("could we maybe even ") or _IS_SETTLING.match(lowered, lead.end())
        return (
            lead.end(),
            "",
            int(bool(_CHANGING.match(lowered, lead.end()) if "you " in lead[0][-12:] else settles)),
        )
    if lead := _PURPOSE.match(lowered, at):
        return lead.end(), "", 0
    if first and _RULE.match(lowered, at):
        return at, "", int(not lowered.endswith("?"))
    if first and lowered.startswith("ye") and _BUILDING.match(lowered, at):
        return at, "", int(not _CHORE.search(lowered, at))
    if first and (lead := _ORDER.match(lowered, at)):
        return (
            at,
            "",
            int(
                lead[0] != "use"
                or any(word in lowered for word in (" instead", " because", " rather", " not ", " for "))
            ),
        )
    if (
        first
        and not _NO_ORDER.match(lowered, at)
        and (" instead of " in lowered or " rather than " in lowered)
    ):
        return at, "", 0
    return None


def _has_substance(draft: Draft) -> bool:
    chosen = draft.chosen
    if (
        is_procedure(chosen)
        or _HEDGED.match(chosen)
        or _POINTS_BACK.search(chosen)
        or (_VAGUE.match(chosen) and not draft.rejected)
    ):
        return False
    return (
        mass(stems(chosen)) >= (0.6 if _IS_SETTLING.match(chosen.lower()) or draft.rejected else 1.5)
        and "://" not in chosen
        and len(chosen.split()) > 1
        and "…" not in chosen
    )


def _explains(sentence: str, draft: Draft) -> bool:
    if sentence.endswith(("?", ":")) or _commitment(sentence):
        return False
    named = {stem for each in draft.rejected for stem in stems(each.option)}
    return bool(_FOLLOW_UP.match(sentence) or named.intersection(stems(sentence)[:2]))


def _lowered(text: str) -> str:
    """Of the same length, so that positions carry over."""
    return text.replace("İ", "I").replace("’", "'").lower()
