"""A note's front matter as plain strings, however broken or hostile it is."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

from engram_store.patterns import regex

MAX_LENGTH = 65_536
MAX_DEPTH = 8

_BLOCK = regex(r"\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_OPENS_WITH_FIELD = regex(
    r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+(?:\Z|\{|\[\[?[\w.-]++\]\]?\n|[\w\"'$@][^:=\n]{0,60}+[:=](?!//))"
)
_PROPERTIES = regex(r"(?:(?:- )?[\w-]++:: .*+(?:\n|\Z))++")  # how Logseq opens a page
_PROPERTY = regex(r"([\w-]++):: (.*)")
_FIELD = regex(r"^(?P<key>[\w.-]++)[ \t]*+[:=](?P<value>.*+)(?:\n[ \t-].*+)*+", re.MULTILINE)
_NULLS = ("", "~", "null")


class FrontMatter(Struct, frozen=True):
    """Keys are in lower case, nested ones joined by a dot. Every value is a list."""

    fields: dict[str, list[str]]
    end: int  # where the body starts

    def values(self, *keys: str) -> list[str]:
        return [value for key in keys for value in self.fields.get(key, ())]

    def first(self, *keys: str) -> str:
        return next(iter(self.values(*keys)), "")


def read_front_matter(text: str) -> FrontMatter:
    block = _BLOCK.match(text, 0, MAX_LENGTH)
    if block and _OPENS_WITH_FIELD.match(block[2]):  # prose between two rules is body
        pairs = _parse(block[2]) or _parse_each_field(block[2])
    elif block := _PROPERTIES.match(text, 0, MAX_LENGTH):
        pairs = _PROPERTY.findall(block[0])
    else:
        return FrontMatter({}, 0)
    fields = defaultdict(list)
    for key, value in pairs:
        if value.strip() not in _NULLS:
            fields[key.lower()].append(value.strip())
    return FrontMatter(dict(fields), block.end())


def _parse(block: str) -> list[tuple[str, str]]:
    """As TOML, or else as YAML. Nothing, if it is neither."""
    import yaml

    try:
        return list(_toml_scalars(tomllib.loads(block), ""))
    except (ValueError, RecursionError):
        pass
    try:
        return [(key, value) for key, value in _yaml_scalars(block) if key]
    except (yaml.YAMLError, ValueError):
        return []


def _parse_each_field(block: str) -> list[tuple[str, str]]:
    """One slip, such as the second colon of `title: Queues: a study`, must not cost the other fields."""
    pairs: list[tuple[str, str]] = []
    for field in _FIELD.finditer(block.partition("\n[")[0]):
        is_words = field["value"].strip()[:1].isalnum()
        pairs += _parse(field[0]) or ([(field["key"], field["value"])] if is_words else [])
    return pairs


def _toml_scalars(value: object, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _toml_scalars(inner, f"{path}.{key}" if path else key)
    elif isinstance(value, list):
        for inner in value:
            yield from _toml_scalars(inner, path)
    else:
        yield path, str(value).lower() if isinstance(value, bool) else str(value)


class _Collection(Struct):
    path: str
    is_mapping: bool
    key: str | None = None  # of the value that comes next

    def place(self, scalar: str) -> str | None:
        """The path of the next node, or None when that node is a key."""
        if not self.is_mapping:
            return self.path
        if self.key is None:
            self.key = scalar[:100]
            return None
        key, self.key = self.key, None
        return f"{self.path}.{key}" if self.path else key


def _yaml_scalars(block: str) -> Iterator[tuple[str, str]]:
    """Reads parser events and builds no objects, so aliases never expand and tags never run."""
    import yaml

    stack = [_Collection("", is_mapping=False)]
    for event in yaml.parse(block, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
        if isinstance(event, yaml.CollectionEndEvent):
            stack.pop()
        elif isinstance(event, yaml.NodeEvent):
            scalar = getattr(event, "value", "")
            path = stack[-1].place(scalar) or ""
            if not isinstance(event, yaml.CollectionStartEvent):
                yield path, scalar
            elif len(stack) < MAX_DEPTH:
                stack.append(_Collection(path, isinstance(event, yaml.MappingStartEvent)))
            else:
                raise ValueError("nested too deep")
