"""The outline of a note: its title, summary, tags, links, sections and date."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from engram_store.model.records import Outline, Section
from engram_store.patterns import regex
from engram_store.sources.notes import excalidraw
from engram_store.sources.notes.files import NOTE_SUFFIXES, is_markdown
from engram_store.sources.notes.front_matter import FrontMatter, read_front_matter
from engram_store.sources.notes.link_syntax import find_links, front_matter_links
from engram_store.sources.notes.links import page_name
from engram_store.sources.notes.plain_formats import plain_structure
from engram_store.text.markdown import plain_note_text
from engram_store.text.plain import one_line
from engram_store.text.prose import HIDDEN, Heading, Prose, read_prose

TITLE_LENGTH = 200
SUMMARY_LENGTH = 300

_DATE_KEYS = ("date", "created", "timestamp", "generated.at")
_TAG_KEYS = ("tags", "tag", "taxonomies.tags")
# Front matter with no other keys is no passage: these are found by the title, or only steer a program.
_INDEXED_ELSEWHERE = {
    *("title", "aliases", "alias", *_TAG_KEYS, *_DATE_KEYS),
    *("updated", "modified", "layout", "draft", "publish", "cssclass", "cssclasses", "excalidraw-plugin"),
}
_SAVED_BY_AGENT = {"author": ["agent"]}  # engram's own mark
_DATE = regex(r"(?<!\d)((?:19|20)\d\d)([-_./]?)(\d\d)\2(\d\d)(?:\d{4}|\d{6})?(?!\d)")
_TAG = regex(r"#(?<!\S#)([\w/-]++)")
_NOT_A_TAG = regex(r"[\d/_-]++|(?=[a-f]*\d)(?:[0-9a-f]{6}|[0-9a-f]{8})", re.IGNORECASE)  # #12, #ff8800
_PARAGRAPH = regex(r"^(?:[^\S\n]*+\S.*+\n?)++", re.MULTILINE)
_LINE_MARKER = regex(r"^[ \t>]*+(?:\[!\w++\][+-]?|(?:[-*+]|\d{1,9}[.)]) (?:\[.\] )?)?", re.MULTILINE)


def outline(text: str, path: str) -> Outline:
    name = path.replace("\\", "/").rpartition("/")[2]
    if is_markdown(name) or not name.lower().endswith(NOTE_SUFFIXES):
        return _markdown_outline(excalidraw.without_scene(text), name)
    front, headings = plain_structure(text, name)
    return _outline(text, name, front, Prose(text, headings), headings)


def _markdown_outline(text: str, name: str) -> Outline:
    front, is_drawing = read_front_matter(text), excalidraw.is_drawing(text)
    if is_drawing:
        front = replace(front, end=excalidraw.after_banner(text, front.end))
    prose = read_prose(text, front.end)
    titles = [each for each in prose.headings if not (is_drawing and each.text in excalidraw.HEADINGS)]
    note = _outline(text, name, front, prose, titles)
    return replace(
        note,
        tags=_unique([*note.tags, *_inline_tags(prose.text)]),
        links=(*front_matter_links(text[: front.end]), *find_links(text, prose.text)),
    )


def _outline(text: str, name: str, front: FrontMatter, prose: Prose, titles: list[Heading]) -> Outline:
    """The title is the stated one, else the first of `titles` at level 1, else the file's name."""
    heading = next((each.text for each in titles if each.level == 1), "")
    body = list(_sections(text, front.end, prose.headings))
    summary = front.first("description", "summary") or _first_paragraph(text, prose.text, body)
    has_own_words = not (_INDEXED_ELSEWHERE.issuperset(front.fields) or front.fields == _SAVED_BY_AGENT)
    return Outline(
        title=one_line(front.first("title", "name") or heading or page_name(name), TITLE_LENGTH),
        summary=one_line(summary, SUMMARY_LENGTH),
        aliases=_unique(_aliases(front)),
        tags=_unique(_stated_tags(front)),
        sections=(*(_span(text, (), 0, front.end) if has_own_words or not body else ()), *body),
        dated=_date([*front.values(*_DATE_KEYS), name]),
    )


def _sections(text: str, body_start: int, headings: list[Heading]) -> Iterator[Section]:
    yield from _span(text, (), body_start, headings[0].start if headings else len(text))
    trail: list[Heading] = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        trail = [*(outer for outer in trail if outer.level < heading.level), heading]
        names = tuple(each.text[:TITLE_LENGTH] for each in trail if each.text)
        body = _span(text, names, heading.end, following.start if following else len(text))
        has_subsections = following is not None and following.level > heading.level
        # A heading with nothing under it is its own text, or its words could never be found.
        yield from body if body or has_subsections else _span(text, names, heading.start, heading.end)


def _span(text: str, headings: tuple[str, ...], start: int, end: int) -> list[Section]:
    """The section without the blank lines around it, or none if it is all blank."""
    content = text[start:end].rstrip()
    indent = len(content) - len(content.lstrip())
    first_line = content.rfind("\n", 0, indent) + 1
    return [Section(headings, start + first_line, start + len(content))] if content else []


def _first_paragraph(text: str, prose: str, sections: Iterable[Section]) -> str:
    """The first that reads as words: badges, tables, code and rows of tags are passed over."""
    for section in sections:
        for match in _PARAGRAPH.finditer(prose, section.start, section.end):
            lines = zip(match[0].split("\n"), text[match.start() : match.end()].split("\n"), strict=False)
            kept = "\n".join(line for shown, line in lines if shown.strip(HIDDEN + " =-"))
            words = plain_note_text(_LINE_MARKER.sub("", kept[: 8 * SUMMARY_LENGTH]))
            if not words.startswith(("|", "<", "#", ":", ".. ", "//")) and any(map(str.isalpha, words)):
                return words
    return ""


def _aliases(front: FrontMatter) -> Iterator[str]:
    listed = front.values("aliases")
    for value in front.values("alias"):
        listed += value.split(",")
    return (one_line(_unlinked(alias), TITLE_LENGTH) for alias in listed)


def _unlinked(value: str) -> str:
    return value.strip().removeprefix("[[").removesuffix("]]")


def _stated_tags(front: FrontMatter) -> Iterator[str]:
    for value in front.values(*_TAG_KEYS):
        parts = value.split(",") if "," in value else value.split(" #")
        yield from (one_line(_unlinked(part), TITLE_LENGTH).lstrip("#") for part in parts)


def _inline_tags(prose: str) -> Iterator[str]:
    return (tag.rstrip("/") for tag in _TAG.findall(prose) if not _NOT_A_TAG.fullmatch(tag))


def _unique(names: Iterable[str]) -> tuple[str, ...]:
    """The first spelling of each, ignoring case."""
    spellings: dict[str, str] = {}
    for name in filter(None, names):
        spellings.setdefault(name.casefold(), name)
    return tuple(spellings.values())


def _date(candidates: Iterable[str]) -> float:
    return next(filter(None, map(_parse_date, candidates)), 0.0)


def _parse_date(written: str) -> float:
    """A full ISO time, else a day anywhere in the text. Without an offset it is local time."""
    day = _DATE.search(written)
    if not day:
        return 0.0
    for form in (written, f"{day[1]}-{day[3]}-{day[4]}"):
        try:
            return datetime.fromisoformat(form).timestamp()
        except (ValueError, OverflowError, OSError):
            continue
    return 0.0
