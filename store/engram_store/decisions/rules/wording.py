"""Parse a sentence into what is chosen, what is turned down and why, in words fit to show."""

import re

from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import LONGEST_CHOICE, Counterfactual, Draft
from engram_store.patterns import regex
from engram_store.text.markdown import plain_text
from engram_store.text.plain import Span, one_line, sentences

LONGEST_OPTION = 120
LONGEST_REASON = 200

INTERJECTIONS = (
    "(?:(?:ok(?:ay)?|yes|yeah|yep|sure|no|nah|so|then|now|well|hmm+|oh|but|and|or|also|actually|maybe|please"
    r"|just|great|good|fine|right|alright|wait|however|i think|i guess|i feel like|on second thought)"
    r"\b[ ,.!:]*)*"
)
INTERJECTION = regex(rf"(?i)\A{INTERJECTIONS}")

_LINE = regex(r"\S.*")
_SESSION_NOUNS = (
    r"commit\w*|push(?=\Z| (?:it|th|and|to))|rebase|PRs?|pull request|branch|going|in mind|working|agents?"
    "|questions?|up to date|(?:the|th[ie]se?|that|those|my|your|all|any|no) changes?"
)
_SESSION_VERBS = (
    "is|are|say|chat|go through|assume|plan|try to|verify|search|explore|(?:re-?)?run|check|see|look|test"
    "|try again|start|continue|move on|focus|think|talk|discuss|review|explain|tell|show|give|help|find"
    r"|figure|confirm|know|understand|take a|read|reply|answer|describe|list|ask|use \S+ to (?:run|launch)"
)
_PROCEDURE = regex(
    rf"(?i)(?:do not |never |always |only )?(?:(?:\w+ ){{0,3}}(?:{_SESSION_NOUNS})|{_SESSION_VERBS})\b"
    r"|.*\b(?:(?:sub-?|review )agents?|this (?:one )?session|(?:any|(?:the|your) \S+) tools?|your plan"
    r"|commits|yet)\b"
)
_UNCLEAR = regex(r"(?i)\A(?:an?|the|(?:do not )?\w+ (?:it|them|that|those|this|my))\b|…|, or |\bthere\Z")
_CLAUSE_ENDS = (" — ", "; ", ": ", ". ", ", so ", ", which ", ", and ")
_PHRASE_ENDS = (", ", " and ", " when ", " whenever ", " while ", " with ", " so ")
_FILE_MENTION = regex(r"(?<!\S)@(?=\S*[./])")
_ASIDE = regex(r" \((?:[^()]|\([^()]*\)){18,}\)| \([^)]*\Z| -- .+? --(?= )")
_BECAUSE = regex(
    r",? \(?(?:because(?: of)?|since|given that|as(?= (?:it|we|they|that|this|there)\b)"
    r"|(?=so that |so (?:we|it|they|I) |to avoid |to prevent |for simplicity|otherwise ))\s?| [—–] "
    r"| -- (?=\w)"
    r"|, (?=(?:it|they|nobody|no one)(?:['’](?:s|re)| (?!should)\w+) |(?:we|I) don['’]?t (?:want|need) )"
)
_INSTEAD = regex(
    r",? (?:instead of|rather than|in place of|(?:and|but) not)\b"
    r"|(?:,|\.\.+) ?not\b(?! (?:sure|that|just))(?: by| as)?"
)
_INSTEAD_FIRST = regex(r"(?i)(?:instead of|rather than) ([^,]+), (.+)")
_OVER = regex(
    r"(?i)((?:use|prefer|choose|pick|go with) .+?)(?<!\bdo)(?<!\bto)(?<!\bis) (?:over|not) "
    r"(?!to\b|(?:https?|ssh|tls|tcp|udp|the wire|time)\b)(.+)"
)
_FROM_TO = regex(
    r"(?i)(?:switch|move|migrate|change|port"
    r"|rename)\w* (?:((?:(?! to ).)+?) )?(?:away )?from (.+?) (?:over )?to (.+)"
)
_REPLACE = regex(
    r"(?i)(?:replace|swap|drop|ditch) (.+?) (?:with|by|in favou?r of) (.+)|"
    r"(?:go with )?renam\w+ (\S+) to (\S+)"
)
_ONTO = regex(r"(?i)(?:switch|move|migrate|put) (?!to )(.+?) (?:back )?(?:to|on|onto) (\S+(?: \S+)?)\Z")
_NOT = regex(
    r"(?i)(?:do not|don['’]?t|never|not|no(?= (?-i:[A-Z]|more ))|avoid|stop|skip) (?:more |use "
    r"|using |do |add )?(.+?)"
    r"(?:(?:[,;]| and) (?:just |instead )?((?:use|keep) (?!it\b).+)|[,;] .*)?\Z"
)
_REMEDY = regex(r" by \w+ing | (?:too |at all )?and (?:build|make|let|have|add|move|switch|write|read) ")
_NOT_THIS_BUT = regex(r"(?i)(?:do not|don['’]?t) ([^,;]+)[,;] (?:just )?(.+) instead\Z")
_NEGATION = regex(r"(?i)\A(?:not|don['’]?t) ")
_DONE_AWAY = regex(
    r"(?i)(?:\A(?:remove|drop|ditch|swap out|disable|revert|refuse|reject)|\b(?:not use|get rid of|out of"
    r"|(?<!\()without)) (?!it\b|th[ia][st]\b)(.+?)"
    r"(?=[,;]| (?:and|but|at all|entirely|from)\b|\Z)"
)
_FOR = regex(
    r" (?:for|as) (?!now\b|good\b|it\b|this\b|that\b|is\b|well\b)("
    r"(?:(?!and |but |or |when |if )[^\s,;:]+ ?){1,5})(?=[,;:]|and |but |\Z)"
)
_ADOPTS = regex(
    r"(?i)(?:do not |never )?(?:use|adopt|pick|choose|prefer|keep|go|stick|stay|switch|move|migrate)\b"
)
_OTHER_WAY = regex(
    r" (?:instead of|rather than|(?:[Rr]eplace[sd]|[Ss]witched from)(?! by| with)) "
    r"(?!(?:it|that|them|via|being|just|only|per)\b)([^<{|\"]+?)"
    r"(?=[,;:] | [—–(]| -- | (?:so|because|since|which|with|to|when|and (?:the|it|now))\b|\Z)"
)
_OTHER_WAY_SIGNS = ("instead of", "rather than", "eplace", "witched from")
_USES = regex(r"(?:Use|Go with|Switch to) (\S+(?: \S+){0,2}?)(?: for (.+))?")
_SHORT_NAME = regex(r"\d|[A-Z]\Z")  # such as 2**8 or C, which have no stems
_ARTICLE = regex(r"(?i)\A(?:(?:the|these|our|an?|my|just|using|use) )+")
_LAST_WORDS = (
    *("instead", "or", "for that", "then", "please", "here", "though", "again", "maybe", "anyway"),
    *("after all", "right", "entirely", "at all"),
)
_TRAILING = regex(rf"(?i)(?:[ ,]+(?:{'|'.join(_LAST_WORDS)}))+\Z")


def message_sentences(text: str) -> list[Span]:
    """Nobody wraps the lines of a message, so each line also ends a sentence."""
    return [line.span() for span in sentences(text) for line in _LINE.finditer(text, *span)]


def is_procedure(order: str) -> bool:
    """Whether it steers the session, as "commit and push" does, and leaves the product as it is."""
    return _PROCEDURE.match(order) is not None


def is_unclear(chosen: str) -> bool:
    """Whether it would not make sense on its own."""
    return _UNCLEAR.search(chosen) is not None


def plain_line(text: str, limit: int = LONGEST_OPTION) -> str:
    """One line without Markdown or closing punctuation."""
    text = _FILE_MENTION.sub("", plain_text(text[: 4 * limit]))
    return one_line(text, limit).strip(" ,;:!?—–").rstrip(".")


def shortened(sentence: str, limit: int = LONGEST_REASON) -> str:
    """The sentence as plain text, cut at the end of a clause if it is too long."""
    text = _ASIDE.sub("", plain_line(sentence, 500)) if len(sentence) > limit else plain_line(sentence, 500)
    if len(text) <= limit:
        return text
    for marks in (_CLAUSE_ENDS, _PHRASE_ENDS):
        if (end := max(text.rfind(mark, limit // 3, limit) for mark in marks)) > 0:
            return _ASIDE.sub("", text[:end]).rstrip(",")
    return plain_line(text, limit)


def with_capital(text: str) -> str:
    """With a capital, unless it starts with a name from code."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text


def without_asides(text: str, limit: int = LONGEST_OPTION) -> str:
    """Like `shortened`, and also without trailing words such as "please"."""
    line = plain_line(text, 400)
    if "(" in line:
        line = _ASIDE.sub("", line)
    if line.lower().endswith(_LAST_WORDS):
        line = _TRAILING.sub("", line)
    return shortened(line, limit) if len(line) > limit else line


def option_name(text: str) -> str:
    return _ARTICLE.sub("", without_asides(text)).removesuffix(" for now").removesuffix(" for this")


def split_reason(sentence: str) -> tuple[str, str]:
    text = plain_line(sentence, 500)
    if found := _BECAUSE.search(text):
        reason = text[found.end() :]
        return text[: found.start()], shortened(reason.rstrip(")") if "(" not in reason else reason)
    return text, ""


def parse_order(sentence: str) -> Draft:
    """The sentence is an imperative, such as "use X for S instead of Y, because Z"."""
    claim, reason = split_reason(sentence)
    if swapped := _NOT_THIS_BUT.match(claim):
        claim = f"{swapped[2]} instead of {swapped[1].removeprefix('use ')}"
    chosen, rejected, subject = _contrast(without_asides(claim, 400))
    if _ADOPTS.match(chosen):
        if purpose := _FOR.search(rejected):
            chosen += "" if _FOR.search(chosen) else purpose[0]
            rejected = rejected[: purpose.start()]
        if not subject and (purpose := _FOR.search(chosen)):
            subject = purpose[1]
    options = map(option_name, _alternatives(rejected))
    return Draft(
        chosen=with_capital(without_asides(chosen, LONGEST_CHOICE)),
        rejected=tuple(Counterfactual(each) for each in options if stems(each) or _SHORT_NAME.match(each)),
        reason=reason,
        subject=_ARTICLE.sub("", without_asides(subject, 60)),
    )


def inherit_subject(draft: Draft, earlier: str) -> None:
    """After "Use Sentry for errors", a bare "use Rollbar instead" is on errors too, and against Sentry."""
    old, new = _USES.fullmatch(earlier), _USES.fullmatch(draft.chosen)
    if old and new and not new[2] and old[1] != new[1]:
        draft.chosen += f" for {old[2]}" if old[2] else ""
        draft.rejected = (Counterfactual(option_name(old[1])),)
        draft.subject = option_name(old[2] or "")


def options_passed_over(text: str, choice: frozenset[str]) -> tuple[Counterfactual, ...]:
    """What the text says that a choice replaces, from sentences that share the choice's stems."""
    options: list[str] = []
    paragraphs = [each for each in text.split("\n\n") if any(sign in each for sign in _OTHER_WAY_SIGNS)]
    for sentence in (
        plain_line(each[start:end], 500) for each in paragraphs for start, end in sentences(each)
    ):
        if specificity(choice.intersection(stems(sentence))) >= min(1, specificity(choice)):
            options += map(option_name, _OTHER_WAY.findall(sentence))
    return tuple(Counterfactual(each) for each in options if _is_option(each, choice))


def _is_option(text: str, choice: frozenset[str]) -> bool:
    """One short everyday word, such as "ref", names no option."""
    is_telling = " " in text or len(text) > 4 or not text.islower()
    return is_telling and specificity(set(stems(text)) - choice) >= 1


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
    """Two options in "Redis or RabbitMQ"; a longer phrase with an "or" in it is one."""
    parts = re.split(r",? or ", text)
    return parts if all(len(part.split()) <= 3 for part in parts) else [text]
