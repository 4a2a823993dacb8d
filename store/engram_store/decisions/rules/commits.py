"""Commits whose message argues for one way against another. Most commits are no decisions."""

import re

from engram_store.decisions.findings import Statement, is_refusal
from engram_store.decisions.rules.wording import (
    LONGEST_OPTION,
    options_passed_over,
    parse_order,
    plain_line,
    shortened,
    with_capital,
)
from engram_store.decisions.stems import stems
from engram_store.model.decisions import LONGEST_CHOICE, Counterfactual
from engram_store.model.records import Action
from engram_store.patterns import regex
from engram_store.text.plain import sentences

_LONGEST_BODY = 3000
_EXPLANATION_WORDS = 10
_CHORE = regex(
    r"(?i)\b(?:review|lint\w*|tests?|typos?|docs?|readme|changelog|comments?|wording|messag\w+|format\w*"
    r"|gofmt|clean ?up(?!\Z)|coverage|simplify"
    r"|chore|wip|merge|release|bump|feedback|findings?|nits?|usage|hint|milestone|style|ci)\b(?!/|-)"
    r"|(?:\A|: )(?:show|log|surface|cover|pin|wire|include|sharpen|expose|print|dump|address|document)\b"
    r"|unused"
)
_PREFIX = regex(r"\A[\w/.-]+(?:, [\w/.-]+)*(?:\([^)]*\))?!?: (?:\w+/\w+, )?")
_ADDS = regex(r"(?i)(?:\A|: )(?:add|implement|create|introduce|support)\b|\Afeat")
_CHOOSES = regex(
    r"(?i)(?:use|reuse|replace|switch|keep|default|treat|require|prefer|stop|disable|drop|remove|revert"
    r"|restore(?!.* and )|pin|standardi[sz]e|migrate|defer|reject|exclude|only|never|always"
    r"|move(?= .+ out of )) "
)
_TIDYING = regex(
    r"(?i)\A(?:tests?|lint|style)\b|\b(?:unused|dead|stale|stray|redundant|duplicate\w*|typos?|comments?"
    r"|wording|remaining|leftover|debug)\b"
)
_ROUTINE = regex(r"(?i)(?:\A|: )(?:fix|update)\b")
_ARGUMENT = regex(r"instead of|rather than|reviously|no longer|would|silently|because|so that")
_END = regex(r"\n[ \t]*(?:EOF|Co-[Aa]uthored-[Bb]y|🤖)|\"\s*(?:&&|\Z)")
_PREVIOUSLY = regex(r"(?:Previously|previously|Until now|Before this(?: change)?),? ")
_ORDER = regex(
    r"(?:Adds?|Implement|Use|Make|Introduce|Move|Set|Extract|Configure|Two|Three|This"
    r"|(?!Previously|Before|When|If|After|Once)[A-Z]\w+ (?:the|an?|both|all))\b"
)
_WAS = regex(r"\A(?!.*\bnow\b).*\b(?:was|were|had|didn't|used to)\b")
_CONSEQUENCE = regex(r"(,? so | — |, which |, but )")
_NO_SUBJECT = regex(r"(?:never|only|did|didn't|was|had|[a-z]+ed) ")
_PURPOSE = regex(r"(?<= because ).+|(?<= since ).+|(?<=\w) (?:so|to avoid|to prevent) \w.+")
_LABEL = regex(r"\A(?:[\w @<>#]{1,28}: |But |Also )")
_PAST = regex(
    r"\A(?:\S+ ){1,8}?(?<!\bis )(?<!\bare )(?<!\bbe )(?<!\ba )(?<!\bthe )(?<!\bwith )"
    r"(?:was|built|sent|kept|took|ran|wrote|[a-z]{2,}(?<!emb)(?<!e)ed) (?!on |by |from |in )"
)
_PROBLEM = regex(
    r"\b(?:would|could|failed|silently|wrong\w*|breaks?|broke|[Pp]reviously|used to|was|were|had|didn't"
    r"|doesn't|can't|cannot|isn't|but the|unset)\b"
)


def commit_decision(action: Action) -> Statement | None:
    """The subject is the choice. The body may give the reason, the other option and the old behaviour."""
    start = action.target.find(action.subject)
    subject = action.subject
    body = _body(action.target, start + len(action.subject))
    if start < 0 or not _argues(re.split("; | — ", subject)[0], body):
        return None
    said = [" ".join(body[first:last].split()) for first, last in sentences(body[:900])[:5]]
    draft = parse_order(_PREFIX.sub("", subject))
    draft.stated_by = "assistant"
    on_the_past = [each for each in said if _PREVIOUSLY.search(each)] or [
        each for number, each in enumerate(said[:3]) if _is_past(each) and (not number or _WAS.search(each))
    ]
    before = on_the_past[0] if on_the_past else ""
    former, harm = _old_behaviour(before)
    draft.rejected = draft.rejected or options_passed_over(body, frozenset(stems(draft.chosen)))[:2]
    if former and (not draft.rejected or is_refusal(draft.chosen)):
        draft.rejected += (Counterfactual(former, is_old_behaviour=True),)
        said = [each for each in said if former[:20] not in plain_line(each, 500)]
    draft.reason = draft.reason or harm or _reason(said[:4])
    only_announces = _ADDS.search(subject) and not (draft.reason or draft.rejected)
    if only_announces or len(stems(draft.chosen)) + bool(draft.rejected) < 2:
        return None
    span = start, start + len(action.subject) + len(body)
    return Statement(draft, span, "commit", body[300:], before if former else "")


def commit_headline(subject: str) -> str:
    """Without a prefix such as "fix(api):"."""
    return with_capital(plain_line(_PREFIX.sub("", subject), LONGEST_CHOICE))


def _argues(subject: str, body: str) -> bool:
    """A verb of choice is enough, a fix or an addition must argue its case, and the rest must explain."""
    if _CHOOSES.match(_PREFIX.sub("", subject)):
        return not _TIDYING.search(subject)
    if _CHORE.search(subject):
        return False
    if _ADDS.search(subject) or _ROUTINE.search(subject):
        return _ARGUMENT.search(f"{subject} {body}") is not None
    return body.count(" ") >= _EXPLANATION_WORDS


def _old_behaviour(opening: str) -> tuple[str, str]:
    """A message may open by telling what the code did before, and then what harm that did."""
    clause, *rest = _CONSEQUENCE.split(_LABEL.sub("", plain_line(opening, 500)), 1)
    is_past = _is_past(clause)
    clause = _PREVIOUSLY.sub("", clause.partition("; ")[0])
    if not is_past or len(stems(clause)) <= 3:
        return "", ""
    harm = shortened(_as_sentence(*rest)) if rest else ""
    return shortened(clause, LONGEST_OPTION), harm


def _is_past(sentence: str) -> bool:
    unlabelled = _LABEL.sub("", sentence)
    return bool(_PREVIOUSLY.match(unlabelled) or (_PAST.search(unlabelled) and not _ORDER.match(unlabelled)))


def _as_sentence(joint: str, clause: str) -> str:
    """After "which" or "but" a clause may lack its subject."""
    clause = clause.removeprefix("but ").removeprefix("and ")
    if "which" in joint:
        return f"this {clause}"
    return f"it {clause}" if _NO_SUBJECT.match(clause) else clause


def _reason(said: list[str]) -> str:
    """The trouble that a message tells of, or else the purpose. A sentence that only describes is neither."""
    for number, sentence in enumerate(_LABEL.sub("", each) for each in said if _is_whole(each)):
        if _PROBLEM.search(sentence) and not _ORDER.match(sentence):
            return shortened(sentence)
        if number < 2 and (purpose := _PURPOSE.search(sentence)):
            return shortened(sentence if _is_past(sentence) else purpose[0])
    return ""


def _is_whole(sentence: str) -> bool:
    return not sentence.endswith(":") and sentence.count("(") == sentence.count(")")


def _body(command: str, start: int) -> str:
    found = _END.search(command, start, start + _LONGEST_BODY)
    return command[start : found.start() if found else start + _LONGEST_BODY]
