"""Decisions made through the agent's own controls: answered questions, refused calls and plans."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from engram_store.decisions.findings import Statement
from engram_store.decisions.rules.commitments import commitments
from engram_store.decisions.rules.wording import (
    INTERJECTION,
    is_procedure,
    parse_order,
    plain_line,
    shortened,
    split_reason,
    with_capital,
    without_asides,
)
from engram_store.decisions.stems import specificity, stems
from engram_store.model.decisions import Counterfactual, Draft
from engram_store.model.records import Action
from engram_store.patterns import regex
from engram_store.text.plain import one_line, sentences

_LABEL_DECORATION = regex(r"(?i)\A(?:option|approach) \w\b[ :.—–-]+(?=\S)| ?\((?:recommended|current)[^)]*\)")
# Asked to learn a fact, or about the course of the session and not about the product.
_NO_CHOICE = regex(
    r"(?i)\A(?:(?:where|when|what|how|why) )?(?:did|was|were|have you|are you|do you (?:have|see|know))\b"
    r"|\bdo you (?:believe|mean|think)\b|\b(?:like|want) (?:me )?to (?:work on|do next)\b|\bhow autonomous\b"
)
_SESSION_STEP = regex(
    r"(?i)\b(?:(?:force-)?push(?! notif|-based)|commit|amend|open (?:a|the) PR|proceed|continue|go ahead"
    r"|just chatting)\b"
)
_PLAN_TITLE = regex(r"(?i)\A[#*\s]*(?:(?:implementation )?plan(?::| to| for| —| -) *)?(.+)")
_PLAN_REASON = regex(r"(?im)^#+ (?:context|problem|motivation|why|background)\b.*\n+(?![#|`])")
_PLAN_ALTERNATIVE = regex(r"(?m)^.*\b(?:instead of|rather than)\b.*$")


def answered(action: Action, text: str) -> Iterator[Statement]:
    """`text` is the event's, which holds each question followed by its answer."""
    offered = {
        question.text: dict(zip_longest(question.options, question.descriptions, fillvalue=""))
        for question in action.questions
    }
    for question, answer in action.answers:
        options = offered.get(question, {})
        picked = [each for each in options if each == answer or each in answer.split(", ")]
        if (
            _NO_CHOICE.search(question)
            or _are_session_steps(list(options))
            or not answer.strip()
            or (picked and _are_session_steps(picked[:1]))
        ):
            continue
        if not picked and (len(answer) > 300 or "?" in answer or "\n" in answer or not stems(answer)):
            continue
        chosen, reason = (", ".join(map(_option_label, picked)), "") if picked else split_reason(answer)
        others = [
            each
            for each in options
            if each not in picked
            and (picked or 2 * len({*stems(each)} & {*stems(chosen)}) <= len(stems(each)))
        ]
        rejected = [Counterfactual(_option_label(each)) for each in others if stems(each)]
        draft = Draft(
            chosen=with_capital(plain_line(chosen)),
            rejected=tuple(rejected),
            reason=reason,
            subject=_core_question(question),
        )
        start = text.rfind(f"{question} → {answer}")
        end = start + len(f"{question} → {answer}")
        span = max(start, min(end - 400, start + len(question))), end
        setting, against = (" ".join(options[each] for each in side) for side in (picked, others))
        yield Statement(draft, span, "question", setting, against)


def refused(action: Action, content: str, feedback: str) -> list[Statement]:
    """Spans lie in `feedback`. `content` is the text of the refused plan or edit."""
    said = [statement for statement, _ in commitments(feedback)] or objection(feedback)
    for statement in said[:1]:
        if not statement.draft.rejected and (tried := attempt(action, content)):
            statement.draft.rejected = (Counterfactual(tried),)
    for statement in said:
        statement.signal = "refusal"
    return said


def objection(feedback: str) -> list[Statement]:
    """What is said in refusing is an order whatever its form, unless it asks or only steers the session."""
    for start, end in sentences(feedback[:400])[:2]:
        draft = parse_order(INTERJECTION.sub("", feedback[start:end]))
        if (
            feedback[end - 1] != "?"
            and specificity(stems(draft.chosen)) >= 1
            and not is_procedure(draft.chosen)
        ):
            return [Statement(draft, (start, len(feedback)), "refusal")]
    return []


def attempt(action: Action, content: str) -> str:
    """A refused plan or simple command, as a rejected option."""
    if action.kind == "plan":
        return plan_title(content)
    is_plain = action.kind in ("command", "git") and not any(mark in action.target for mark in "|&;\n")
    return one_line(action.target, 80) if is_plain else ""


def plan_title(plan: str) -> str:
    found = _PLAN_TITLE.match(plan)
    return with_capital(without_asides(found[1])) if found else ""


def planned(plan: str, text: str, approved: bool) -> Statement | None:
    """A plan's title says what is to be done, its context why, and an "instead of" what is not."""
    title = plan_title(plan)
    if specificity(stems(title)) < 1.5 or is_procedure(title):
        return None
    start = text.find(plan)
    if not approved:
        draft = Draft(
            chosen=f"Do not follow the plan “{title}”", rejected=(Counterfactual(title),), category="scope"
        )
        return Statement(draft, (start, start + len(plan)), "plan")
    contrasts = (parse_order(line[0].strip("-* ")) for line in _PLAN_ALTERNATIVE.finditer(plan, 0, 4000))
    draft = parse_order(title)
    draft.rejected = draft.rejected or next((each.rejected for each in contrasts if each.rejected), ())
    draft.reason = draft.reason or _plan_reason(plan)
    return Statement(draft, (start, start + len(plan)), "plan")


def _plan_reason(plan: str) -> str:
    found = _PLAN_REASON.search(plan, 0, 2000)
    section = plan[found.end() : found.end() + 500] if found else ""
    return next((shortened(section[a:b]) for a, b in sentences(section)[:1] if section[b - 1] != ":"), "")


def _option_label(text: str) -> str:
    return plain_line(_LABEL_DECORATION.sub("", text))


def _are_session_steps(options: Sequence[str]) -> bool:
    steps = [
        each for each in options if _SESSION_STEP.match(INTERJECTION.sub("", each)) or each.endswith("push")
    ]
    return 2 * len(steps) >= len(options) > 0


def _core_question(question: str) -> str:
    asking = [question[start:end] for start, end in sentences(question) if question[end - 1] == "?"]
    core = asking[0] if asking and len(stems(asking[0])) > 1 else question
    return plain_line(re.sub(r" \([^()]{25,}\)", "", core), 140) + "?"
