"""A restored session as a Codex rollout."""

from datetime import datetime
from pathlib import Path
from uuid import uuid4

from engram_store.sources.restoring import History, RestoredFile, iso_time, json_lines

ORIGINATOR = "engram"  # in such a rollout, the lines with the header's time are the restored ones


def restored_file(history: History, home: Path) -> RestoredFile:
    session_id, timestamp = _version_7_uuid(history.at), iso_time(history.at)
    header = {"id": session_id, "timestamp": timestamp, "cwd": str(history.folder.resolve())}
    items: list[tuple[str, object]] = [
        ("session_meta", header | {"originator": ORIGINATOR, "cli_version": "0.0.0", "source": "cli"}),
        ("response_item", _for_model(True, history.preface)),
    ]
    for message in history.messages:
        shown = {"type": "user_message" if message.by_person else "agent_message", "message": message.text}
        items += [("response_item", _for_model(message.by_person, message.text)), ("event_msg", shown)]
    lines = ({"timestamp": timestamp, "type": kind, "payload": payload} for kind, payload in items)
    local = datetime.fromtimestamp(history.at)
    path = home / f"sessions/{local:%Y/%m/%d}/rollout-{local:%Y-%m-%dT%H-%M-%S}-{session_id}.jsonl"
    return RestoredFile(json_lines(lines), ["codex", "resume", session_id], path)


def _for_model(by_person: bool, text: str) -> dict[str, object]:
    role, kind = ("user", "input_text") if by_person else ("assistant", "output_text")
    return {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


def _version_7_uuid(at: float) -> str:
    """It starts with its time, by which a fork's replayed turns are told from its own."""
    milliseconds = f"{int(at * 1000):012x}"
    return f"{milliseconds[:8]}-{milliseconds[8:]}-7{str(uuid4())[15:]}"
