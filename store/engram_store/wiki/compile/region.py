"""Join what engram writes in a page with what the person added to it."""

import re
from collections.abc import Iterable
from urllib.parse import quote
from zlib import crc32

from msgspec import Struct

from engram_store.sources.notes.files import GENERATED_REGION
from engram_store.sources.notes.front_matter import read_front_matter
from engram_store.text.checksum import checksum
from engram_store.text.plain import word_set
from engram_store.wiki.compile.site import WikiPage

_ADVICE = "Rewritten by engram compile. Write above or below this part."
_END = "<!-- engram:end -->"
_BEGIN_LINE = re.compile(rf"^{GENERATED_REGION} ?(\w*)[^\n>]*>\n?", re.MULTILINE)
_END_LINE = re.compile(rf"^{_END}\n?", re.MULTILINE)
_FIELD = re.compile(r"^(?=[^\s-])", re.MULTILINE)
_OWN_KEYS = word_set("date first_seen generated generator last_seen okf_version sessions title type")
_REWORDABLE = ("description", "title", "type")
_MOVED = "## Moved here from the generated part"

LineChecksums = frozenset[int]  # a CRC32 of each line that engram last wrote in a page, so no text is kept


class Additions(Struct):
    """The person's part of a page."""

    fields: list[str] = []
    before: str = ""
    after: str = ""
    edited: bool = False  # whether they changed engram's part too

    def __bool__(self) -> bool:
        return bool(self.fields or self.before.strip() or self.after.strip())


def line_checksums(page: WikiPage) -> LineChecksums:
    return frozenset(map(_line_checksum, (*page.fields, *page.body)))


def additions_in(text: str, page: WikiPage, written: LineChecksums) -> Additions:
    """Lines that the person put or changed within engram's part move to just below it."""
    start = read_front_matter(text).end
    begin = _BEGIN_LINE.search(text, start)
    first = begin.end() if begin else start
    end = _END_LINE.search(text, first)
    inside, after = (text[first : end.start()], text[end.end() :]) if end else (text[first:], "")
    lines = inside.split("\n")
    edited = not begin or begin[1] != _body_checksum(lines)
    if edited and (theirs := _unknown(lines, written | line_checksums(page))):
        after = f"\n{_MOVED}\n\n{theirs}\n{after}"
    before = text[start : begin.start()] if begin else ""
    return Additions(_their_fields(text[:start], page, written), before, after, edited)


def page_text(page: WikiPage, additions: Additions) -> str:
    theirs = set(map(_key, additions.fields))
    fields = [*(each for each in page.fields if _key(each) not in theirs), *additions.fields]
    source = f" from:{quote(page.source)}" if page.source else ""
    begin = f"{GENERATED_REGION} {_body_checksum(page.body)}{source} {_ADVICE} -->"
    front, body = "\n".join(fields), "\n".join(page.body).strip()
    return f"---\n{front}\n---\n{additions.before}{begin}\n\n{body}\n\n{_END}\n{additions.after}"


def _their_fields(front_matter: str, page: WikiPage, written: LineChecksums) -> list[str]:
    own = _OWN_KEYS.union(map(_key, page.fields))

    def is_theirs(field: str) -> bool:
        if _line_checksum(field) in written:
            return False
        return _key(field) not in own or bool(written and _key(field) in _REWORDABLE)

    inside = "\n".join(front_matter.strip().split("\n")[1:-1])
    return [field.rstrip("\n") for field in _FIELD.split(inside) if field.strip() and is_theirs(field)]


def _unknown(lines: list[str], known: LineChecksums) -> str:
    kept = (line if _line_checksum(line) not in known else "" for line in lines)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n").rstrip()


def _body_checksum(lines: Iterable[str]) -> str:
    return checksum("\n".join(filter(None, map(str.rstrip, lines))))[:8]


def _line_checksum(line: str) -> int:
    """Ignores spacing and quotes, which editors change in lines that the person did not touch."""
    return crc32("".join(line.replace('"', "").replace("'", "").split()).encode())


def _key(field: str) -> str:
    return field.partition(":")[0].strip()
