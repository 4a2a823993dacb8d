"""A transcript's bytes as UTF-8, whether it is stored plain, compressed or as UTF-16."""

import codecs
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from engram_store.errors import UnreadableError

CHUNK_BYTES = 256 << 10
HEAD_BYTES = 64 << 10
FREE_EXPANSION_BYTES = 64 << 20
MAX_ZSTD_RATIO = 1000

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_MAX_CHARACTER_BYTES = 4  # in UTF-8


@contextmanager
def open_stream(path: Path, offset: int = 0, buffer: int = CHUNK_BYTES) -> Iterator[BinaryIO]:
    """`offset` counts bytes of the UTF-8 stream, not of the file."""
    with path.open("rb", buffering=buffer) as file:
        start = file.read(len(_ZSTD_MAGIC))
        file.seek(0)
        if start.startswith(_ZSTD_MAGIC):
            yield _stream_of(_zstd_reader(file), offset)
        elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            text = io.TextIOWrapper(file, "utf-16", "replace", newline="")
            yield _stream_of(lambda size: text.read(size // _MAX_CHARACTER_BYTES).encode(), offset)
        else:
            file.seek(offset)
            yield file


def read_head(path: Path) -> bytes:
    """The first bytes of a transcript, from which its format is detected."""
    with open_stream(path, buffer=HEAD_BYTES) as stream:
        return stream.read(HEAD_BYTES)


def _zstd_reader(file: BinaryIO) -> Callable[[int], bytes]:
    import zstandard

    reader = zstandard.open(file, "rb")

    def read(size: int) -> bytes:
        try:
            chunk: bytes = reader.read(size)
        except zstandard.ZstdError as error:
            raise UnreadableError("damaged Zstandard data") from error
        if reader.tell() > max(FREE_EXPANSION_BYTES, MAX_ZSTD_RATIO * file.tell()):
            raise UnreadableError(f"expands to more than {MAX_ZSTD_RATIO} times its size")
        return chunk

    return read


def _stream_of(read: Callable[[int], bytes], offset: int) -> BinaryIO:
    stream = io.BufferedReader(_RawStream(read), CHUNK_BYTES)
    while skipped := stream.read(min(offset, CHUNK_BYTES)):
        offset -= len(skipped)
    return stream


class _RawStream(io.RawIOBase):
    """Adapts a `read(size)` function to what BufferedReader expects."""

    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        chunk = self._read(len(buffer))
        buffer[: len(chunk)] = chunk
        return len(chunk)
