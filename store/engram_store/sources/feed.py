"""The bytes of one transcript file, from where the last read stopped."""

from codecs import BOM_UTF8
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, Any, BinaryIO, TypeVar

from engram_store.errors import UnreadableError
from engram_store.model.records import Skip
from engram_store.sources.decoding import TOO_DEEP, UNSOUND, Shape, encode, values
from engram_store.sources.documents import outer_objects

T = TypeVar("T")

MAX_LINE_BYTES = 64 << 20
MAX_SKIPS_A_FILE = 20
PAUSE_BYTES = 1 << 20


class Feed:
    """What a source reads from.

    `offset`, `line` and `state` are stored together with the events read so far, so a source
    keeps in `state` whatever it must remember between lines: small, JSON, and no user text.
    `between_lines` is called now and then, at a point where all three agree with the events yielded.
    """

    def __init__(
        self,
        path: Path,
        stream: BinaryIO,
        offset: int = 0,
        line: int = 0,
        state: dict[str, Any] | None = None,
        between_lines: Callable[[], None] = lambda: None,
    ) -> None:
        self.path = path
        self.stream = stream
        self.offset = offset
        self.line = line
        self.state = {} if state is None else state
        self.between_lines = between_lines
        self.skipped: list[Skip] = []
        self.raw = b""  # the JSON of the record that is being read
        self.last_read = b""  # the bytes that end at `offset`
        self._skips = 0

    def lines(self) -> Iterator[bytes]:
        """Each complete line that is not blank. One that is still being written is left for later."""
        readline, paused_at = self.stream.readline, self.offset
        while line := readline(MAX_LINE_BYTES):
            whole, size, ended = line, len(line), line[-1] == 10
            if not self.offset:
                line = line.removeprefix(BOM_UTF8)
            if not ended and size < MAX_LINE_BYTES and not _is_whole(line):
                return
            self.line += 1
            self.offset += size
            self.last_read = whole
            if not ended and size == MAX_LINE_BYTES:
                ended = self._pass_long_line()
            elif not line.isspace():
                yield line
            if not ended:
                self.line -= 1  # its newline, when it comes, is the end of this same line
            if self.offset - paused_at >= PAUSE_BYTES:
                paused_at = self.offset
                self.between_lines()

    def records(self, shape: Shape[T]) -> Iterator[T]:
        """Each line as a record. A line that cannot be made into one is skipped and reported."""
        return self._decoded(self.lines(), shape)

    def objects(self, shape: Shape[T], stream: IO[bytes] | None = None) -> Iterator[T]:
        """Each outermost object of a whole JSON file as a record."""
        return self._decoded(outer_objects(stream or self.stream), shape)

    def skip(self, reason: str) -> None:
        """Report the current line. The reason must not quote it: nothing is redacted yet."""
        self._skips += 1
        more = self._skips - MAX_SKIPS_A_FILE
        if more > 0:
            self.skipped[MAX_SKIPS_A_FILE:] = [Skip(str(self.path), None, f"and {more} more")]
        else:
            self.skipped.append(Skip(str(self.path), self.line or None, reason))

    def _decoded(self, texts: Iterator[bytes], shape: Shape[T]) -> Iterator[T]:
        decode = shape.strict
        for text in texts:
            try:
                record = decode(text)
            except UNSOUND:
                yield from self._salvage(text, shape)
            else:
                self.raw = text
                yield record

    def _salvage(self, line: bytes, shape: Shape[T]) -> Iterator[T]:
        try:
            for value in values(line):
                record = shape.fit(value)
                self.raw = encode(value)
                yield record
        except UnreadableError as error:
            self.skip(str(error))
        except RecursionError:
            self.skip(TOO_DEEP)

    def _pass_long_line(self) -> bool:
        """Move past the rest of a line without holding it, and say whether it has ended."""
        self.skip(f"line longer than {MAX_LINE_BYTES >> 20} MB")
        while piece := self.stream.readline(1 << 20):
            self.offset += len(piece)
            self.last_read = piece
            if piece.endswith(b"\n"):
                return True
        return False


def _is_whole(line: bytes) -> bool:
    try:
        return line.rstrip().endswith(b"}") and bool(list(values(line)))
    except UnreadableError:
        return False
