"""The records of a JSONL or JSON transcript, from where the last read stopped."""

import re
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from math import inf
from pathlib import Path
from typing import IO, BinaryIO, TypeVar

from engram_store.errors import UnreadableError
from engram_store.sources.agent import ReadCursor
from engram_store.sources.decoding import DECODE_ERRORS, TOO_DEEP, LenientDecoder, encode, lenient_values
from engram_store.sources.streams import CHUNK_BYTES, open_stream

T = TypeVar("T")

MAX_LINE_BYTES = 64 << 20
MAX_OBJECT_BYTES = 128 << 20
MAX_DEPTH = 500
CHECKPOINT_BYTES = 1 << 20

_UP_TO_A_BRACE = re.compile(rb'(?:[^"{}]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)


class Feed:
    """Decodes a stream, moves the cursor along, and reports what cannot be decoded."""

    def __init__(self, path: Path, stream: BinaryIO, cursor: ReadCursor, end: float = inf) -> None:
        """No line that starts at or after the offset `end` is read."""
        self._end = end
        self.path = path
        self.cursor = cursor
        self.raw = b""  # the JSON of the record that is being read
        self._stream = stream

    def lines(self) -> Iterator[bytes]:
        """Each complete line that is not blank. One that is still being written is left for later."""
        readline, cursor = self._stream.readline, self.cursor
        last_checkpoint = cursor.offset
        while cursor.offset < self._end and (line := readline(MAX_LINE_BYTES)):
            whole, size, ended = line, len(line), line.endswith(b"\n")
            if not cursor.offset:
                line = line.removeprefix(BOM_UTF8)
            if not ended and size < MAX_LINE_BYTES and not _is_complete(line):
                return
            cursor.line += 1
            cursor.offset += size
            cursor.last_bytes = whole
            if not ended and size == MAX_LINE_BYTES:
                ended = self._skip_long_line()
            elif not line.isspace():
                yield line
            if not ended:
                cursor.line -= 1  # its newline, when it comes, is the end of this same line
            if cursor.offset - last_checkpoint >= CHECKPOINT_BYTES:
                last_checkpoint = cursor.offset
                cursor.checkpoint()

    def records(self, decoder: LenientDecoder[T]) -> Iterator[T]:
        """Each line as a record. A line that cannot be made into one is skipped and reported."""
        return self._decoded(self.lines(), decoder)

    def objects(self, decoder: LenientDecoder[T], stream: IO[bytes] | None = None) -> Iterator[T]:
        """Each outermost object of a whole JSON file as a record."""
        return self._decoded(
            outer_objects(stream or self._stream, partial(self.cursor.skip, self.path)), decoder
        )

    def _decoded(self, texts: Iterator[bytes], decoder: LenientDecoder[T]) -> Iterator[T]:
        decode = decoder.strict
        for text in texts:
            try:
                record = decode(text)
            except DECODE_ERRORS:
                yield from self._salvage(text, decoder)
            else:
                self.raw = text
                yield record

    def _salvage(self, line: bytes, decoder: LenientDecoder[T]) -> Iterator[T]:
        try:
            for value in lenient_values(line):
                record = decoder.convert(value)
                self.raw = encode(value)
                yield record
        except UnreadableError as error:
            self.cursor.skip(self.path, str(error))

    def _skip_long_line(self) -> bool:
        """Move past the rest of a line without holding it, and say whether it has ended."""
        self.cursor.skip(self.path, f"line longer than {MAX_LINE_BYTES >> 20} MB")
        while piece := self._stream.readline(CHUNK_BYTES):
            self.cursor.offset += len(piece)
            self.cursor.last_bytes = piece
            if piece.endswith(b"\n"):
                return True
        return False


@contextmanager
def open_feed(path: Path, cursor: ReadCursor, end: float = inf) -> Iterator[Feed]:
    with open_stream(path, cursor.offset) as stream:
        yield Feed(path, stream, cursor, end)


def outer_objects(stream: IO[bytes], on_skip: Callable[[str], None]) -> Iterator[bytes]:
    """The JSON of each outermost object, be it alone, in an array or one of a series.

    Only braces are matched. A streaming parser would stop at the first malformed conversation of an
    export, and lose all those after it.
    """
    held = bytearray()
    position = start = depth = 0
    too_large = False  # whether the current object is being skipped
    # Read sizes double while a long string is unfinished, but stop one byte past the limit.
    while chunk := stream.read(min(max(CHUNK_BYTES, len(held) - position), MAX_OBJECT_BYTES + 1 - len(held))):
        held += chunk
        while (position := _next_brace(held, position)) < len(held) and held[position] in b"{}":
            opens = held[position] == ord("{")
            if opens and depth == 0:
                start, too_large = position, False
            elif not opens and depth == 1 and not too_large:
                yield bytes(memoryview(held)[start : position + 1])
            depth = depth + 1 if opens else max(depth - 1, 0)
            if depth > MAX_DEPTH:
                raise UnreadableError(TOO_DEEP)
            position += 1
        done = start if depth else position
        del held[:done]
        position, start = position - done, 0
        if len(held) >= MAX_OBJECT_BYTES:
            if not too_large:
                on_skip(f"a conversation of more than {MAX_OBJECT_BYTES >> 20} MB was left out")
            held, position, too_large = _open_string_stub(held[position:]), 0, True
    if depth:
        raise UnreadableError("ends in the middle of a conversation")


def _open_string_stub(unfinished: bytearray) -> bytearray:
    """Shorten an unfinished JSON string to its opening quote and any half of an escape at its end."""
    backslashes = len(unfinished) - len(unfinished.rstrip(b"\\"))
    return unfinished[:1] + b"\\" * (backslashes % 2)


def _next_brace(data: bytearray, position: int) -> int:
    """Where the next brace outside a string is. Failing that, an unfinished string, or the end."""
    passed = _UP_TO_A_BRACE.match(data, position)
    return passed.end() if passed else position


def _is_complete(line: bytes) -> bool:
    try:
        return line.rstrip().endswith(b"}") and bool(list(lenient_values(line)))
    except UnreadableError:
        return False
