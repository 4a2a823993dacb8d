"""Whole JSON files of any size, an object at a time."""

import re
from collections.abc import Iterator
from typing import IO

from engram_store.errors import UnreadableError
from engram_store.sources.decoding import TOO_DEEP
from engram_store.sources.streams import CHUNK_BYTES

MAX_OBJECT_BYTES = 128 << 20
MAX_DEPTH = 500

_UP_TO_A_BRACE = re.compile(rb'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)


def outer_objects(stream: IO[bytes]) -> Iterator[bytes]:
    """The JSON of each outermost object, be it alone, in an array or one of a series."""
    held = bytearray()
    position = start = depth = 0
    while chunk := stream.read(max(CHUNK_BYTES, len(held) - position)):
        held += chunk
        while (position := _next_brace(held, position)) < len(held) and held[position] in b"{}":
            if held[position] == ord("{"):
                start, depth = start if depth else position, depth + 1
            elif depth:
                depth -= 1
                if not depth:
                    yield bytes(memoryview(held)[start : position + 1])
            if depth > MAX_DEPTH:
                raise UnreadableError(TOO_DEEP)
            position += 1
        done = start if depth else position
        del held[:done]
        position, start = position - done, 0
        if len(held) > MAX_OBJECT_BYTES:
            raise UnreadableError(f"holds a conversation of more than {MAX_OBJECT_BYTES >> 20} MB")
    if depth:
        raise UnreadableError("ends in the middle of a conversation")


def _next_brace(data: bytearray, position: int) -> int:
    """Where the next brace outside a string is. Failing that, an unfinished string, or the end."""
    passed = _UP_TO_A_BRACE.match(data, position)
    return passed.end() if passed else position
