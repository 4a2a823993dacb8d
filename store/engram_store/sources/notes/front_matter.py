"""A note's front matter as plain strings, however broken or hostile it is."""

import re
from collections import defaultdict
from collections.abc import Iterator

from msgspec import Struct

MAX_LENGTH = 65_536
MAX_DEPTH = 8

_BLOCK = re.compile(r"\s*+(---|\+\+\+)[ \t]*+\n(.*?)^(?:\1|\.\.\.)[ \t]*+$\n?", re.DOTALL | re.MULTILINE)
_OPENS_WITH_FIELD = re.compile(
    r"(?:[ \t]*+(?:#.*+)?\n)*+[ \t]*+(?:\Z|\{|\[[\w.]++\]\n|[\w\"'$@][^:=\n]{0,60}+[:=](?!//))"
)
_FIELD_OR_ITEM = re.compile(r"^(?:([\w.-]++)[ \t]*+[:=]|[ \t]*+- )(.*)", re.MULTILINE)
_LIST_ITEM = re.compile(r"\"[^\"]*+\"|[^,\s][^,]*+")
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
    if not block or not _OPENS_WITH_FIELD.match(block[2]):  # prose between two rules is body
        return FrontMatter({}, 0)
    fields = defaultdict(list)
    for key, value in _parse_yaml(block[2]) or _salvage(block[2]):
        if value.strip() not in _NULLS:
            fields[key.lower()].append(value.strip())
    return FrontMatter(dict(fields), block.end())


def _parse_yaml(block: str) -> list[tuple[str, str]]:
    import yaml

    try:
        return [(key, value) for key, value in _scalars(block) if key]
    except (yaml.YAMLError, ValueError):
        return []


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


def _scalars(block: str) -> Iterator[tuple[str, str]]:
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


def _salvage(block: str) -> Iterator[tuple[str, str]]:
    """Line by line, for TOML and for YAML that does not parse."""
    key = ""
    for named, written in _FIELD_OR_ITEM.findall(block):
        key, value = named or key, written.strip()
        if value.startswith("[") and value.endswith("]") and not value.startswith("[["):
            yield from ((key, _unquote(item)) for item in _LIST_ITEM.findall(value[1:-1]))
        elif value.count("[") == value.count("]") and value not in ("|", ">", "|-", ">-"):
            yield key, _unquote(value)


def _unquote(value: str) -> str:
    return value.strip().strip("\"'")
