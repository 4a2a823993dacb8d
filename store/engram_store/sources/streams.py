"""A transcript's bytes as UTF-8, whether it is stored plain, compressed or as UTF-16."""

import codecs
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from engram_store.errors import UnreadableError

CHUNK_BYTES = 256 << 10
HEAD_BYTES = 64 << 10
FREE_EXPANSION_BYTES = 64 << 20
MAX_ZSTD_RATIO = 1000

_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def open_stream(path: Path) -> io.BufferedReader:
    """Open a transcript for reading. The stream can always seek forward, but not always back."""
    file: io.BufferedReader = io.BufferedReader(path.open("rb", buffering=0), CHUNK_BYTES)
    start = file.read(4)
    file.seek(0)
    if start == _ZSTD_MAGIC:
        chunks = _decompressed(file)
    elif start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        chunks = _transcoded(file)
    else:
        return file
    return io.BufferedReader(_Chunks(chunks, file), CHUNK_BYTES)


def head_of(stream: io.BufferedReader) -> bytes:
    """The first bytes of a stream that was just opened, which stays at its start."""
    return stream.peek()[:HEAD_BYTES]


def _decompressed(file: BinaryIO) -> Iterator[bytes]:
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(file, read_size=16 << 10, read_across_frames=True)
    try:
        while chunk := reader.read(CHUNK_BYTES):
            if reader.tell() > max(FREE_EXPANSION_BYTES, MAX_ZSTD_RATIO * file.tell()):
                raise UnreadableError(f"expands to more than {MAX_ZSTD_RATIO} times its size")
            yield chunk
    except zstandard.ZstdError as error:
        raise UnreadableError("damaged Zstandard data") from error


def _transcoded(file: BinaryIO) -> Iterator[bytes]:
    decoder = codecs.getincrementaldecoder("utf-16")("replace")
    while chunk := file.read(CHUNK_BYTES):
        yield decoder.decode(chunk).encode()


class _Chunks(io.RawIOBase):
    """A forward-only stream of the chunks that are made from a file."""

    def __init__(self, chunks: Iterator[bytes], file: BinaryIO) -> None:
        self._chunks = filter(None, chunks)
        self._file = file
        self._rest = memoryview(b"")
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        taken = self._take(len(buffer))
        buffer[: len(taken)] = taken
        return len(taken)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        target = offset + self._position if whence == io.SEEK_CUR else offset
        if whence == io.SEEK_END or target < self._position:
            raise io.UnsupportedOperation("this stream only seeks forward")
        while self._position < target and self._take(target - self._position):
            pass
        return self._position

    def close(self) -> None:
        self._file.close()
        super().close()

    def _take(self, size: int) -> memoryview:
        rest = self._rest or memoryview(next(self._chunks, b""))
        taken, self._rest = rest[:size], rest[size:]
        self._position += len(taken)
        return taken
