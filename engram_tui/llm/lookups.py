"""The registry's read-only queries as tools for a model, and its calls of them."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from inspect import cleandoc
from typing import Annotated, Any

import msgspec

from engram_store.errors import EngramError
from engram_store.queries.query import Argument, Query, QueryType, arguments_of
from engram_store.queries.registry import all_queries
from engram_store.text.plain import one_line
from engram_tui.llm.model import Call, Tool

# Without tool calls, a model asks with {"look_up": NAME, "arguments": {...}}.
_WRITTEN_CALL = re.compile(r'(?:```(?:json)?\s*)?(?P<object>\{\s*"look_up")')
_WRITTEN_CALL_START = '{"look_up"'
SOURCE_NUMBER = re.compile(r"\[(\d{1,4})\]")
_REPLACED = {"recall", "show", "context"}  # by search_memory, read_memory and engram_context
_SUBJECTS = ("query", "text", "id", "name", "file", "error", "words")  # arguments that speak for themselves
_READS_FILES = {"why"}  # quoted text could talk a model into fetching any line, unredacted


class Catalogue:
    def __init__(self) -> None:
        self._queries: dict[str, QueryType] = {
            query.tool or query.command.replace(" ", "_"): query
            for query in all_queries()
            if query.command not in _REPLACED | _READS_FILES
        }
        self.tools = [_tool(name, query) for name, query in self._queries.items()]

    def query(self, call: Call, ref_of: Callable[[int], str]) -> Query[Any]:
        """An argument such as "[3]" stands for the ref of that source."""
        if not (query := self._queries.get(call.name)):
            raise EngramError(f"There is no look-up called {call.name!r}.")
        known = {argument.name: argument for argument in arguments_of(query)}
        values = {}
        for name, value in _arguments(call).items():
            if name not in known:
                raise EngramError(f"{call.name} takes {', '.join(known)}, and no {name!r}.")
            if isinstance(value, str) and (number := SOURCE_NUMBER.fullmatch(value)):
                value = ref_of(int(number[1])) or value
            if value is not None:
                values[name] = _checked(known[name], value)
        if missing := [name for name, each in known.items() if each.required and name not in values]:
            raise EngramError(f"{call.name} needs {', '.join(missing)}.")
        return query(**values)


def written_calls(text: str) -> list[Call]:
    calls = []
    for match in _WRITTEN_CALL.finditer(text):
        call = Call("", "not JSON")
        with suppress(ValueError):
            asked, _ = json.JSONDecoder().raw_decode(text, match.start("object"))
            name = str(asked.pop("look_up"))
            call = Call(name, json.dumps(asked.get("arguments", asked)))
        calls.append(call)
    return calls


def before_calls(text: str) -> str:
    """The prose in a reply that is still being written: not a call, nor what may turn out to be one."""
    if match := _WRITTEN_CALL.search(text):
        return text[: match.start()].rstrip()
    opening = re.sub(r"\A`+(?:j(?:s(?:on?)?)?)?|\s", "", text)
    return "" if _WRITTEN_CALL_START.startswith(opening) else text


def described(call: Call) -> str:
    """As the person is shown it, such as `search memory: retry queue, project shop`."""
    words = []
    with suppress(EngramError):
        given = [(name, value) for name, value in _arguments(call).items() if value not in (None, "", [])]
        words = [
            value if at == 0 and name in _SUBJECTS else f"{name} {value}"
            for at, (name, value) in enumerate(given)
        ]
    name = call.name.replace("_", " ") or "a malformed look-up"
    return one_line(f"{name}: {', '.join(map(str, words))}" if words else name, 160)


def _arguments(call: Call) -> dict[str, Any]:
    try:
        return msgspec.json.decode(call.arguments or "{}", type=dict[str, Any] | None) or {}
    except msgspec.DecodeError as error:
        raise EngramError("The arguments must be one JSON object.") from error


def _checked(argument: Argument, value: object) -> object:
    about = argument.about
    try:
        checked = msgspec.convert(value, argument.type, strict=False)
        if isinstance(checked, int) and not isinstance(checked, bool):
            msgspec.convert(checked, Annotated[int, msgspec.Meta(ge=about.least, le=about.most)])
    except msgspec.ValidationError as error:
        raise EngramError(f"{argument.name}: {error}.") from error
    if about.longest and isinstance(checked, str | list) and len(checked) > about.longest:
        raise EngramError(f"{argument.name} is too long.")
    return checked


def _tool(name: str, query: QueryType) -> Tool:
    arguments = arguments_of(query)
    parameters = {
        "type": "object",
        "properties": {argument.name: _schema(argument) for argument in arguments},
        "required": [argument.name for argument in arguments if argument.required],
    }
    return Tool(name, " ".join(cleandoc(query.__doc__ or "").split()), parameters)


def _schema(argument: Argument) -> dict[str, Any]:
    """A plain type with no `anyOf`, which several servers refuse."""
    schema = msgspec.json.schema(argument.type)
    schema = next(each for each in schema.get("anyOf", [schema]) if each != {"type": "null"})
    if "enum" in schema:
        schema = {"type": "string", "enum": list(filter(None, schema["enum"]))}
    is_obvious = argument.about.free_text or argument.name in ("project", "kind", "limit")
    return schema if is_obvious else schema | {"description": argument.about.help}
