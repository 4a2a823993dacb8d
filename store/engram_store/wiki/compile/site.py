"""Where each page lies, and how the two formats write a link and front matter."""

import json
import re
import unicodedata
from collections.abc import Callable, Hashable
from datetime import date
from itertools import chain, count
from urllib.parse import quote

from msgspec import Struct

from engram_store.library.wiki_folders import WikiFormat
from engram_store.sources.notes.files import GENERATED_MARK
from engram_store.text.plain import word_set
from engram_store.wiki.compile.markup import escaped

_UNSAFE = re.compile(r"[^\w .,+()\u0300-\u036f\u0900-\u0e7f-]+")
_UNFIT_FOR_LABEL = re.compile(r"[\[\]|<>`\\*$&]|%%|(?<!\w)#|://")
_LONGEST_NAME = 120  # bytes
_DEVICE = re.compile(r"(?:aux|con|nul|prn|com\d|lpt\d)(?=\.|\Z)", re.IGNORECASE)
# Agents and bundles give files with these names a meaning, and a disk may ignore case.
_RESERVED = word_set("agents claude claude.local gemini index log memory readme skill")

Value = str | int | date


class WikiPage(Struct):
    path: str  # from the wiki's folder, with "/"
    fields: list[str]  # the lines of its front matter
    body: list[str]
    source: str = ""  # in a bundle, a document's id by which a memory recognises its own pages


class Site:
    def __init__(self, format: WikiFormat, is_free: Callable[[str], bool], source: str = "") -> None:
        """`is_free` tells whether engram may write at a path."""
        self.is_bundle = format == "okf"
        self.source = source if self.is_bundle else ""
        self._is_free = is_free
        self._paths: dict[Hashable, str] = {}
        self._taken: set[str] = set()

    def place(self, subject: Hashable, folder: str, name: str) -> str:
        """Give a subject its page, under a name that no other file has in any case."""
        stem = file_name(name)
        if folder and stem.lower() in _RESERVED:
            stem = f"{stem} ({folder.removesuffix('s/')})"
        paths = chain([f"{folder}{stem}.md"], (f"{folder}{stem} ({number}).md" for number in count(2)))
        path = next(each for each in paths if caseless(each) not in self._taken and self._is_free(each))
        self._taken.add(caseless(path))
        self._paths[subject] = path
        return path

    def link(self, subject: Hashable, label: object) -> str:
        """Plain text, for a subject that has no page."""
        path, words = self._paths.get(subject), " ".join(str(label).split())
        if path is None:
            return escaped(words)
        if self.is_bundle:
            return f"[{escaped(words)}](/{quote(path)})"
        return (
            f"[[{path.removesuffix('.md')}|{file_name(words) if _UNFIT_FOR_LABEL.search(words) else words}]]"
        )

    def page(
        self, subject: Hashable, kind: str, title: str, about: str, body: list[str], **facts: Value
    ) -> WikiPage:
        fields: dict[str, Value] = {"title": title, **facts}
        if self.is_bundle:
            fields["description"] = about
        lines = [
            GENERATED_MARK,
            f"type: {kind}",
            *(f"{key}: {_scalar(value)}" for key, value in fields.items()),
        ]
        if self.is_bundle:
            lines.append('generated: {by: "process:engram"}')
        return WikiPage(self._paths[subject], lines, [f"# {escaped(title)}", "", *body], self.source)


def file_name(name: str) -> str:
    """Safe on every system and within a wikilink."""
    spelt = re.sub(r"(?<=\w)#", " sharp", unicodedata.normalize("NFC", name))
    cut = _UNSAFE.sub("-", " ".join(spelt.split())).encode()[:_LONGEST_NAME].decode(errors="ignore")
    stem = re.sub(r"(?i)\.(md)\Z", r"-\1", cut.strip(" .-")) or "unnamed"
    return _DEVICE.sub(r"\g<0>_", stem, 1) if _DEVICE.match(stem) else stem


def caseless(path: str) -> str:
    return unicodedata.normalize("NFC", path).casefold()


def _scalar(value: Value) -> str:
    """A JSON string is a YAML string. Obsidian would find a link even there."""
    if not isinstance(value, str):
        return str(value)
    words = _UNFIT_FOR_LABEL.sub(" ", value).split()
    return json.dumps("".join(filter(str.isprintable, " ".join(words))), ensure_ascii=False)
