"""Classify a chat message: a statement to remember, a question, a follow-up or a correction."""

import re

from engram_store.patterns import regex
from engram_store.queries.routing.cues import LATEST_STATE
from engram_store.text.common_words import is_filler
from engram_store.text.plain import STOP_WORDS, fold, word_set
from engram_store.text.stems import stem_all

_WORD = regex(r"[^\W_]+")
_TO_REMEMBER = regex(
    r"(?:please )?(?:(?:remember|note|keep in mind)(?: that\b|\s*[:,])|(?:fyi|for the record)\b[:,]?"
    r"|remember(?= (?:we|i|our|my|to)\b))\s*(?!(?:time|bug|session|thing|day)\b)(?=\S)",
    re.IGNORECASE,
)
_STATING = regex(
    r"(?:(?:from now on|going forward|actually|btw|also|as of \w+),? )?"
    r"(?:(?:we|i)(?:['’](?:ve|re|ll|m))? |our |my |always |never "
    r"|(?:the )?(?:[\w./`-]+ ){1,3}(?:is|are) (?:now|always|never|our|my|called|owned|due|hosted)\b"
    r"|[\w./`-]+ (?:owns|maintains|prefers|runs on|lives in)\b)",
    re.IGNORECASE,
)
_ASKING = regex(
    r"[?？]|\b(?:what|why|how|where|which|who|whether|wonder\w*|forg[eo]t|remember|recall|remind|tell me|find"
    r"|looking for|to know|think|guess|some ?(?:point|time|where|thing)|a while (?:ago|back)"
    r"|(?:need|want|would like) (?:the|a|an|help)|get(?:ting)? (?:an? )?error"
    r"|fail(?:s|ed|ing)|kept|broken?)\b",
    re.IGNORECASE,
)
# A story from the past is a search for it, unless it tells of a change that still holds.
_RECOUNTING = regex(
    r"\b(?:(?:we|i) (?:\w+ly |just |once )?"
    r"(?!(?:agree|decide|migrate|move|pick|rename|settle|switch|nee)e?d\b)"
    r"(?:\w+ed|built|did|found|got|had|made|ran|saw|went|wrote)"
    r"|was|were|(?:did|could|would|was|were)n['’]?t)\b",
    re.IGNORECASE,
)
_WHY = regex(r"\b(?:why|reasons?|rationale|how come|decided?|decision|rejected|instead of)\b", re.IGNORECASE)
_TURNING_DOWN = regex(
    r"n['’]t\b|\b(?:not|no longer|never|instead of|rather than|against"
    r"|(?:drop|reject|ditch|abandon|avoid|remov)\w*|stop\w*(?: using)?"
    r"|(?:turn\w*|rul\w+|mov\w+|g[ai]ve|g[eo]t) (?:down|out|away|off|up|rid))\b",
    re.IGNORECASE,
)
_WHEN = regex(
    r"(?:and |but |so )?(?:(?:when|(?:on )?what (?:day|date)) (?:did|was|were)|how long ago)\b", re.IGNORECASE
)
_PLEASANTRY = regex(
    r"(?:(?:hi|hello|hey|thanks|thank you|thx|cheers|ok|okay|great|cool|nice|got it|bye)\b[ ,.!]*)+",
    re.IGNORECASE,
)
_DECLARING = regex(
    r"(?:use|prefer|avoid|don['’]t) |(?:\S+ ){1,6}(?:is|are|will|should|must|has|have) ", re.IGNORECASE
)
_OPENS_A_QUESTION = regex(r"(?:when|is|are|do|does|did|can|could|should|have|has|will)\b", re.IGNORECASE)
_CARRYING_ON = regex(
    r"(?:and|but|so|then|also|what about|how about|what else|anything else)\b", re.IGNORECASE
)
_CORRECTING = regex(
    r"(?:(?:no|nope|sorry|oops|wait|actually|not that(?: one)?)\b[ ,.!:;—–-]*)*"
    r"(?:not [^,;]+[,;] (?:but )?)?"
    r"i(?: meant?|(?:['’]m| am| was) (?:asking|talking|thinking) (?:about|of))\b[ ,:]*"
    r"|(?:no|nope)[ ,.!:;—–-]+(?:not [^,;]+[,;] (?:but )?|(?=(?:the|in|on|for|about|last|this) ))"
    r"|not (?:the|that) [^,;]+[,;] (?:but )?"
    r"|(?:sorry|oops), (?!wh|how|thank|never|no\b|my\b|i\b|we\b)(?=\S+(?: \S+)?$)",
    re.IGNORECASE,
)
_REJECTED = regex(r"(?:[,;] ?| )not .*", re.IGNORECASE)
_NOW = regex(rf"\b(?:{LATEST_STATE})\b", re.IGNORECASE)
_THEN_AND_NOW = regex(r"\b(?:first|originally|at the time|used to)\b|, and ", re.IGNORECASE)
_AFTER_DETERMINER = regex(r"\b(?:which|the|our|my|of|what(?= \w+ version)) (\w+)")
_POINTING = word_set("it its that this those these they them their there one he she")
_CHATTER = word_set("""
    briefly continue details elaborate exactly explain go happened mean ok okay rephrase said say shorter
    simpler summarise summarize tell thank thanks
""")
_THE_WHOLE = word_set(
    "conversation document done give going note outcome overview recap session summary tldr"
)
_FEW_WORDS = 3


def to_remember(message: str) -> str:
    """What follows "remember that" and its like."""
    opening = _TO_REMEMBER.match(message)
    return message[opening.end() :] if opening and not message.endswith("?") else ""


def stated_fact(message: str) -> str:
    """The fact that the message states. Empty if it may be a question, which must not be remembered."""
    if explicit := to_remember(message):
        return explicit
    if _ASKING.search(message) or _RECOUNTING.search(message) or corrected_subject(message):
        return ""  # what goes with a question describes what is sought
    return message if len(message.split()) > 2 and _STATING.match(message) else ""


def may_be_statement(message: str) -> bool:
    """As "Tom is away until March" is, though it is taken for a question."""
    return bool(_DECLARING.match(message)) and not (
        _ASKING.search(message) or _OPENS_A_QUESTION.match(message)
    )


def is_pleasantry(message: str) -> bool:
    return bool(_PLEASANTRY.fullmatch(message))


def asks_when(question: str) -> bool:
    return bool(_WHEN.match(question))


def asks_why(question: str) -> bool:
    return bool(_WHY.search(question))


def asks_why_not(question: str) -> bool:
    """As "why did we drop Redis?" does, which a decision for Redis does not answer."""
    return bool(_TURNING_DOWN.search(question))


def why_subject(question: str) -> str:
    """The question without the words that ask for a reason, or say that something was turned down."""
    return _WHY.sub(" ", _TURNING_DOWN.sub(" ", question))


def asks_for_latest(question: str) -> bool:
    return bool(_NOW.search(question)) and not (_THEN_AND_NOW.search(question) or asks_why(question))


def corrected_subject(message: str) -> str:
    """The "the ssh transport" of "no, I meant the ssh transport, not the http one"."""
    opening = _CORRECTING.match(message)
    return _REJECTED.sub("", message[opening.end() :]) if opening else ""


def subject_words(text: str) -> list[str]:
    words = dict.fromkeys(_WORD.findall(fold(text)))
    return [word for word in words if word not in STOP_WORDS and word not in _CHATTER]


def subject_stems(text: str) -> set[str]:
    return set(stem_all(subject_words(text)))


def telling_words(text: str) -> list[str]:
    """Those that can name a subject by themselves."""
    return [word for word in subject_words(text) if not is_filler(word)]


def named_words(question: str) -> list[str]:
    """The telling words, and everyday ones that stand as a name, like the "go" of "which go version"."""
    nouns = _AFTER_DETERMINER.findall(_NOW.sub(" ", fold(question)))
    return telling_words(question) + [word for word in nouns if word in _CHATTER]


def all_stems(text: str) -> set[str]:
    return set(stem_all(_WORD.findall(fold(text))))


def asks_for_the_gist(question: str) -> bool:
    """As "what happened in this session?" does."""
    return _THE_WHOLE.issuperset(subject_words(question))


def follows_up(question: str) -> bool:
    """Whether the question leans on the one before it."""
    points_back = not _POINTING.isdisjoint(_WORD.findall(fold(question))) or _CARRYING_ON.match(question)
    size = len(subject_words(question))
    return size <= _FEW_WORDS if points_back else size <= 1 and not telling_words(question)
