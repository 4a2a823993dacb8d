"""The files of conversations inside a ZIP, streamed and never unpacked to disk."""

import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo, is_zipfile

from engram_store.errors import UnreadableError
from engram_store.sources.exports import holds_conversations, is_export_name
from engram_store.sources.streams import FREE_EXPANSION_BYTES

MAX_ZIP_RATIO = 200

_MAX_PEEKS = 50
_MAX_NESTING = 3  # ZIP files within ZIP files
_PEEK_BYTES = 64 << 10
_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, ValueError)


def holds_export(path: Path, head: bytes) -> bool:
    """True also for a damaged ZIP with an export's file names, so that reading reports the damage."""
    try:
        with _opened(path) as members:
            return bool(members)
    except UnreadableError:
        return b"conversations" in head.lower() or b"user.json" in head or b"users.json" in head


def conversation_files(path: Path) -> Iterator[IO[bytes]]:
    """No member yields more than the size that it declares, so the sizes can be checked up front."""
    with _opened(path) as members:
        _check_size([member for _, member in members], path.stat().st_size)
        for archive, member in members:
            if not _can_stream(member):
                raise UnreadableError(
                    "encrypted or unusually compressed: unpack the ZIP and ingest its folder"
                )
            with archive.open(member) as stream:
                yield stream


@contextmanager
def _opened(path: Path) -> Iterator[list[tuple[ZipFile, ZipInfo]]]:
    """The files of conversations, each with its ZIP. The export of a whole account has inner ones."""
    try:
        with ExitStack() as stack:
            archives, inner_files = [stack.enter_context(ZipFile(path))], list[ZipInfo]()
            members: list[tuple[ZipFile, ZipInfo]] = []
            for depth in range(_MAX_NESTING, 0, -1):
                own = [(archive, member) for archive in archives for member in _members(archive)]
                inner = (
                    [] if own or depth == 1 else [(zip_, each) for zip_ in archives for each in _zips(zip_)]
                )
                members += own
                inner_files += (member for _, member in inner)
                _check_size(inner_files, path.stat().st_size)
                streams = (
                    stack.enter_context(archive.open(member)) for archive, member in inner[:_MAX_PEEKS]
                )
                archives = [stack.enter_context(ZipFile(stream)) for stream in streams if is_zipfile(stream)]
            yield members
    except _DAMAGE as error:
        raise UnreadableError("damaged ZIP file: download the export again") from error


def _check_size(members: list[ZipInfo], file_size: int) -> None:
    packed = min(sum(member.compress_size for member in members), file_size)
    if sum(member.file_size for member in members) > max(FREE_EXPANSION_BYTES, MAX_ZIP_RATIO * packed):
        raise UnreadableError(f"expands to more than {MAX_ZIP_RATIO} times its size")


def _zips(archive: ZipFile) -> list[ZipInfo]:
    """Those that are named for conversations, if any are: the others hold gigabytes of attachments."""
    zips = [
        each for each in archive.infolist() if each.filename.lower().endswith(".zip") and _can_stream(each)
    ]
    return [each for each in zips if "conversations" in each.filename.lower()] or zips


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
