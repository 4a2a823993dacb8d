"""The files of conversations inside a ZIP, streamed and never unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from engram_store.errors import UnreadableError
from engram_store.sources.exports import holds_conversations, is_export_name
from engram_store.sources.streams import FREE_EXPANSION_BYTES

MAX_ZIP_RATIO = 200

_MAX_PEEKS = 50
_PEEK_BYTES = 64 << 10
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def holds_export(path: Path, head: bytes) -> bool:
    """True also for a damaged ZIP with an export's file names, so that reading reports the damage."""
    try:
        with opened(path) as archive:
            return bool(_members(archive))
    except UnreadableError:
        return b"conversations" in head or b"user.json" in head or b"users.json" in head


@contextmanager
def opened(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except _DAMAGE as error:
        raise UnreadableError("damaged ZIP file: download the export again") from error


def conversation_files(archive: ZipFile) -> Iterator[IO[bytes]]:
    """No member yields more than the size that it declares, so the sizes can be checked up front."""
    members = _members(archive)
    packed = min(sum(member.compress_size for member in members), Path(archive.filename or "").stat().st_size)
    if sum(member.file_size for member in members) > max(FREE_EXPANSION_BYTES, MAX_ZIP_RATIO * packed):
        raise UnreadableError(f"expands to more than {MAX_ZIP_RATIO} times its size")
    for member in members:
        if not _can_stream(member):
            raise UnreadableError("encrypted or unusually compressed: unpack the ZIP and ingest its folder")
        with archive.open(member) as stream:
            yield stream


def _members(archive: ZipFile) -> list[ZipInfo]:
    files = [member for member in archive.infolist() if member.filename.lower().endswith(".json")]
    files = sorted(
        (each for each in files if "__MACOSX/" not in each.filename), key=lambda each: each.filename
    )
    named = [member for member in files if is_export_name(member.filename)]
    if named or not any(_has_conversations(archive, member) for member in files[:_MAX_PEEKS]):
        return named
    return [member for member in files if _has_conversations(archive, member)]


def _has_conversations(archive: ZipFile, member: ZipInfo) -> bool:
    if not _can_stream(member):
        return False
    with archive.open(member) as stream:
        return holds_conversations(member.filename, stream.read(_PEEK_BYTES))


def _can_stream(member: ZipInfo) -> bool:
    """`zipfile` cannot bound how far one read of bzip2 or LZMA expands."""
    encrypted = member.flag_bits & 1
    return not encrypted and member.compress_type in (ZIP_STORED, ZIP_DEFLATED)
