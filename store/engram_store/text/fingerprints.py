"""Short hashes of lines of code. They ignore spacing and punctuation, which formatters change."""

import string
import struct
from zlib import crc32

_IGNORED = (string.punctuation + " \t\r").encode()
_SHORTEST = 2  # bytes that are left; `}` is in every file


def fingerprints(lines: str) -> set[int]:
    kept = lines.encode("utf-8", "replace").translate(None, _IGNORED)
    return {crc32(line) for line in kept.split(b"\n") if len(line) >= _SHORTEST}


def packed(hashes: set[int]) -> bytes:
    return struct.pack(f"<{len(hashes)}I", *sorted(hashes))


def unpacked(data: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(data) // 4}I", data))
