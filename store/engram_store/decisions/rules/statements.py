"""The person's own commitments: short, in the first person or as an order, and about the product."""

import re
from collections.abc import Iterator

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.leads import FILLER, SETTLING, leads_in, signs_in
from engram_store.decisions.rules.wording import gist, sentence_at, taken_apart
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Draft
from engram_store.text.plain import Span

OWN_WORDS = 700  # characters: what comes later in a long prompt is mostly pasted
INTERJECTION = re.compile(rf"(?i)\A{FILLER}")

_FAR_SIGNS = Cue(r"[Ll]et's |[Ww]e(?:'ve)? decided ", "et's ", "e decided ")
_SETTLES = re.compile(SETTLING)
_CONTRASTS = re.compile(
    r"instead|rather than|in place of|\bnot\b|without|rid of|^(?:remove|swap|change|port)"
)
_NEXT_REQUEST = re.compile(
    r"(?i)(?:,| and|\.\.+)(?: (?:and|then|also|please))* ?(?:make(?= (?:a |sure|mean))|continue|do|open"
    r"|create|run|commit|push|can (?:you|we)|could you|sorry|let'?s|we should|otherwise|thanks|what|how"
    r"|(?:double[- ])?check|that(?= should| would))\b.*| can you .*"
    r"| (?:but|and) (?:(?:should|can|could) we|we could|maybe) .*|, but maybe .*|\?.*"
)
_CONTRAST_FIRST = re.compile(r"(?i)\A((?:instead of|rather than) [^,]+, )(?:let['’]?s|we(?:'ll| should)?) ")
_HEDGED = re.compile(r"(?i)\b(?:if (?:we|i|you)|whether|suppose|let'?s say|why|wonder|not sure|thoughts)\b")
_SESSION_NOUNS = (
    r"commit\w*|push(?=\Z| (?:it|th|and|to))|rebase|PRs?|pull request|branch|going|in mind|working|agents?"
    "|questions?|up to date|(?:the|th[ie]se?|that|those|my|your|all|any|no) changes?"
)
_SESSION_VERBS = (
    "is|are|say|chat|go through|(?:do not )?(?:assume|plan|try to)|verify|search|explore"
    "|(?:re-?)?run|check|see|look|test"
    "|try again|start|continue|move on|focus|think|talk|discuss|review|explain|tell|show|give|help|find"
    r"|figure|confirm|know|understand|take a|read|reply|answer|describe|list|ask|use \S+ to (?:run|launch)"
)
_PROCEDURE = re.compile(
    rf"(?i)(?:do not |never |always |only )?(?:\w+ ){{0,3}}(?:{_SESSION_NOUNS})\b|(?:{_SESSION_VERBS})\b"
    r"|.*\b(?:(?:sub-?|review )agents?|this (?:one )?session|(?:any|the \S+) tools?|your plan)\b"
)
_VAGUE = re.compile(
    r"(?i)(?!call |name )(?:do not )?\w+(?: with| to)? (?:it|this|that|these|those|them)(?: \w+"
    r"| for .*)?(?:,|\Z)"
)
_SETS = re.compile(r"(?:the default|opt-in|opt-out|as[- ]is|unchanged)\b")
_UNFIT = re.compile(r"\byou (?:suggested|mentioned|listed|said)|\bthing\b|\A\w+ those\b|://|…|\A\S*\Z")
_SINCE = re.compile(r"(?i)(?:since|because|given that|as|that) ")
_FOLLOW_UP = re.compile(r"(?i)(?:it|that|this|they)(?:'s|'re| is| are| was| \w+s)\b|the reason|because ")


def drafted(text: str) -> Draft:
    """What the person says that they decided, however they put it. None of their words is cut off."""
    order = next((lead.order + text[at:] for lead, clause, at in leads_in(text) if clause == 0), text)
    draft = taken_apart(order)
    whole = draft.chosen and "…" not in draft.chosen and len(text) <= 200
    return draft if whole and (draft.rejected or draft.reason or draft.subject) else Draft(chosen=text)


def commitments(text: str) -> Iterator[tuple[Statement, bool]]:
    """Each with whether it is firm. One that is not counts only if the assistant goes on to act on it."""
    for start, end in _cued_sentences(text):
        if not text.endswith("right?", start, end) and (read := _commitment(text[start:end])):
            draft, firm = read
            following = sentence_at(text, end + 1)[1] if text.startswith(" ", end) else end
            explained = not draft.reason and _explains(text[end:following].strip(), draft)
            if explained:
                draft.reason = gist(text[end:following])
            yield Statement(draft, (start, following if explained else end), "commitment", text), firm


def is_procedure(order: str) -> bool:
    """Whether it steers the session, as "commit and push" does, and leaves the product as it is."""
    return _PROCEDURE.match(order) is not None


def _cued_sentences(text: str) -> list[Span]:
    """Those that may hold a commitment, and are the person's own: not quoted, fenced or supposed."""
    far = _FAR_SIGNS.find(text) if len(text) > OWN_WORDS else ()
    spans: list[Span] = []
    for at in sorted((*signs_in(text[:OWN_WORDS]), *(sign.start() for sign in far))):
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
    for lead, clause, start in leads_in(sentence):
        if _HEDGED.search(sentence, 0, start):
            return None
        order = sentence[start:]
        order = lead.order + (_CONTRAST_FIRST.sub(r"\1", order) if _CONTRAST_FIRST.match(order) else order)
        if not (lead.strength or _SETTLES.match(order.lower()) or _CONTRASTS.search(order)):
            continue  # it hands out work
        if is_procedure(order[:60]) and not _SETTLES.match(order.lower()):
            continue
        draft = taken_apart(_NEXT_REQUEST.sub("", order))
        settles = _SETTLES.match(draft.chosen.lower()) is not None
        contrasts = bool(draft.rejected) or " instead" in sentence
        strength = lead.strength + contrasts + bool(settles and draft.reason)
        if strength and _has_substance(draft, settles):
            draft.reason = draft.reason or _given_first(sentence, clause)
            return draft, strength >= 2 + sentence.endswith("?")
    return None


def _given_first(sentence: str, at: int) -> str:
    """The reason in "X, so let's ..." and in "Since X, let's ..."."""
    opening = INTERJECTION.sub("", sentence[:at])
    if since := _SINCE.match(opening):
        return gist(opening[since.end() :])
    return gist(opening) if sentence.startswith((" so ", ", so "), at) else ""


def _has_substance(draft: Draft, settles: bool) -> bool:
    chosen = draft.chosen
    if is_procedure(chosen) or _HEDGED.match(chosen) or _UNFIT.search(chosen):
        return False
    if draft.rejected:
        return bool(stems(chosen)) or settles
    return not _VAGUE.match(chosen) and specificity(stems(chosen)) >= (
        0.6 if settles or _SETS.search(chosen) else 1.5
    )


def _explains(sentence: str, draft: Draft) -> bool:
    if not sentence or sentence.endswith(("?", ":")) or _commitment(sentence):
        return False
    named = {stem for each in draft.rejected for stem in stems(each.option)}
    return bool(_FOLLOW_UP.match(sentence) or named.intersection(stems(sentence)[:2]))
