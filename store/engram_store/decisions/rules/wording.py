"""Take a sentence apart into what is chosen, what is turned down and why, in words fit to show."""

import re

from engram_store.decisions.stems import stems
from engram_store.model.decisions import Counterfactual, Draft
from engram_store.text.plain import Span, one_line

LONGEST_OPTION = 120
LONGEST_CHOICE = 160
LONGEST_REASON = 200

_LONGEST_SENTENCE = 600
_STOPS = (". ", "? ", "! ", ".) ")
_SENTENCE_END = re.compile(r"[.!?\n](?:(?<=\n)|(?<!e\.g\.)(?<!i\.e\.)[*\"”)]*(?=\s))")
_MARKER = re.compile(r"\s*(?:[-*] )?")
_UNCLEAR = re.compile(
    r"(?i)\A(?:an?|the|(?:do not )?\w+ (?:it|them|to|that|those|this|my))\b|…|, or |\bthere\Z"
)
_CLAUSE_ENDS = (" — ", "; ", ": ", ". ", ", so ", ", which ", ", and ")
_PHRASE_ENDS = (", ", " and ", " when ", " whenever ", " while ", " with ", " so ")
_MARKUP = re.compile(
    r"\]\([^)\n]*\)|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])|(?<!\S)@(?=\S*[./])|\[(?=[^]\n]*\]\()"
)
_ASIDE = re.compile(r" \((?:[^()]|\([^()]*\)){18,}\)| \([^)]*\Z| -- .+? --(?= )")
_BECAUSE = re.compile(
    r",? \(?(?:because(?: of)?|since|given that|as(?= (?:it|we|they|that|this|there)\b)"
    r"|(?=so that |so (?:we|it|they|I) |to avoid |to prevent |for simplicity|otherwise ))\s?| [—–] "
    r"| -- (?=\w)"
    r"|, (?=(?:it|they|nobody|no one)(?:['’](?:s|re)| (?!should)\w+) |(?:we|I) don['’]?t (?:want|need) )"
)
_INSTEAD = re.compile(
    r",? (?:instead of|rather than|in place of|(?:and|but) not)\b"
    r"|(?:,|\.\.+) ?not\b(?! (?:sure|that|just))(?: by| as)?"
)
_INSTEAD_FIRST = re.compile(r"(?i)(?:instead of|rather than) ([^,]+), (.+)")
_OVER = re.compile(
    r"(?i)((?:use|prefer|choose|pick|go with) .+?)(?<!\bdo)(?<!\bto)(?<!\bis) (?:over|not) "
    r"(?!to\b|(?:https?|ssh|tls|tcp|udp|the wire|time)\b)(.+)"
)
_FROM_TO = re.compile(
    r"(?i)(?:switch|move|migrate|change|port"
    r"|rename)\w* (?:((?:(?! to ).)+?) )?(?:away )?from (.+?) (?:over )?to (.+)"
)
_REPLACE = re.compile(
    r"(?i)(?:replace|swap|drop|ditch) (.+?) (?:with|by|in favou?r of) (.+)|"
    r"(?:go with )?renam\w+ (\S+) to (\S+)"
)
_ONTO = re.compile(r"(?i)(?:switch|move|migrate|put) (?!to )(.+?) (?:back )?(?:to|on|onto) (\S+(?: \S+)?)\Z")
_NOT = re.compile(
    r"(?i)(?:do not|don['’]?t|never|not|no(?= (?-i:[A-Z]|more ))|avoid|stop|skip) (?:more |use "
    r"|using |do |add )?(.+?)"
    r"(?:(?:[,;]| and) (?:just |instead )?((?:use|keep) (?!it\b).+)|[,;] .*)?\Z"
)
_REMEDY = re.compile(r" by \w+ing | (?:too |at all )?and (?:build|make|let|have|add|move|switch|write|read) ")
_NOT_THIS_BUT = re.compile(r"(?i)(?:do not|don['’]?t) ([^,;]+)[,;] (?:just )?(.+) instead\Z")
_NEGATION = re.compile(r"(?i)\A(?:not|don['’]?t) ")
_DONE_AWAY = re.compile(
    r"(?i)(?:\A(?:remove|drop|ditch|swap out|disable|revert|refuse|reject)|\b(?:not use|get rid of|out of"
    r"|(?<!\()without)) (?!it\b|th[ia][st]\b)(.+?)"
    r"(?=[,;]| (?:and|but|at all|entirely|from)\b|\Z)"
)
_FOR = re.compile(
    r" (?:for|as) (?!now\b|good\b|it\b|this\b|that\b|is\b|well\b)("
    r"(?:(?!and |but |or |when |if )[^\s,;:]+ ?){1,5})(?=[,;:]|and |but |\Z)"
)
_ADOPTS = re.compile(
    r"(?i)(?:do not |never )?(?:use|adopt|pick|choose|prefer|keep|go|stick|stay|switch|move|migrate)\b"
)
_USES = re.compile(r"(?:Use|Go with|Switch to) (\S+(?: \S+){0,2}?)(?: for (.+))?")
_ARTICLE = re.compile(r"(?i)\A(?:(?:the|these|our|an?|my|just|using|use) )+")
_LAST_WORDS = (
    *("instead", "or", "for that", "then", "please", "here", "though", "again", "maybe", "anyway"),
    *("after all", "right", "entirely", "at all"),
)
_TRAILING = re.compile(rf"(?i)(?:[ ,]+(?:{'|'.join(_LAST_WORDS)}))+\Z")


def sentence_at(text: str, at: int) -> Span:
    """The sentence around a position, in text whose lines are not wrapped."""
    earliest = max(at - _LONGEST_SENTENCE, 0)
    start = max(earliest, text.rfind("\n", earliest, at) + 1)
    for mark in _STOPS:
        if (stop := text.rfind(mark, start, at)) >= 0:
            start = stop + len(mark)
    end = _SENTENCE_END.search(text, at, at + _LONGEST_SENTENCE)
    marker = _MARKER.match(text, start, at)
    last = end.end() - (end[0] == "\n") if end else min(at + _LONGEST_SENTENCE, len(text))
    return marker.end() if marker else start, last


def is_unclear(chosen: str) -> bool:
    """Whether it would not make sense on its own."""
    return _UNCLEAR.search(chosen) is not None


def plain(text: str, limit: int = LONGEST_OPTION) -> str:
    """One line without Markdown or closing punctuation."""
    text = text[: 4 * limit]
    text = text.replace("`", "").replace("**", "")
    if "*" in text or "[" in text or "@" in text:
        text = _MARKUP.sub("", text)
    return one_line(text, limit).strip(" ,;:!?—–").rstrip(".")


def gist(sentence: str, limit: int = LONGEST_REASON) -> str:
    """A sentence too long to show ends where a clause does."""
    text = _ASIDE.sub("", plain(sentence, 500)) if len(sentence) > limit else plain(sentence, 500)
    if len(text) <= limit:
        return text
    for marks in (_CLAUSE_ENDS, _PHRASE_ENDS):
        if (end := max(text.rfind(mark, limit // 3, limit) for mark in marks)) > 0:
            return _ASIDE.sub("", text[:end]).rstrip(",")
    return plain(text, limit)


def headline(text: str) -> str:
    """With a capital, unless it starts with a name from code."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def brief(text: str, limit: int = LONGEST_OPTION) -> str:
    line = plain(text, 400)
    if "(" in line:
        line = _ASIDE.sub("", line)
    if line.lower().endswith(_LAST_WORDS):
        line = _TRAILING.sub("", line)
    return gist(line, limit) if len(line) > limit else line


def option(text: str) -> str:
    return _ARTICLE.sub("", brief(text)).removesuffix(" for now").removesuffix(" for this")


def split_reason(sentence: str) -> tuple[str, str]:
    text = plain(sentence, 500)
    if found := _BECAUSE.search(text):
        reason = text[found.end() :]
        return text[: found.start()], gist(reason.rstrip(")") if "(" not in reason else reason)
    return text, ""


def taken_apart(sentence: str) -> Draft:
    """The sentence is an imperative, such as "use X for S instead of Y, because Z"."""
    claim, reason = split_reason(sentence)
    if swapped := _NOT_THIS_BUT.match(claim):
        claim = f"{swapped[2]} instead of {swapped[1].removeprefix('use ')}"
    chosen, rejected, subject = _contrast(brief(claim, 400))
    if _ADOPTS.match(chosen):
        if purpose := _FOR.search(rejected):
            chosen += "" if _FOR.search(chosen) else purpose[0]
            rejected = rejected[: purpose.start()]
        if not subject and (purpose := _FOR.search(chosen)):
            subject = purpose[1]
    options = map(option, _alternatives(rejected))
    return Draft(
        chosen=headline(brief(chosen, LONGEST_CHOICE)),
        rejected=tuple(Counterfactual(each) for each in options if stems(each)),
        reason=reason,
        subject=_ARTICLE.sub("", brief(subject, 60)),
    )


def take_over(draft: Draft, earlier: str) -> None:
    """After "Use Sentry for errors", a bare "use Rollbar instead" is on errors too, and against Sentry."""
    old, new = _USES.fullmatch(earlier), _USES.fullmatch(draft.chosen)
    if old and new and not new[2] and old[1] != new[1]:
        draft.chosen += f" for {old[2]}" if old[2] else ""
        draft.rejected, draft.subject = (Counterfactual(option(old[1])),), option(old[2] or "")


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
        refusal = _NEGATION.sub("do not ", claim[: found.end(1)]).replace("do not do ", "skip ")
        put_off = " until " in found[1]  # it is still to be done
        return found[2] or refusal, "" if put_off else _REMEDY.split(found[1], 1)[0], ""
    found, gone = _ONTO.match(claim), _DONE_AWAY.search(claim)
    return claim, gone[1] if gone else "", found[1] if found else ""


def _alternatives(text: str) -> list[str]:
    """ "Redis or RabbitMQ" is two options; a longer phrase with an "or" in it is one."""
    parts = re.split(r",? or ", text)
    return parts if all(len(part.split()) <= 3 for part in parts) else [text]
