"""Take a sentence apart into what is chosen, what is turned down and why, in words fit to show."""

import re

from engram_store.decision_records import Counterfactual, Draft
from engram_store.decisions.stems import stems
from engram_store.text import Span, one_line

LONGEST_OPTION = 120
LONGEST_REASON = 200

_LONGEST_SENTENCE = 600
_STOPS = (". ", "? ", "! ")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?]\**(?=\s)|(?=\n)|\Z")
_MARKER = re.compile(r"\s*(?:[-*] )?")
_UNCLEAR = re.compile(r"(?i)\A(?:an?|the|\w+ (?:it|them|to|that|this|my))\b|…|, or ")
_CLAUSE_ENDS = (" — ", "; ", ": ", ". ", ", so ", ", which ", ", but ", ", and ")
_MARKUP = re.compile(
    r"\]\([^)\n]*\)|\*\*|`|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])|(?<!\S)@(?=\S*[./])|\[(?=[^]\n]*\]\()"
)
_ASIDE = re.compile(r" \((?:[^()]|\([^()]*\)){18,}\)| \([^)]*\Z")
_BECAUSE = re.compile(
    r",? \(?(?:because(?: of)?|since|given that|as(?= (?:it|we|they|that|this|there)\b)"
    r"|(?=so that |so (?:we|it|they|I) |to avoid |otherwise ))\s?| [—–] | -- (?=\w)"
)
_INSTEAD = re.compile(
    r",? (?:instead of|rather than|in place of|(?:and|but) not)\b|(?:,|\.\.+) ?not\b(?! (?:sure|that|just))"
)
_INSTEAD_FIRST = re.compile(r"(?i)(?:instead of|rather than) ([^,]+), (.+)")
_OVER = re.compile(
    r"(?i)((?:use|prefer|choose|pick|go with) .+?)(?<!\bdo)(?<!\bto)(?<!\bis) (?:over|not) "
    r"(?!to\b|(?:https?|ssh|tls|tcp|udp|the wire|time)\b)(.+)"
)
_FROM_TO = re.compile(
    r"(?i)(?:switch|move|migrate|change|port|rename)\w* (?:(.+?) )?(?:away )?from (.+?) (?:over )?to (.+)"
)
_REPLACE = re.compile(
    r"(?i)(?:replace|swap|drop|ditch) (.+?) (?:with|by|in favou?r of) (.+)|"
    r"(?:go with )?renam\w+ (\S+) to (\S+)"
)
_ONTO = re.compile(r"(?i)(?:switch|move|migrate|put) (?!to )(.+?) (?:back )?(?:to|on|onto) (\S+(?: \S+)?)\Z")
_NOT = re.compile(
    r"(?i)(?:do not|don'?t|never|not|avoid|stop|skip) (?:use |using |do |add )?(.+?)"
    r"(?:(?:[,;]| and) (?:just |instead )?((?:use|keep) .+)|[,;] .*)?\Z"
)
_DONE_AWAY = re.compile(
    r"(?i)(?:\A(?:remove|drop|ditch)|\b(?:not use|get rid of|out of|without)) (?!it\b|th[ia][st]\b)(.+?)"
    r"(?=[,;]| (?:and|but|at all|entirely|from)\b|\Z)"
)
_FOR = re.compile(
    r" (?:for|as) (?!now\b|good\b|it\b|this\b|that\b|is\b|well\b)("
    r"(?:(?!and |but |or |when |if )[^\s,;:]+ ?){1,5})(?=[,;:]|and |but |\Z)"
)
_ADOPTS = re.compile(
    r"(?i)(?:do not |never )?(?:use|adopt|pick|choose|prefer|keep|go|stick|stay|switch|move|migrate)\b"
)
_ARTICLE = re.compile(r"(?i)\A(?:(?:the|these|our|an?|my|just|using|use) )+")
_TRAILING = re.compile(
    r"(?i)(?:[ ,]+(?:instead|or|for that|then|please|here|though|again|maybe|anyway|after all|right))+\Z"
)


def sentence_at(text: str, at: int) -> Span:
    """The sentence around a position, in text whose lines are not wrapped."""
    earliest = max(at - _LONGEST_SENTENCE, 0)
    start = max(
        earliest,
        text.rfind("\n", earliest, at) + 1,
        *(text.rfind(mark, earliest, at) + 2 for mark in _STOPS if mark in text[earliest:at]),
    )
    end = _SENTENCE_END.search(text, at, at + _LONGEST_SENTENCE)
    marker = _MARKER.match(text, start, at)
    return marker.end() if marker else start, end.end() if end else at


def is_unclear(chosen: str) -> bool:
    """Whether it would not make sense on its own."""
    return _UNCLEAR.search(chosen) is not None


def plain(text: str, limit: int = LONGEST_OPTION) -> str:
    """One line without Markdown or closing punctuation."""
    text = text[: 4 * limit]
    if "`" in text or "*" in text or "[" in text or "@" in text:
        text = _MARKUP.sub("", text)
    return one_line(text, limit).strip(" ,;:!?—–").rstrip(".")


def gist(sentence: str) -> str:
    """A reason: one too long to show ends where a clause does."""
    text = _ASIDE.sub("", plain(sentence, 500)) if len(sentence) > LONGEST_REASON else plain(sentence, 500)
    if len(text) <= LONGEST_REASON:
        return text
    end = max(text.rfind(mark, LONGEST_REASON // 3, LONGEST_REASON) for mark in _CLAUSE_ENDS)
    return text[:end] if end > 0 else plain(text, LONGEST_REASON)


def headline(text: str) -> str:
    """With a capital, unless it starts with a name from code."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def brief(text: str, limit: int = LONGEST_OPTION) -> str:
    return plain(_TRAILING.sub("", _ASIDE.sub("", plain(text, 400))), limit)


def option(text: str) -> str:
    return _ARTICLE.sub("", brief(text))


def split_reason(sentence: str) -> tuple[str, str]:
    text = plain(sentence, 500)
    if found := _BECAUSE.search(text):
        reason = text[found.end() :]
        return text[: found.start()], gist(reason.rstrip(")") if "(" not in reason else reason)
    return text, ""


def taken_apart(sentence: str) -> Draft:
    """The sentence is an imperative, such as "use X for S instead of Y, because Z"."""
    claim, reason = split_reason(sentence)
    chosen, rejected, subject = _contrast(brief(claim, 400))
    if _ADOPTS.match(chosen):
        if purpose := _FOR.search(rejected):
            chosen += "" if _FOR.search(chosen) else purpose[0]
            rejected = rejected[: purpose.start()]
        if not subject and (purpose := _FOR.search(chosen)):
            subject = purpose[1]
    options = map(option, _alternatives(rejected))
    return Draft(
        chosen=headline(brief(chosen)),
        rejected=tuple(Counterfactual(each) for each in options if stems(each)),
        reason=reason,
        subject=_ARTICLE.sub("", brief(subject, 60)),
    )


def _contrast(claim: str) -> tuple[str, str, str]:
    """What is chosen, what is not, and the subject if the wording gives it."""
    if found := _INSTEAD_FIRST.match(claim):
        return found[2], found[1], ""
    if found := _INSTEAD.search(claim):
        return claim[: found.start()], re.split(r"[,;:] (?!or )|\.\.", claim[found.end() :])[0].strip(), ""
    if found := _FROM_TO.match(claim):
        return (
            claim[: found.start(2)].removesuffix("from ").removesuffix("away ") + f"to {found[3]}",
            found[2],
            found[1] or "",
        )
    if found := _REPLACE.match(claim):
        return claim, found[1] or found[3], ""
    if found := _OVER.match(claim):
        return found[1], found[2], ""
    if found := _NOT.match(claim):
        return (
            found[2]
            or re.sub(r"(?i)\A(?:not|don'?t) ", "do not ", claim[: found.end(1)]).replace(
                "do not do ", "skip "
            ),
            found[1],
            "",
        )
    found, gone = _ONTO.match(claim), _DONE_AWAY.search(claim)
    return claim, gone[1] if gone else "", found[1] if found else ""


def _alternatives(text: str) -> list[str]:
    """ "Redis or RabbitMQ" is two options; a longer phrase with an "or" in it is one."""
    parts = re.split(r",? or ", text)
    return parts if all(len(part.split()) <= 3 for part in parts) else [text]
