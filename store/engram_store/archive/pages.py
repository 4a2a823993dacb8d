"""Read rows straight from the pages of a SQLite file that SQLite itself refuses.

Python's sqlite3 has no `.recover`. This follows https://www.sqlite.org/fileformat2.html, and trusts neither
the file's header, nor its schema, nor the links between b-tree pages.
"""

import math
import os
import re
import struct
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from engram_store.archive.schema import PAGE_SIZE

Value = int | float | str | bytes | None

_INDEX_INTERIOR, _TABLE_INTERIOR, _INDEX_LEAF, _TABLE_LEAF = 2, 5, 10, 13
_FIXED_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0)  # by serial type
_LOG_HEADER, _FRAME_HEADER = 32, 24
_PAGE_SIZES = (4096, 8192, 16384, 32768, 65536)
_SAMPLED_BLOCKS = 500
_RECORD_START = re.compile(rb"[\x02-\x1f]")  # the header of each of the archive's rows is this short
_MALFORMED = (ValueError, IndexError, struct.error)


class Cell(NamedTuple):
    """A row of a table, or with no `rowid` one of an index or a WITHOUT ROWID table."""

    rowid: int | None
    values: tuple[Value, ...]


def read_cells(path: Path) -> Iterator[Cell]:
    """Every cell that can be decoded, of whatever table, as of the last commit in the write-ahead log."""
    log = Path(f"{path}-wal")
    with path.open("rb") as file:
        page_size = _page_size(file)
        yield from _Pages(file, page_size, _logged_pages(log, page_size) if log.exists() else {}).cells()


def _page_size(file: BinaryIO) -> int:
    """The size at whose multiples most leaf pages begin, in blocks sampled from all over the file."""
    largest, leaves = max(_PAGE_SIZES), dict.fromkeys(_PAGE_SIZES, 0)
    starts = range(0, file.seek(0, os.SEEK_END), largest)
    for start in starts[:: 1 + len(starts) // _SAMPLED_BLOCKS]:
        block = _read(file, start, largest)
        for size in _PAGE_SIZES:
            leaves[size] += sum(_is_leaf(block[at : at + size]) for at in range(0, largest, size))
    return max(_PAGE_SIZES, key=lambda size: (leaves[size], size == PAGE_SIZE))


def _is_leaf(page: bytes) -> bool:
    kind, _, count, content_start = struct.unpack_from(">BHHH", page)
    if kind not in (_TABLE_LEAF, _INDEX_LEAF) or not 0 < count <= (min(content_start, len(page)) - 8) // 2:
        return False
    return all(content_start <= start < len(page) for start in struct.unpack_from(f">{count}H", page, 8))


def _read(file: BinaryIO, start: int, size: int) -> bytes:
    """What is cut off, or lies on a bad sector, reads as zeros."""
    with suppress(OSError):
        file.seek(start)
        return file.read(size).ljust(size, b"\0")
    return bytes(size)


def _logged_pages(log: Path, page_size: int) -> dict[int, bytes]:
    committed: dict[int, bytes] = {}
    uncommitted: dict[int, bytes] = {}
    with log.open("rb") as file:
        salt = file.read(_LOG_HEADER)[16:24]
        while len(frame := file.read(_FRAME_HEADER + page_size)) == _FRAME_HEADER + page_size:
            if frame[8:16] != salt:  # left over from before the log was last restarted
                break
            number, is_commit = struct.unpack_from(">II", frame)
            uncommitted[number] = frame[_FRAME_HEADER:]
            if is_commit:
                committed |= uncommitted
                uncommitted = {}
    return committed


class _Pages:
    def __init__(self, file: BinaryIO, page_size: int, logged: dict[int, bytes]) -> None:
        self._file = file
        self._page_size = page_size
        self._logged = logged
        in_file = math.ceil(file.seek(0, os.SEEK_END) / page_size)
        self._numbers = sorted({*range(2, in_file + 1), *logged} - {1})  # the first holds only the schema
        self._overflow: set[int] = set()

    def cells(self) -> Iterator[Cell]:
        broken = []
        for number in self._numbers:
            try:
                yield from self._listed_cells(self._page(number))
            except _MALFORMED:
                broken.append(number)
        for number in broken:
            if number not in self._overflow:
                yield from self._carved_cells(self._page(number))

    def _page(self, number: int) -> bytes:
        return self._logged.get(number) or _read(self._file, (number - 1) * self._page_size, self._page_size)

    def _listed_cells(self, page: bytes) -> list[Cell]:
        """The cells that the page's header points to. Raises if any of them is malformed."""
        kind, _, count = struct.unpack_from(">BHH", page)
        if kind == _TABLE_INTERIOR:
            return []
        if kind not in (_TABLE_LEAF, _INDEX_LEAF, _INDEX_INTERIOR) or not count:
            raise ValueError("not a b-tree page with cells")
        child_pointer = 4 if kind == _INDEX_INTERIOR else 0
        cells = []
        for start in struct.unpack_from(f">{count}H", page, 8 + child_pointer):
            size, at = _varint(page, start + child_pointer)
            rowid, at = _varint(page, at) if kind == _TABLE_LEAF else (None, at)
            cells.append(self._cell(page, at, size, rowid))
        return cells

    def _carved_cells(self, page: bytes) -> Iterator[Cell]:
        """Without pointers, a record is recognised by the size that precedes it in its cell."""
        for match in _RECORD_START.finditer(page):
            at = match.start()
            with suppress(*_MALFORMED):
                size = page[at] + sum(map(_size_of, _serial_types(page, at)))
                for rowid in _possible_rowids(page, at, size):
                    yield self._cell(page, at, size, rowid)

    def _cell(self, page: bytes, at: int, size: int, rowid: int | None) -> Cell:
        local = _local_size(size, self._page_size, in_table=rowid is not None)
        parts, remaining = [page[at : at + local]], size - local
        pointer, chain = page[at + local : at + local + 4], set()
        while remaining > 0:
            number = int.from_bytes(pointer)
            if number < 2 or number in chain:
                raise ValueError("a broken chain of overflow pages")
            chain.add(number)
            overflow = self._page(number)
            pointer = overflow[:4]
            parts.append(overflow[4 : 4 + remaining])
            remaining -= self._page_size - 4
        self._overflow |= chain
        return Cell(rowid, _values(b"".join(parts), size))


def _local_size(size: int, page_size: int, in_table: bool) -> int:
    """How much of a record lies in its own page; the rest is in overflow pages."""
    most = page_size - 35 if in_table else (page_size - 12) * 64 // 255 - 23
    if size <= most:
        return size
    least = (page_size - 12) * 32 // 255 - 23
    fitting = least + (size - least) % (page_size - 4)
    return fitting if fitting <= most else least


def _possible_rowids(page: bytes, at: int, size: int) -> Iterator[int | None]:
    """A record at `at` follows its size in an index, and its size and rowid in a table."""
    prefix = _encoded_varint(size)
    if page.endswith(prefix, 0, at):
        yield None
    for start in range(max(at - 9, 0), at):
        if page.endswith(prefix, 0, start):
            rowid, end = _varint(page, start)
            if end == at:
                yield rowid


def _values(record: bytes, size: int) -> tuple[Value, ...]:
    types = _serial_types(record, 0)
    values, (at, _) = [], _varint(record, 0)
    for serial_type in types:
        end = at + _size_of(serial_type)
        values.append(_value(serial_type, record[at:end]))
        at = end
    if not types or at != size or len(record) != size:
        raise ValueError("a record whose fields do not add up to its size")
    return tuple(values)


def _value(serial_type: int, raw: bytes) -> Value:
    if serial_type >= 12:
        return raw.decode() if serial_type % 2 else raw
    if serial_type >= 8:
        return serial_type - 8
    if serial_type == 7:
        return float(struct.unpack(">d", raw)[0])
    return int.from_bytes(raw, signed=True) if serial_type else None


def _serial_types(data: bytes, start: int) -> list[int]:
    length, at = _varint(data, start)
    types = []
    while at < start + length:
        serial_type, at = _varint(data, at)
        types.append(serial_type)
    return types


def _size_of(serial_type: int) -> int:
    return (serial_type - 12) // 2 if serial_type >= 12 else _FIXED_SIZES[serial_type]


def _varint(data: bytes, start: int) -> tuple[int, int]:
    """The number, and the offset after it."""
    number = 0
    for at in range(start, start + 8):
        number = number << 7 | data[at] & 0x7F
        if data[at] < 0x80:
            return number, at + 1
    return number << 8 | data[start + 8], start + 9


def _encoded_varint(number: int) -> bytes:
    encoded = [number & 0x7F]
    while number := number >> 7:
        encoded.insert(0, number & 0x7F | 0x80)
    return bytes(encoded)
