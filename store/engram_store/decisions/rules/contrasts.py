"""The options that a text says were done away with. The assistant names them more often than the person."""

import re
from functools import lru_cache

from engram_store.decisions.rules.cues import Cue
from engram_store.decisions.rules.wording import option, plain
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Counterfactual

_CONTRAST = Cue(
    r"(?: instead of| rather than|[Rr]eplace[sd](?! by| with)|[Dd]ropped|[Rr]emoved(?= the)"
    r"|(?:[Ss]witch|[Cc]hang)ed [^\n.]{0,40}?from) ",
    *("instead of", "rather than", "eplace", "ropped", "emoved the", "witched", "hanged from"),
)
_UNREADABLE = re.compile(
    r'[<{·|]|\A[^"]*"\Z|\A(?:it|that|them|via|guess\w*|being|just|only)\b| (?:it|there)\Z'
)
_SENTENCE_END = re.compile(r"[.!?:]\s|\n\s*[-*\n]|\Z")
_OPTION_END = re.compile(
    r"[,;:] | [—–(]| -- | (?:so|because|since|which|with|to|when|entirely|and (?:the|it|now))\b"
)


def alternatives(text: str, about: frozenset[str]) -> tuple[Counterfactual, ...]:
    """Only from sentences that are on the matter which `about` holds the stems of."""
    return tuple(
        Counterfactual(name)
        for name, said in _contrasts(text)
        if specificity(about & said) >= min(1, specificity(about))
        and specificity(frozenset(stems(name)) - about) >= 1
    )


@lru_cache(maxsize=8)  # one reply is read for each decision in work
def _contrasts(text: str) -> list[tuple[str, frozenset[str]]]:
    """Each option that the text does away with, and the stems of its sentence."""
    found = []
    for sign in _CONTRAST.find(text):
        start = max(text.rfind(mark, 0, sign.start()) for mark in (". ", ".\n", "\n\n", "\n- ")) + 1
        end = _SENTENCE_END.search(text, sign.end(), sign.end() + 300)
        after = plain(text[sign.end() : end.start() if end else sign.end() + 300], 300)
        name = option(_OPTION_END.split(after, 1)[0])
        if len(name) < 100 and not _UNREADABLE.search(name):
            found.append((name, frozenset(stems(f"{text[start : sign.start()][-300:]} {after}"))))
    return found
