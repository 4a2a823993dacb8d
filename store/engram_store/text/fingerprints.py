"""Short hashes of lines of code. They ignore spacing and punctuation, which formatters change."""

import string
import struct
from zlib import crc32

_IGNORED = (string.punctuation + " \t\r").encode()
_TOO_SHORT = {crc32(b""), *(crc32(bytes([byte])) for byte in range(128))}  # `}` is in every file


def fingerprints(lines: str) -> set[int]:
    kept = lines.encode("utf-8", "replace").translate(None, _IGNORED)
    return set(map(crc32, kept.split(b"\n"))) - _TOO_SHORT


def packed(hashes: set[int]) -> bytes:
    return struct.pack(f"<{len(hashes)}I", *hashes)


def unpacked(data: bytes) -> set[int]:
    return set(struct.unpack(f"<{len(data) // 4}I", data))
