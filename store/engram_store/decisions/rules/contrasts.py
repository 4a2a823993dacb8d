"""The options that a text says were done away with. The assistant names them more often than the person."""

import re
from collections.abc import Iterator

from engram_store.decision_records import Counterfactual
from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.wording import option, plain
from engram_store.decisions.stems import mass, stems

_CONTRAST = Cue(
    r"(?: instead of| rather than|(?<!is)(?<!be)(?<!are) used to|[Rr]eplace[sd](?! by| with)|[Dd]ropped"
    r"|[Rr]emoved(?= the)"
    r"|(?:[Ss]witch|[Cc]hang|[Mm]igrat)(?:ed|ing) [^\n.]{0,40}?from) ",
    *(
        "instead of",
        "rather than",
        "used to",
        "eplace",
        "ropped",
        "emoved the",
        "witched",
        "hanged",
        "igrated",
    ),
)
_UNREADABLE = re.compile(r"[<{·|]|\A(?:it|that|them)\b| it\Z")
_SENTENCE_END = re.compile(r"[.!?:]\s|\n\s*[-*\n]|\Z")
_OPTION_END = re.compile(
    r"[,;:] | [—–(]| -- | (?:so|because|since|which|with|to|when|entirely|and (?:the|it|now))\b"
)


def alternatives(text: str, about: frozenset[str]) -> tuple[Counterfactual, ...]:
    """Only from sentences that are on the matter which `about` holds the stems of."""
    found = []
    for before, after in _contrasts(text):
        name = option(_OPTION_END.split(after, 1)[0])
        own = frozenset(stems(name)) - about
        kept = about.intersection(stems(f"{before} {after}"))
        if (
            mass(own) >= 1
            and mass(kept) >= min(1.5, mass(about))
            and len(name) < 100
            and not _UNREADABLE.search(name)
        ):
            found.append(Counterfactual(name))
    return tuple(found)


def _contrasts(text: str) -> Iterator[tuple[str, str]]:
    """What the sentence says before each sign of a contrast, and after it."""
    for sign in _CONTRAST.find(text):
        start = max(text.rfind(mark, 0, sign.start()) for mark in (". ", ".\n", "\n\n", "\n- ")) + 1
        end = _SENTENCE_END.search(text, sign.end(), sign.end() + 300)
        yield text[start : sign.start()][-300:], plain(text[sign.end() : end.start() if end else None], 300)
