"""Plays an agent's client: see `StandIns` in conftest.py.

The events are those of Claude Code 2.1.358, Codex 0.177.3 and Gemini CLI 0.72.0, less most fields.
The folder holds replies.json, a reply for each call in turn, and gets seen.jsonl.
"""

import json
import os
import subprocess
import sys
from pathlib import Path


def claude(text):
    yield {"type": "system", "subtype": "init", "tools": [], "mcp_servers": []}
    yield {"type": "stream_event", "event": {"type": "message_start", "message": {"content": []}}}
    for start in range(0, len(text), 24):
        delta = {"type": "text_delta", "text": text[start : start + 24]}
        yield {"type": "stream_event", "event": {"type": "content_block_delta", "index": 0, "delta": delta}}
    yield {"type": "assistant", "message": {"content": [{"type": "text", "text": text}]}}
    yield {"type": "stream_event", "event": {"type": "message_delta", "delta": {"stop_reason": "end_turn"}}}
    usage = {"input_tokens": 60, "cache_read_input_tokens": 40, "output_tokens": 20}
    yield {"type": "result", "is_error": False, "result": text, "stop_reason": "end_turn", "usage": usage}


def codex(text):
    yield {"type": "thread.started", "thread_id": "1"}
    yield {"type": "turn.started"}
    yield {"type": "item.completed", "item": {"id": "item_0", "type": "agent_message", "text": text}}
    yield {
        "type": "turn.completed",
        "usage": {"input_tokens": 100, "cached_input_tokens": 40, "output_tokens": 20},
    }


def gemini(text):
    yield {"type": "init", "session_id": "1", "model": "gemini-2.5-pro"}
    yield {"type": "message", "role": "user", "content": "the prompt"}
    yield {"type": "message", "role": "assistant", "content": text, "delta": True}
    yield {"type": "result", "status": "success", "stats": {"input_tokens": 100, "output_tokens": 20}}


def main(name, folder, *arguments):
    log = Path(folder, "seen.jsonl")
    reply = json.loads(Path(folder, "replies.json").read_bytes())[len(log.read_bytes().splitlines())]
    files = (each for each in Path.cwd().parent.rglob("*") if each.is_file())
    seen = {
        "arguments": arguments,
        "prompt": sys.stdin.buffer.read().decode(),
        "folder": str(Path.cwd()),
        "in_folder": [each.name for each in Path.cwd().iterdir()],
        "files": {each.name: each.read_text(encoding="utf-8") for each in files},
        "variables": {
            key: os.environ[key]
            for key in os.environ
            if key.startswith(("CLAUDE", "GEMINI", "ENGRAM", "TMPDIR"))
        },
    }
    with log.open("a", encoding="utf-8") as out:
        print(json.dumps(seen), file=out)
    reply = {"text": reply} if isinstance(reply, str) else reply
    events = reply.get("events") or list(globals()[name](reply["text"]) if "text" in reply else ())
    stall = reply.get("stall")  # the port of a listener that learns when the child has ended
    print("A warning that is not a JSON")
    for event in events[:-1] if stall else events:
        print(json.dumps(event), flush=True)
    if stall:
        child = f"import socket; socket.create_connection(('127.0.0.1', {stall})).recv(1)"
        subprocess.run([sys.executable, "-c", child], check=False)
    sys.exit(reply.get("stderr"))
