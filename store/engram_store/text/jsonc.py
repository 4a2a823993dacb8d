"""JSON with comments and trailing commas, changed in place so that the comments stay."""

import json
import re
from typing import Any, NamedTuple

_STRING = r'("(?:[^"\\]|\\.)*+")'
_COMMENT = re.compile(rf"{_STRING}|//[^\r\n]*|/\*.*?\*/|\A\ufeff", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"{_STRING}|,(?=\s*[\]}}])")
_KEY = re.compile(rf"[\s,]*{_STRING}\s*:\s*")
_INDENT = "  "


class _Member(NamedTuple):
    start: int
    value_start: int
    end: int


def plain_json(text: str) -> str:
    """The text with spaces in place of what JSON does not allow, so that every offset stays."""
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def patched(text: str, wanted: dict[str, Any], start: int | None = None) -> str:
    """The text with the object that opens at `start`, by default the outermost, made equal to `wanted`."""
    start = plain_json(text).index("{") if start is None else start
    present, _ = json.JSONDecoder().raw_decode(plain_json(text), start)
    for key in present | wanted:
        members = _members(text, start)
        if key not in wanted:
            text = _without(text, members[key])
        elif key not in present:
            text = _with_member(text, start, max(members.values(), default=None), key, wanted[key])
        elif isinstance(present[key], dict) and isinstance(wanted[key], dict):
            text = patched(text, wanted[key], members[key].value_start)
        elif present[key] != wanted[key]:
            value = _dumped(wanted[key], _indent_at(text, members[key].start))
            text = text[: members[key].value_start] + value + text[members[key].end :]
    return text


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _members(text: str, start: int) -> dict[str, _Member]:
    plain, members, position = plain_json(text), {}, start + 1
    while key := _KEY.match(plain, position):
        _, position = json.JSONDecoder().raw_decode(plain, key.end())
        members[json.loads(key[1])] = _Member(key.start(1), key.end(), position)
    return members


def _without(text: str, member: _Member) -> str:
    """Remove a member with the comma after it or, if there is none, the one before it."""
    bare = _blanked(_COMMENT, text)
    before, after = text[: member.start], text[member.end :]
    if comma := re.match(r"\s*,", bare[member.end :]):
        after = after[: comma.end() - 1] + after[comma.end() :]
    elif (preceding := bare[: member.start].rstrip()).endswith(","):
        before = before[: len(preceding) - 1] + before[len(preceding) :]
    if re.match(r"[ \t]*\n", after):
        before = before.rstrip(" \t").removesuffix("\n")
    return before + after


def _with_member(text: str, start: int, last: _Member | None, key: str, value: object) -> str:
    """Add a member after the last one, and after any comment on that one's line."""
    indent = _indent_at(text, last.start) if last else _indent_at(text, start) + _INDENT
    end = last.end if last else start + 1
    rest_of_line = re.match(r"[ \t]*,?[ \t]*//[^\n]*|", text[end:])
    remark = rest_of_line[0] if rest_of_line else ""
    comma = "," if last and not remark.lstrip().startswith(",") else ""
    member = f"\n{indent}{json.dumps(key)}: {_dumped(value, indent)}"
    return text[:end] + comma + remark + member + text[end + len(remark) :]


def _indent_at(text: str, position: int) -> str:
    line = text[:position].rpartition("\n")[2]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _dumped(value: object, indent: str) -> str:
    return json.dumps(value, indent=_INDENT, ensure_ascii=False).replace("\n", f"\n{indent}")
