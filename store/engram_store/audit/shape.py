"""The rules for a folder that has an index: `orphan`, `too-long` and `no-related`."""

import re
from collections.abc import Iterator
from itertools import accumulate, takewhile

from engram_store.audit.folder import MEMORY_INDEX, Folder
from engram_store.audit.page import NOTE_LINK, Page
from engram_store.audit.report import AuditFinding
from engram_store.model.records import Link

_FILE_NAME = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.md\b")
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_]++")  # Chinese and Japanese put no spaces between words
_POINTER = re.compile(r"\b(?:also|related(?: to)?|see|this (?:file|note|page))\b", re.IGNORECASE)
_CONTINUATION = re.compile(r"[ \t]++\S|[^\W\d]")


def orphans(folder: Folder) -> Iterator[AuditFinding]:
    reached = _reached(folder)
    for page, index in _under_an_index(folder):
        if page not in reached and not page.is_conventional:
            message = f"No chain of links leads here from {index.name}"
            yield page.finding(
                "orphan", _title_line(page), message, f"List it in {index.name}, or delete it."
            )


def too_long(folder: Folder) -> Iterator[AuditFinding]:
    limits = folder.settings
    for page, _ in _under_an_index(folder):
        if page.path.name == MEMORY_INDEX:
            yield from _past_what_is_loaded(page, limits.max_memory_lines, limits.max_memory_bytes)
        elif folder.is_index(page):
            fix = "Keep one line for each file, and move the facts into themed files."
            yield from _over(page, limits.max_index_lines, "an index", fix)
        elif _is_themed(folder, page):
            yield from _over(page, limits.max_lines, "a themed file", _split_fix(page))


def no_related(folder: Folder) -> Iterator[AuditFinding]:
    for page, _ in _under_an_index(folder):
        if _is_themed(folder, page):
            yield from _check_related(folder, page)


def _under_an_index(folder: Folder) -> Iterator[tuple[Page, Page]]:
    for page in folder.pages.values():
        index = folder.index_over(page)
        if index and not index.is_generated and not page.is_generated:
            yield page, index


def _is_themed(folder: Folder, page: Page) -> bool:
    return not (folder.is_index(page) or page.is_conventional or page.is_record)


def _title_line(page: Page) -> int:
    return page.line_at(page.headings[0].start) if page.headings else 1


def _reached(folder: Folder) -> set[Page]:
    homes = {index.path.parent for index in folder.indexes}
    waiting = [index for index in folder.indexes if homes.isdisjoint(index.path.parent.parents)]
    reached = set(waiting)
    while waiting:
        page = waiting.pop()
        named = _named_in(folder, page) if folder.is_index(page) else ()
        fresh = {*folder.links[page], *named} - reached
        reached |= fresh
        waiting += fresh
    return reached


def _named_in(folder: Folder, index: Page) -> Iterator[Page]:
    """An agent follows a bare file name in an index as well as it does a link."""
    for name in _FILE_NAME.findall(index.text):
        if page := folder.pages.get(folder.resolve(index, Link(name)) or ""):
            yield page


def _over(page: Page, limit: int, kind: str, fix: str) -> Iterator[AuditFinding]:
    if (length := page.text.rstrip().count("\n") + 1) > limit:
        yield page.finding("too-long", limit + 1, f"{length} lines; {kind} may have {limit}", fix)


def _past_what_is_loaded(page: Page, max_lines: int, max_bytes: int) -> Iterator[AuditFinding]:
    sizes = accumulate(len(line.encode()) + 1 for line in page.lines[:max_lines])
    loaded = sum(size <= max_bytes for size in sizes)
    if "".join(page.lines[loaded:]).strip():
        message = f"The agent loads {max_lines} lines or {max_bytes:,} bytes, and sees nothing from here on"
        yield page.finding(
            "too-long", loaded + 1, message, "Move the detail into topic files and link to them."
        )


def _split_fix(page: Page) -> str:
    sections = [section for section in page.outline.sections if len(section.headings) > 1]
    if len(sections) < 2:
        return "Split it by theme, and list the new files in the index."
    longest = max(sections, key=lambda section: section.end - section.start)
    return f"Move “{longest.headings[-1]}” to a file of its own, and list that in the index."


def _check_related(folder: Folder, page: Page) -> Iterator[AuditFinding]:
    section = folder.related_lines(page)
    links = {link.line: link for link in page.outline.links if link.line in section}
    if not section:
        heading = next(iter(folder.settings.related_headings), "Related")
        fix = f"End with “## {heading}”: links to the neighbouring files, each with its reason."
        yield page.finding("no-related", _title_line(page), f"No {heading} section", fix)
    elif not links and not any(page.lines[line - 1].strip() for line in section[1:]):
        fix = "Link to the neighbouring files, each with its reason."
        yield page.finding("no-related", section[0], "The Related section is empty", fix)
    for line, link in links.items():
        if _reason_words(page, line, section.stop, links) < folder.settings.min_reason_words:
            message = f"The link to “{link.target}” gives no reason"
            fix = "Say after the link what a reader will find there."
            yield page.finding("no-related", line, message, fix, about=link.target)


def _reason_words(page: Page, line: int, end: int, links: dict[int, Link]) -> int:
    """The words beside a link, on its line and on those that continue it."""
    following = takewhile(
        lambda later: later not in links and _CONTINUATION.match(page.lines[later - 1]), range(line + 1, end)
    )
    item = " ".join(page.lines[number - 1] for number in (line, *following))
    return len(_WORD.findall(_POINTER.sub("", NOTE_LINK.sub("", item))))
