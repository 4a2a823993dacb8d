"""A restored session as a Claude Code transcript."""

import re
import unicodedata
from pathlib import Path
from uuid import uuid4

from engram_store.sources.restoring import History, Message, RestoredFile, iso_time, json_lines, restored_uuid

_LONGEST_FOLDER_NAME = 200
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"


def restored_file(history: History, home: Path) -> RestoredFile:
    session_id, cwd = str(uuid4()), unicodedata.normalize("NFC", str(history.folder.resolve()))
    records: list[dict[str, object]] = []
    for message in [Message(True, history.preface), *history.messages]:
        role = "user" if message.by_person else "assistant"
        content = message.text if message.by_person else [{"type": "text", "text": message.text}]
        records.append(
            {
                "type": role,
                "uuid": restored_uuid(),
                "parentUuid": records[-1]["uuid"] if records else None,
                "isSidechain": False,
                "timestamp": iso_time(history.at),
                "sessionId": session_id,
                "cwd": cwd,
                "message": {"role": role, "content": content},
            }
        )
    records[0]["isMeta"] = True  # sent to the model, and not shown
    records.append({"type": "custom-title", "customTitle": history.title, "sessionId": session_id})
    path = home / "projects" / _folder_name(cwd) / f"{session_id}.jsonl"
    return RestoredFile(json_lines(records), ["claude", "--resume", session_id], path)


def _folder_name(cwd: str) -> str:
    """Claude Code looks for a session only under this name. It counts in UTF-16, as JavaScript does."""
    units = memoryview(cwd.encode("utf-16", "surrogatepass"))[2:].cast("H")
    name = re.sub(r"[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
    if len(name) <= _LONGEST_FOLDER_NAME:
        return name
    checksum, suffix = 0, ""
    for unit in units:
        checksum = (checksum * 31 + unit) % 2**32
    checksum = min(checksum, 2**32 - checksum)  # the absolute value of a signed 32-bit number
    while checksum:
        checksum, digit = divmod(checksum, len(_DIGITS))
        suffix = _DIGITS[digit] + suffix
    return f"{name[:_LONGEST_FOLDER_NAME]}-{suffix}"
