"""Decode JSON into typed records, salvaging what can be read of malformed ones."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from types import UnionType
from typing import Any, Generic, TypeVar

import msgspec

from engram_store.errors import UnreadableError

T = TypeVar("T")

# What msgspec raises for anything but valid JSON of the expected types.
DECODE_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)
TOO_DEEP = "JSON nested too deeply"

# msgspec refuses raw control characters, NaN and records that share a line; transcripts have all three.
_LENIENT_PARSER = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_PADDING = re.compile("[\\s\\0\ufeff]*")
# Escaped backslashes and whole surrogate pairs are matched only so that they are kept.
_LONE_SURROGATE = re.compile(r"(\\\\|\\ud[89ab]..\\ud[c-f]..)|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)


class LenientDecoder(Generic[T]):
    """Decodes JSON as one type. Fields that the type does not name are passed over unparsed."""

    def __init__(self, kind: type[T] | UnionType) -> None:
        self._kind = kind
        self.strict: Callable[[bytes | msgspec.Raw | str], T] = msgspec.json.Decoder(kind).decode

    def read(self, data: bytes | msgspec.Raw | str) -> T | None:
        """The value, or None if the data holds nothing of this type."""
        try:
            return self.strict(data) if data else None
        except DECODE_ERRORS:
            try:
                return self.convert(next(lenient_values(data), None))
            except UnreadableError:
                return None

    def convert(self, value: object) -> T:
        """A parsed value as this type, less any field of a type that was not expected."""
        try:
            return self.strict(encode(_prune(value, self._layout)))
        except RecursionError as error:
            raise UnreadableError(TOO_DEEP) from error
        except (msgspec.DecodeError, TypeError) as error:
            raise UnreadableError("not a record of this format") from error

    @cached_property
    def _layout(self) -> "msgspec.inspect.Type":
        return msgspec.inspect.type_info(self._kind)


def lenient_values(data: bytes | msgspec.Raw | str) -> Iterator[Any]:
    """The JSON values in some data, despite invalid UTF-8, raw control characters or a missing newline."""
    text = _without_lone_surrogates(data if isinstance(data, str) else bytes(data).decode(errors="replace"))
    position = _skip_padding(text, 0)
    while position < len(text):
        try:
            value, position = _LENIENT_PARSER.raw_decode(text, position)
        except RecursionError as error:
            raise UnreadableError(TOO_DEEP) from error
        except ValueError as error:
            raise UnreadableError("not valid JSON") from error
        yield value
        position = _skip_padding(text, position)


def encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except RecursionError as error:
        raise UnreadableError(TOO_DEEP) from error


def _without_lone_surrogates(json_text: str) -> str:
    """An agent that cuts a text can leave half an emoji, which UTF-8 cannot hold. It becomes U+FFFD."""
    return _LONE_SURROGATE.sub(lambda escape: escape[1] or "\ufffd", json_text)


def _skip_padding(text: str, position: int) -> int:
    padding = _PADDING.match(text, position)
    return padding.end() if padding else position


def _prune(value: Any, layout: "msgspec.inspect.Type") -> Any:
    """The parts of a value that have the types of the layout; None if the value itself does not."""
    types = msgspec.inspect
    match layout, value:
        case (types.AnyType() | types.RawType(), _):
            return value
        case types.UnionType(), _:
            options = (_prune(value, option) for option in layout.types)
            return next((option for option in options if option is not None), None)
        case types.StructType(), dict():
            named = {field.encode_name: field.type for field in layout.fields}
            return _present({name: _prune(value.get(name), kind) for name, kind in named.items()})
        case types.DictType(), dict():
            return _present({name: _prune(item, layout.value_type) for name, item in value.items()})
        case types.ListType(), list():
            return [kept for item in value if (kept := _prune(item, layout.item_type)) is not None]
        case types.IntType(), float() | str():
            return _whole_number(value)
    scalars: dict[type, tuple[type, ...]] = {
        types.StrType: (str,),
        types.BoolType: (bool,),
        types.IntType: (int,),
        types.FloatType: (int, float),
    }
    return value if type(value) in scalars.get(type(layout), ()) else None


def _whole_number(value: float | str) -> int | None:
    """Tools that rewrite JSON turn 12 into 12.0 or "12"."""
    try:
        return msgspec.convert(value, int, strict=False)
    except msgspec.ValidationError:
        return None


def _present(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


_OBJECT = LenientDecoder(dict[str, Any])


def json_object(value: object) -> dict[str, Any]:
    """An object that may be given as JSON in a string. Anything else counts as an empty one."""
    if isinstance(value, str | bytes):
        value = _OBJECT.read(value)
    return value if isinstance(value, dict) else {}
