"""Commits whose message argues for one way against another. Most commits are no decisions."""

import re

from engram_store.decision_records import OLD_WAY, Counterfactual
from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.contrasts import alternatives
from engram_store.decisions.rules.wording import brief, gist, plain, taken_apart
from engram_store.decisions.stems import stems
from engram_store.records import Action
from engram_store.text import sentences

_LONGEST_BODY = 3000
_CHORE = re.compile(
    r"(?i)\b(?:review|lint\w*|tests?|typos?|docs?|readme|changelog|comments?|wording|messag\w+|format\w*"
    r"|gofmt|clean ?up(?!\Z)|coverage|simplify"
    r"|chore|wip|merge|release|bump|feedback|findings?|nits?|usage|hint|milestone|style|ci)\b(?!/|-)"
    r"|(?:\A|: )(?:show|log|surface|cover|pin|wire|include|sharpen|expose|print|dump|address|document)\b"
    r"|unused"
)
_PREFIX = re.compile(r"\A[\w/.-]+(?:, [\w/.-]+)*(?:\([^)]*\))?!?: (?:\w+/\w+, )?")
_ADDS = re.compile(r"(?i)(?:\A|: )(?:add|implement|create|introduce|support)\b|\Afeat")
_CHOOSES = re.compile(r"(?i)(?:\A|: )(?:use|reuse|replace|switch|keep|default|treat|require|prefer|stop) ")
_ROUTINE = re.compile(
    r"(?i)(?:\A|: )(?:fix|update|harden|tighten|strengthen|tune|restore|improve|prepare|annotate|explain"
    r"|delete|init\w*)\b"
)
_CONTRASTS = re.compile(r"\b(?:instead of|rather than|deliberately|intentionally)\b|(?:\A|: )[Dd]on't ")
_ARGUES = re.compile(
    r"\b(?:[Pp]reviously|used to|no longer|would|never|silently|because|wrong|only|so that)\b"
)
_WRAP = re.compile(r"(?<=\S)\n *(?![\s*-]|\d\.)")
_END = re.compile(r"\n[ \t]*(?:EOF|Co-[Aa]uthored-[Bb]y|🤖)|\"\s*(?:&&|\Z)")
_PREVIOUSLY = re.compile(r"\b(?:[Pp]reviously|[Uu]ntil now|Before this(?: change)?),? ")
_ORDER = re.compile(r"(?:Add|Implement|Use|Make|Introduce|Move|Two|Three|This|[A-Z]\w+ (?:the|an?))\b")
_LABEL = re.compile(r"\A(?:[\w @<>#]{1,28}: |But |Also )")
_PAST = re.compile(
    r"\A(?:\S+ ){1,8}?(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\ba )(?<!\bthe )(?<!\bwith )"
    r"(?:was|built|sent|kept|took|ran|wrote|[a-z]{2,}(?<!emb)(?<!e)ed) (?!on |by |from |in )"
)
_PROBLEM = re.compile(
    r"\b(?:because|since|so|but|would|could|fail\w*|silently|never|wrong\w*|breaks?|[Pp]reviously)\b"
)


def argued(action: Action) -> Statement | None:
    start = action.target.find(action.subject)
    body = _body(action.target, start + len(action.subject))
    main = re.split("; | — ", action.subject)[0]
    if start < 0 or _CHORE.search(main) or not _argues(main, body):
        return None
    prose = _WRAP.sub(" ", body[:900])
    said = [prose[a:b] for a, b in sentences(prose)]
    draft = taken_apart(_PREFIX.sub("", action.subject))
    draft.stated_by = "assistant"
    former, harm = (
        _former_way(next((each for each in said[:5] if _PREVIOUSLY.search(each)), said[0]))
        if said
        else ("", "")
    )
    draft.rejected = draft.rejected or alternatives(body, frozenset(stems(draft.chosen)))[:2]
    if former and not draft.rejected:
        draft.rejected = (Counterfactual(OLD_WAY + former),)
        said = [each for each in said if former[:20] not in plain(each, 500)]
    draft.reason = (
        draft.reason or harm or next((_problem(each) for each in said[:4] if _tells_problem(each)), "")
    )
    if len(stems(draft.chosen)) < 2:
        return None
    return Statement(draft, (start, start + len(action.subject) + len(body)), "commit", body[300:])


def _argues(subject: str, body: str) -> bool:
    """A fix has to name the other way, an addition to give a reason, a bare subject to choose."""
    if _CONTRASTS.search(subject) or _CONTRASTS.search(body):
        return True
    if _ROUTINE.search(subject):
        return False
    explained = len(body.split()) > 10 and not _ADDS.search(subject)
    return bool(explained or _ARGUES.search(body) or _CHOOSES.search(subject))


def _former_way(opening: str) -> tuple[str, str]:
    """A message may open by telling what the code did before, and then what harm that did."""
    told, *rest = re.split(r",? so | — |, (?:which|but) ", _LABEL.sub("", plain(opening, 500)), maxsplit=1)
    if not _PAST.search(told) or _ORDER.match(told) or len(stems(told)) <= 3:
        return "", ""
    return brief(_PREVIOUSLY.sub("", told.partition("; ")[0])), gist(rest[0]) if rest else ""


def _tells_problem(sentence: str) -> bool:
    first = sentence.partition(" ")[0]
    return not (first.isalpha() and first.islower()) and _PROBLEM.search(sentence) is not None


def _problem(sentence: str) -> str:
    return gist(_LABEL.sub("", sentence))


def _body(command: str, start: int) -> str:
    found = _END.search(command, start, start + _LONGEST_BODY)
    return command[start : found.start() if found else start + _LONGEST_BODY]
