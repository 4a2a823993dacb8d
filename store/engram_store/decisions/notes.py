"""Find the decisions of a note: architecture decision records, and sections that say they hold decisions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime

from engram_store.decisions.findings import Statement, decision_id, to_finding
from engram_store.decisions.rules.wording import (
    option_name,
    parse_order,
    plain_line,
    shortened,
    split_reason,
    without_asides,
)
from engram_store.decisions.stems import stems
from engram_store.model.decisions import Counterfactual, Draft, Finding
from engram_store.model.records import NoteVersion, Outline, Section
from engram_store.patterns import regex
from engram_store.text.plain import Span, sentences

_MOST_OPTIONS = 8

_NUMBERING = r"(?:\d+[.)]? )?"
_DECISION_HEADING = regex(rf"(?i){_NUMBERING}(?:the |final )?decision(?: outcome)?(?:\Z|:)")
_DECISIONS_HEADING = regex(
    rf"(?i){_NUMBERING}(?!open|pending|deferred)(?:\w+ ){{0,2}}(?:decisions(?: made| taken)?|decision log)\Z"
)
_OPTIONS = regex(r"(?i)\b(?:alternatives?|options|rejected)\b")
_WHY = regex(r"(?i)\b(?:rationale|why|reasons?|drivers)\b")
_CONTEXT = regex(r"(?i)\b(?:context|problem|motivation|background)\b")
_STATUS = regex(r"(?im)^[#*\- ]*status[*: ]*\s*[*_\"']*(\w+)")
_LABELLED = regex(r"(?im)^[-*> ]*(?:decision|decided)\**:\** *(\S.*)")
_BULLET = regex(r"(?m)^(?:[-*+]|\d+[.)]) +(?!\[ \])(\S.*(?:\n +[^-*\s].*)*)")
_LEAD = regex(
    r"(?i)\A(?:\d{4}-\d\d-\d\d\W+)?(?:.{0,40}\bdecision is to |we(?:['’]ve| have)? (?:decided|agreed) to "
    r"|we(?: will|['’]ll| shall)? (?!chose|picked|are))?"
)
_AGAINST = regex(r"(?i)\A(?:we(?:['’]ve| have)? )?(?:decided against|rejected|ruled out) ")
_DATE = regex(r"(?im)^[-* ]*date[*: ]+(\d{4}-\d\d-\d\d)")
_COLON_REASON = regex(r"((?:instead of|rather than|, not) [^:]+): ")
_CHOSE = regex(r"(?i)\A(?:chosen option:|(?:we )?(?:chose|picked|went with|are going with)) ")
_TITLE_NUMBER = regex(r"(?i)\A(?:ADR[- ]?)?\d+\W+")
_ROW = regex(r"(?m)^\|(.*)\|[ \t]*$")
_CELL_END = regex(r"(?<!\\)\|")
_OPEN = ("proposed", "draft", "open", "pending")
_STARS = regex(r"\*\*|(?<![\w*])\*(?=\w)|(?<=\w)\*(?![\w*])")
_PARTS = regex(r": | [—–-] |\. ")


def note_decisions(note_id: str, version: NoteVersion, outline: Outline, at: float) -> list[Finding]:
    """Ids come from the words and not their place, so a correction survives edits elsewhere in the note."""
    text = version.text
    if "ecision" not in text and "ecided" not in text and "DECISION" not in text:
        return []
    findings: dict[str, Finding] = {}
    for statement, retired in _statements(text, outline):
        if not stems(statement.draft.chosen):
            continue
        statement.draft.stated_by = "note"
        dated = _parse_day(statement.day)
        statement.signal = "record" if outline.dated or dated else "note"
        finding = to_finding(statement, text, note_id, version.anchor, dated or at)
        # Stars do not count: stored corrections hold ids that were made without them.
        finding.id = decision_id(note_id, _STARS.sub("", finding.chosen), _STARS.sub("", finding.subject))
        finding.retired = retired
        findings.setdefault(finding.id, finding)
    return list(findings.values())


def _parse_day(day: str) -> float:
    try:
        return datetime.fromisoformat(day).timestamp()
    except (ValueError, OverflowError, OSError):
        return 0


def _statements(text: str, outline: Outline) -> Iterator[tuple[Statement, bool]]:
    """Each with whether the note says that it no longer holds."""
    beneath: dict[tuple[str, ...], list[Section]] = defaultdict(list)
    for section in outline.sections:
        for depth in range(len(section.headings) + 1):
            beneath[section.headings[:depth]].append(section)
    for section in outline.sections:
        *above, heading = section.headings or ("",)
        if _DECISION_HEADING.match(heading):
            yield from _record(text, outline, section, beneath[section.headings[:-1]])
        elif _DECISIONS_HEADING.match(heading):
            yield from ((each, False) for each in _list_items(text, section) or _table_rows(text, section))
        elif labelled := list(_LABELLED.finditer(text, section.start, section.end)):
            yield from ((_statement(text, line.span(1)), False) for line in labelled)
        elif (
            above
            and _DECISIONS_HEADING.match(above[-1])
            and not _has_own_decision(section, beneath[section.headings])
        ):
            yield _from_heading(text, section), False


def _record(
    text: str, outline: Outline, section: Section, family: list[Section]
) -> Iterator[tuple[Statement, bool]]:
    """An ADR. `family` is all sections under its title, which give status, context and options."""
    parent = section.headings[:-1]
    declared = _STATUS.search(text, family[0].start if len(parent) > 1 else 0, family[-1].end)
    status = declared[1].lower() if declared else ""
    inline = section.headings[-1].partition(":")[2].strip()
    spans = _sentences(text, section)
    if status in ("proposed", "draft") or not (spans or inline):
        return
    statement = (
        _statement(text, (spans[0][0], section.end))
        if spans
        else Statement(Draft(chosen=""), (section.start, section.end), "note")
    )
    draft = statement.draft
    title = _TITLE_NUMBER.sub("", parent[-1] if parent else outline.title)
    if inline:
        statement.draft = draft = parse_order(inline)
    draft.subject = draft.subject or parse_order(title).subject or plain_line(title)
    draft.reason = draft.reason or _first_under(text, family, _WHY) or _first_under(text, family, _CONTEXT)
    draft.rejected = _options(text, family, draft) or draft.rejected
    if not outline.dated and (date := _DATE.search(text, family[0].start, family[-1].end)):
        statement.day = date[1]
    draft.category = "architecture" if declared else None
    if status == "rejected":
        draft.rejected = (Counterfactual(draft.chosen),)
        draft.chosen = f"Do not {draft.chosen[:1].lower()}{draft.chosen[1:]}"
    yield statement, status in ("superseded", "deprecated", "obsolete")


def _statement(text: str, span: Span) -> Statement:
    """The first sentence decides; a later one may say why."""
    body = text[slice(*span)][:2000]
    said = [body[start:end] for start, end in sentences(body)] or [body]
    first = _COLON_REASON.sub(r"\1 — ", _AGAINST.sub("avoid ", plain_line(said[0], 500)))
    draft = parse_order(
        _LEAD.sub("", _CHOSE.sub("use ", first.replace('"', "") if _CHOSE.match(first) else first))
    )
    if not draft.reason and said[1:] and "\n" not in body[: body.find(said[1])].replace(said[0], ""):
        draft.reason = shortened(said[1])
    return Statement(draft, span, "note")


def _list_items(text: str, section: Section) -> list[Statement]:
    bullets = [each.span(1) for each in _BULLET.finditer(text, section.start, section.end)]
    prose = [
        span
        for span in _sentences(text, section)
        if re.match(r"We (?:chose|decided|use|will|picked)\b", text[slice(*span)])
    ]
    return [_statement(text, span) for span in bullets or prose]


def _table_rows(text: str, section: Section) -> list[Statement]:
    """One for each row. Columns are known by their headings."""
    rows = list(_ROW.finditer(text, section.start, section.end))
    headings = [each.lower() for each in _cells(rows[0])] if rows else []
    statements = (_row(dict(zip(headings, _cells(row), strict=False)), row) for row in rows[2:])
    return [each for each in statements if each]


def _row(cells: dict[str, str], row: re.Match[str]) -> Statement | None:
    def under(*names: str) -> str:
        return next((cell for heading, cell in cells.items() if heading.startswith(names)), "")

    choice, decision = under("choice", "chosen"), under("decision")
    if not (choice or decision) or under("status").lower() in _OPEN:
        return None
    draft = parse_order(choice or decision)
    draft.subject = (choice and decision) or under("topic", "subject", "question") or draft.subject
    draft.reason = shortened(under("why", "reason", "rationale")) or draft.reason
    others = map(option_name, under("alternative", "rejected").split(", "))
    draft.rejected += tuple(Counterfactual(each) for each in others if each.strip("-"))
    return Statement(draft, row.span(), "note", day=under("date"))


def _cells(row: re.Match[str]) -> list[str]:
    return [plain_line(each, 500) for each in _CELL_END.split(row[1])]


def _from_heading(text: str, section: Section) -> Statement:
    """Under "Decisions", a heading names each. A first sentence that only leads into a list says less."""
    heading, spans = plain_line(section.headings[-1]), _sentences(text, section)
    draft = parse_order(_TITLE_NUMBER.sub("", heading))
    from_text = _statement(text, (spans[0][0], section.end)).draft if spans else None
    if from_text and from_text.rejected and not draft.rejected:
        from_text.subject, draft = from_text.subject or heading, from_text
    elif spans and not draft.reason and (text[spans[0][1] - 1] != ":" or spans[0][1] - spans[0][0] > 60):
        draft.reason = shortened(text[slice(*spans[0])])
    return Statement(draft, (section.start, section.end), "note")


def _has_own_decision(section: Section, beneath: list[Section]) -> bool:
    return any(
        each.headings[:-1] == section.headings and _DECISION_HEADING.match(each.headings[-1])
        for each in beneath
    )


def _options(text: str, family: list[Section], draft: Draft) -> tuple[Counterfactual, ...]:
    options: dict[Span | str, Counterfactual] = {}
    for section in family:
        for name, rest in _named_options(text, section):
            option = without_asides(re.sub(r"(?i)\Aoption \w\W+", "", name))
            words = stems(name)
            if words and not set(words) <= set(stems(draft.chosen)) and "chosen" not in name.lower():
                known = options.get(option.lower())
                options[option.lower()] = Counterfactual(option, (known and known.concern) or _concern(rest))
    return tuple(options.values())[:_MOST_OPTIONS]


def _named_options(text: str, section: Section) -> Iterator[tuple[str, str]]:
    *above, heading = section.headings or ("",)
    if len(above) > 1 and _OPTIONS.search(above[-1]):
        yield heading, "\n".join(text[slice(*span)] for span in _sentences(text, section))
    elif _OPTIONS.search(heading):
        for bullet in _BULLET.finditer(text, section.start, section.end):
            name, *rest = _PARTS.split(plain_line(bullet[1], 500), 1)
            yield (name, rest[0]) if rest else split_reason(name)


def _concern(text: str) -> str:
    lines = [line for line in text.splitlines() if not line.startswith(("Good", "Pro"))] or [""]
    worst = next((line for line in lines if re.match(r"(?i)bad|cons?\b|rejected", line)), lines[0])
    return shortened(re.sub(r"(?i)\A(?:bad|cons?|rejected)\b\W*(?:because )?", "", worst))


def _first_under(text: str, family: list[Section], heading: re.Pattern[str]) -> str:
    sections = (each for each in family if len(each.headings) > 0 and heading.search(each.headings[-1]))
    spans = (span for section in sections for span in _sentences(text, section))
    return next((shortened(text[start:end]) for start, end in spans), "")


def _sentences(text: str, section: Section) -> list[Span]:
    """Without the heading's."""
    start = section.start
    if text.startswith("#", start):
        start = text.find("\n", start, section.end) + 1 or section.end
    return [(start + a, start + b) for a, b in sentences(text[start : min(section.end, start + 4000)])]
