"""Find the words that leave something to do: in a reply, a prompt, a recap or a plan."""

import re
from collections.abc import Iterator

from engram_store.decisions.stems import specificity, stems
from engram_store.patterns import regex
from engram_store.text.markdown import without_bold
from engram_store.text.plain import each_sentence
from engram_store.text.statements import is_narration, reads_as_prose, tidy

# Only a line that has one of these words is worth the cost of the patterns below.
_LABEL_HINTS = (
    *(
        "still",
        "left",
        "todo",
        "to do",
        "to-do",
        "remain",
        "open item",
        "open task",
        "open work",
        "follow-up",
    ),
    *("followup", "deferred", "not done", "not yet", "outstanding", "next step", "unfinished"),
)
_DEFERRAL_HINTS = (
    *(" a follow", " a separate", "for later", "until later", "another day", "tomorrow"),
    *("still need", "still ha", " yet", "filed", " to track", "t get to ", " a todo"),
)
_REMINDER_HINTS = ("remind", "note to", "todo:", "later", "next week", *_DEFERRAL_HINTS)

_OPEN_LABEL = (
    r"(?:what['’]s )?(?:still |left )(?:to ?do|to be done|open|pending|outstanding|missing|needed|left)"
    r"|remaining(?: (?:work|tasks?|items?|steps?|to-?dos?))?|what(?:['’]s| is) left|what remains|to-?dos?"
    r"|(?:open|outstanding|unfinished) (?:items?|work|tasks?)|outstanding"
    r"|left for later|not (?:yet )?done(?: yet)?"
    r"|(?:suggested |optional |deferred )?follow-?ups?(?: (?:work|items?|tasks?))?"
    r"|deferred(?: (?:work|items?))?"
)
_LABEL = regex(
    rf"[^\w`|\"]*(?:(?:the|one|two|three|a few|a couple of|some) (?:things? )?)?"
    rf"(?:{_OPEN_LABEL}|(?P<next>next steps?))"
    r"(?: (?:are|(?:before|for|on|from|if|after|to) [^:.]{1,40}))?"
    r"(?: \([^()]{1,40}\))?\s*(?::\s*(?P<inline>.*))?",
    re.IGNORECASE,
)
_ITEM = regex(r"( *)(?:[-*+•]|\d{1,2}[.)]) +(?:\[([ xX])\] +)?(.+)")
_NOTHING = regex(
    r"\W*(?:there(?:['’]s| is| are) )?(?:nothing|none|n/a|no (?:more|open|further|action|follow)|all done)\b"
    r"|(?:all|\d+) (?:tests|checks) pass|.*(?:✅|~~|(?:\(|[—–-] )done\W*\Z)",
    re.IGNORECASE,
)
_ADVICE = regex(r"(?:consider|enjoy|gather|monitor|prioriti[sz]e|review|let me know)\b", re.IGNORECASE)
_POSTPONED = regex(
    r"\b(?:worth|file[d]?|filing|leave|leaving|left|do|defer(?:red|ring)?|flagging)\b[^.;?]{0,60}"
    r"\b(?:as|for|to|in) an? (?:follow-?up|separate (?:PR|pull request|change|ticket))\b"
    r"(?! (?:commit|push|op))"
    r"|\b(?:leave|leaving|left|defer(?:red)?|postponed?)\b[^.;?]{1,80}"
    r"\b(?:for|until) (?:later|another day|tomorrow)\b"
    r"|\bworth a follow-?up\b",
    re.IGNORECASE,
)
# Work that the agent came across and noted for later, unlike an issue that it was asked to write.
_FILED = regex(
    r"\b(?:discovered|found|noticed)\b[^.;?]{0,60}\bfiled\b"
    r"|\bfiled\b[^.;?]{0,60}\b(?:as|for) (?:a )?follow-?up\b|\bleft\b[^.;?]{0,60}\bas a todo\b"
    r"|\b(?:filed|opened) (?:an? )?(?:issue|ticket|bug)\b[^.;?]{0,30} to track\b",
    re.IGNORECASE,
)
_NOT_FILED = regex(
    r"(?:n['’]t|\b(?:not|no|nothing|never|none))(?: \w+){0,2} (?:filed|left|opened)\b", re.IGNORECASE
)
_UNDONE = regex(
    r"\A(?:(?:we|i|you)(?:['’]ll| will)? still (?:need|have) to |i (?:didn['’]t|did not) get to "
    r"|i (?:haven['’]t|have not) (?:\w+ed|run|written|built|done|made|set)\b.*\byet\b)"
    r"|\A(?!no(?:ne|thing)?\b).*\bstill (?:needs? to be|has to be) \w+ed\b",
    re.IGNORECASE,
)
_REFERS_BACK = regex(
    r"(?:it|that|this|they|these|those|both|worth|out of scope|my take|the same)\b", re.IGNORECASE
)
_NAMES_AN_OPTION = regex(r"\b[Oo]ption \(?\w\b|\(\w\)|#\d\b")
_REMINDER = regex(
    r"(?:(?:\A|[,;:—-] |\b(?:and|also|but|please|you|then|later|tomorrow|ok) )remind me"
    r"(?: later| tomorrow)? to|\bnote to self: to|\bnote to self:|\Atodo:|\Afor later:)"
    r" (?P<task>.+)"
    r"|\A(?:(?:ok|and|but|fine),? )?(?:we(?:['’]ll| will| can| should)|i['’]ll|let['’]s) "
    r"(?P<put_off>.+?) (?:(?:for |until )?(?:later|tomorrow|next week|another day)|in a follow-?up)\W*\Z",
    re.IGNORECASE,
)
_RECAP_NEXT = regex(r"\bNext(?: step| action| up)?: (.+)", re.DOTALL)
_SUGGESTED = regex(r"[Tt]he next (?:\w+ )?step (?:is|would be) (?:to )?(\w.{10,250}?)\.(?:\s|\Z)")
_WAITING = regex(
    r"a?wait|nothing|none|ready|you |your |confirm (?:with you|whether (?:you|to))|optionally", re.IGNORECASE
)
_PLAN_STEP = regex(r"(?m)^(?:#{2,4} (?:(?:Step|Phase) )?\d+[.:)]|\d+[.)]|[-*] \[ \]) +(.+)")

_LONGEST_LABEL_LINE = 400
_LONGEST_PROMPT = 1000  # a longer one is mostly pasted
_MOST_ITEMS = 8
_MOST_LINES = 40
_ENOUGH_SAID = 4.0  # the specificity of a sentence that can be understood alone


def listed_items(reply: str) -> Iterator[tuple[str, bool]]:
    """What stands under "Still to do" and the like, each with whether it is only offered as a next step."""
    for text, rest in _lines_with(_LABEL_HINTS, reply):
        if label := _LABEL.fullmatch(text.rstrip()[:_LONGEST_LABEL_LINE]):
            items = [label["inline"]] if label["inline"] else _items_below(rest, text)
            if label["next"]:
                items = _without_advice(items)
            for item in items[:_MOST_ITEMS]:
                if not _NOTHING.match(item) and len(stems(item)) > 1:
                    yield tidy(item), bool(label["next"])


def postponed_work(reply: str) -> Iterator[tuple[str, bool]]:
    """Sentences that put work off, each with whether it only says that something is not done so far."""
    for paragraph, _ in _lines_with(_DEFERRAL_HINTS, reply):
        sentences = [paragraph[start:end] for start, end in each_sentence(paragraph)]
        for index, sentence in enumerate(sentences):
            is_undone = bool(_UNDONE.search(sentence))
            stands_alone = is_undone or bool(_FILED.search(sentence) and not _NOT_FILED.search(sentence))
            if stands_alone or _POSTPONED.search(sentence):
                text = _with_its_subject(tidy(sentence), sentences[:index], stands_alone)
                if text and not (
                    text.endswith(("?", ":")) or is_narration(text) or _NAMES_AN_OPTION.search(text)
                ):
                    yield text, is_undone


def reminders(prompt: str) -> Iterator[str]:
    """What the person asked to be reminded of, or said they would do later."""
    if len(prompt) > _LONGEST_PROMPT or not _lines_with(_REMINDER_HINTS, prompt):
        return
    for start, end in each_sentence(prompt):
        if found := _REMINDER.search(prompt[start:end]):
            task = tidy(found["task"] or found["put_off"])
            if len(stems(task)) > 1 and (found["task"] or not found[0].endswith("?")):
                yield task.rstrip("?")


def next_step(recap: str) -> str:
    """The step that a recap ends with, unless that is to wait for the person."""
    found = _RECAP_NEXT.search(recap)
    return tidy(found[1]) if found and not (_WAITING.match(found[1]) or _ADVICE.match(found[1])) else ""


def suggested_step(reply: str) -> str:
    """The end of a sentence such as "The next step would be to cache the rows"."""
    found = _SUGGESTED.search(reply)
    return tidy(found[1]) if found and not _ADVICE.match(found[1]) else ""


def plan_title(plan: str) -> str:
    first_line = plan.strip().partition("\n")[0]
    return tidy(first_line.lstrip("# ")).removeprefix("Plan: ")


def plan_steps(plan: str) -> list[str]:
    """Its numbered headings if it has any, else its numbered lines and empty checkboxes."""
    steps = list(_PLAN_STEP.finditer("\n".join(_prose_lines(plan))))
    return [tidy(step[1]) for step in [each for each in steps if each[0].startswith("#")] or steps]


def _lines_with(hints: tuple[str, ...], text: str) -> list[tuple[str, list[str]]]:
    """The lines of prose that have one of the hints, without bold marks, each with the lines after it."""
    lower = text.lower()
    held = [hint for hint in hints if hint in lower]
    lines = _prose_lines(text) if held else []
    hinted = [index for index, line in enumerate(map(str.lower, lines)) if any(hint in line for hint in held)]
    return [(without_bold(lines[index]), lines[index + 1 :]) for index in hinted[:_MOST_LINES]]


def _prose_lines(text: str) -> list[str]:
    """Without blocks of code, tables and quotations."""
    prose = "".join(text.split("```")[::2])
    return [line for line in prose.splitlines() if line.strip() and not line.startswith(("|", ">"))]


def _items_below(lines: list[str], label: str) -> list[str]:
    """The outermost items of the list that follows a label. A ticked one is done."""
    items: list[str] = []
    depth = None
    label_item = _ITEM.fullmatch(label)
    for line in lines:
        item = _ITEM.fullmatch(line)
        if item is None and not line.startswith(" "):
            break
        if item:
            depth = len(item[1]) if depth is None else depth
            if len(item[1]) < depth or (label_item and depth <= len(label_item[1])):
                break
            if len(item[1]) == depth and item[2] in (None, " "):
                items.append(item[3])
    return items


def _without_advice(steps: list[str]) -> list[str]:
    """Next steps that are mostly advice are a sign-off, and so are the rest of them."""
    work = [step for step in steps if not _ADVICE.match(tidy(step))]
    return work if 2 * len(work) >= len(steps) else []


def _with_its_subject(sentence: str, before: list[str], stands_alone: bool) -> str:
    """A remark such as "Worth a follow-up" needs the sentence before it. Empty if that does not help."""
    if _REFERS_BACK.match(sentence) or not (stands_alone or specificity(stems(sentence)) >= _ENOUGH_SAID):
        subject = tidy(before[-1]) if before else ""
        sentence = f"{subject} {sentence}" if subject and not _REFERS_BACK.match(subject) else ""
    return sentence if reads_as_prose(sentence) and not sentence.startswith("(") else ""
