"""A restored session as a file for `opencode import`."""

import re
import secrets
from pathlib import Path

from msgspec.json import encode

from engram_store.sources.agent import folder_from_environment
from engram_store.sources.documents import sidecar_bytes
from engram_store.sources.restoring import History, RestoredFile

# Ids are sorted as text, so these zeros put the restored messages before any that OpenCode adds.
RESTORED_MESSAGE = "msg_000000"
_CONFIGURED_MODEL = re.compile(r'^(?!\s*//).*?"model"\s*:\s*"([^"/{]+)/([^"]+)"', re.MULTILINE)
_RECENT_MODEL = re.compile(
    r'"recent"\s*:\s*\[\s*\{\s*"providerID"\s*:\s*"([^"]+)",\s*"modelID"\s*:\s*"([^"]+)"'
)
_NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}


def restored_file(history: History, home: Path) -> RestoredFile:
    suffix, folder, now = secrets.token_hex(7), str(history.folder.resolve()), int(history.at * 1000)
    session_id = f"ses_{~(now << 12) % (1 << 48):012x}{suffix}"  # OpenCode's own ids count down in time
    entries: list[object] = []
    prompt_id, model = "", _usual_model(history.folder, home)
    for number, message in enumerate(history.messages):
        message_id, created = f"{RESTORED_MESSAGE}{number:06x}{suffix}", now - len(history.messages) + number
        info: dict[str, object] = {"id": message_id, "sessionID": session_id, "agent": "build"}
        if message.by_person:
            prompt_id = message_id
            info |= {"role": "user", "time": {"created": created}, "model": model}
        else:
            info |= {"role": "assistant", "time": {"created": created, "completed": created}, **model}
            info |= {"parentID": prompt_id, "mode": "build", "path": {"cwd": folder, "root": folder}}
            info |= {"cost": 0, "tokens": _NO_TOKENS, "finish": "stop"}
        texts: list[dict[str, object]] = [{"text": message.text}]
        if not entries:
            texts.insert(0, {"text": history.preface, "synthetic": True})
        owner = {"type": "text", "sessionID": session_id, "messageID": message_id}
        parts = [
            {"id": f"prt_{number:010x}{at:02}{suffix}", **owner, **text} for at, text in enumerate(texts)
        ]
        entries.append({"info": info, "parts": parts})
    session = {"id": session_id, "slug": f"restored-{suffix}", "projectID": "global", "directory": folder}
    about = session | {"title": history.title, "version": "0.0.0", "time": {"created": now, "updated": now}}
    content = encode({"info": about, "messages": entries})
    return RestoredFile(content, ["opencode", "-s", session_id], importer=["opencode", "import"])


def _usual_model(folder: Path, home: Path) -> dict[str, str]:
    """OpenCode goes on with the model of a session's last prompt, so that has to be one of the person's."""
    state = folder_from_environment("XDG_STATE_HOME", ".local/state") / "opencode" / "model.json"
    settings = (each / name for each in (folder, home) for name in ("opencode.jsonc", "opencode.json"))
    for path, pattern in ((state, _RECENT_MODEL), *((path, _CONFIGURED_MODEL) for path in settings)):
        if found := pattern.search(sidecar_bytes(path).decode(errors="replace")):
            return {"providerID": found[1], "modelID": found[2]}
    return {"providerID": "", "modelID": ""}  # the interface then falls back to its default
