"""Run every command that has `--json` on the demo, and note the keys it prints with their types."""

import json
import subprocess
from collections import defaultdict
from contextlib import redirect_stderr, redirect_stdout
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

from engram_tui.cli import run
from engram_tui.demo import sample_home
from tests.support.commands import start
from tests.support.model_server import ModelServer
from tests.support.transcripts import Transcript

PINNED = Path(__file__).with_name("json_keys.json")

_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "number", float: "number"}
_OPEN_OBJECTS = {"settings", "estimate", "made"}  # whose keys are data


def engram(*arguments):
    with redirect_stdout(StringIO()) as out, redirect_stderr(StringIO()) as err:
        status = run([str(each) for each in arguments])
    assert status == 0, (arguments, out.getvalue(), err.getvalue())
    return out.getvalue()


def answer(*arguments):
    return json.loads(engram(*arguments, "--json"))


def pinned():
    """By command and then by key, such as `hits[].id`: its types, such as `null|string`."""
    return json.loads(PINNED.read_text(encoding="utf-8"))


def printed():
    """The same for what the commands print today."""
    tour = _Tour()
    with sample_home():
        for part in (_browse, _trace_code, _chat, _decide, _write, _read, _look_after):
            part(tour)
    return {
        command: {key: "|".join(sorted(types)) for key, types in keys.items()}
        for command, keys in sorted(tour.keys.items())
    }


class _Tour:
    def __init__(self):
        self.keys = defaultdict(lambda: defaultdict(set))

    def __call__(self, command, *arguments):
        return self.note(command, answer(*command.split(), *arguments))

    def note(self, command, value, path=""):
        if path:
            self.keys[command][path].add(_TYPES.get(type(value), "null"))
        if isinstance(value, dict) and path not in _OPEN_OBJECTS:
            for name, each in value.items():
                self.note(command, each, f"{path}.{name}" if path else name)
        for each in value if isinstance(value, list) else ():
            self.note(command, each, f"{path}[]")
        return value


def _browse(tour):
    tour("sessions", "--limit", "0")
    hit = tour("search", "credited twice", "--kind", "session")["hits"][0]
    for name in (hit["id"], hit["ref"], "notes/Stripe webhooks.md"):
        tour("show", name)
    tour("recall", "why was a customer credited twice by a zeppelin")
    tour("related", hit["id"])
    tour("blame", "ledger/webhooks.py", "--diff")
    tour("entities show", "Stripe")
    engram("entities", "add", "dunning")
    for command in ("stats", "entities list", "entities topics", "entities terms", "semantic status"):
        tour(command)
    engram("tag", "add", hit["id"], "billing")
    tour("tag list")
    engram("todo", "done", tour("todo")["items"][0]["id"])
    tour("todo", "--closed")
    tour("usage")
    tour("log", "--since", "2000-01-01")


def _trace_code(tour):
    tour("commands")
    hit = tour("fix", "InFailedSqlTransaction: current transaction is aborted")["hits"][0]
    tour("why", tour("changes", hit["id"])["commits"][0]["hash"])
    with TemporaryDirectory() as folder:
        subprocess.run(["git", "init", "-q", folder], check=True)
        Path(folder, "new.py").write_text("limit = 1\n")
        tour("why", "new.py:1", "--repo", folder)


def _chat(tour):
    chat = tour("ask", "--chat", "new", "Remember that the auditors visit every March.")["chat"]
    tour("ask", "--chat", chat, "Why was a customer credited twice?")
    tour("ask", "--chat", chat, "Remember that refunds need a second approval.")
    tour("chats")
    tour("chats show", chat)
    tour("chats recollections")


def _decide(tour):
    first = tour("decisions", "--about", "job queue")["decisions"][-1]["id"]
    tour("context", "use Redis for the job queue")
    later = tour("decisions add", "Use NATS for jobs", "--rejected", "SQS", "--supersedes", first)["id"]
    for name in (later, first):
        tour("decisions outcome", name, "It has held up.")
        tour("decisions edit", name, "--reason", "it is enough")
        for verb in ("confirm", "show"):
            tour(f"decisions {verb}", name)
    for name in (later, first):
        tour("decisions dismiss", name)
    tour("decisions", "--limit", "0")


def _write(tour):
    tour("compile", "wiki", "--project", "switchback")
    Path("notes/unreadable.md").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(32)))
    tour("audit", "notes")
    tour("shelf init", "code/infra/memory")
    pins = [
        tour("pin add", "Answer briefly."),
        tour("pin add", "--file", "notes/VAT.md", "--project", "infra"),
    ]
    tour("pin list")
    tour("brief", "--project", "ledger")
    for pin in pins:
        tour("pin remove", pin["id"])
    for command in ("setup claude", "setup codex", "setup gemini", "setup opencode"):
        tour(command, "--yes")
    tour("setup", "--remove", "--yes")


def _read(tour):
    session = Transcript(Path.home() / ".claude" / "projects").prompt("One more session")
    session.save(b"{broken\n" + session.encoded())
    tour("ingest")
    session.prompt("And one more prompt").save(b"{broken\n" + session.encoded() + b"{broken\n")
    with start("watch", "--json", "--attached", stdin=subprocess.PIPE, stderr=None) as watcher:
        events = set()
        while not events >= {"progress", "report", "state"}:
            events.add(tour.note("watch", json.loads(watcher.stdout.readline()))["event"])
        watcher.kill()
    for command in ("sources", "sources list", "projects", "projects list"):
        tour(command)
    tour("sources remove", "notes")


def _look_after(tour):
    tour("export", "export.gz")
    tour("import", "export.gz")
    tour("forget", "--project", "switchback", "--yes")
    for command in ("reindex", "backup", "repair", "doctor", "config list"):
        tour(command)
    for key in ("app.theme", "app.watch", "llm.timeout", "exclude.paths"):
        tour("config get", key)
    with ModelServer() as server:
        server.configure()
        tour("enrich", "--dry-run")
