import json
from pathlib import Path

import pytest

from engram_store.home import Home
from engram_store.model.config import change_setting
from tests.support.model_server import ModelServer
from tests.support.programs import Programs
from tests.support.transcripts import Transcript

BILLING = "# Invoice numbering\n\nWe hand invoice numbering to `LedgerMint`.\n"


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running.configure()


@pytest.fixture
def memory(memory, projects, vault):
    """Two sessions of the shop, one of the blog, and a note."""
    queue = Transcript(projects, session_id="queue").prompt("Pick a store for the job queue")
    queue.reply("Let me look at the worker first.").reply(
        "The job queue stays in SQLite, because one worker process is enough. Redis would need a server."
    ).save()
    deadlock = Transcript(projects, session_id="deadlock", day="2026-03-03").prompt("`LedgerMint` deadlocks")
    deadlock.reply("Fixed: `LedgerMint` took two locks in opposite orders.").save()
    feed = Transcript(projects, cwd="/work/blog", session_id="feed").prompt("Shorten the Atom feed")
    feed.reply("The Atom feed now lists twenty posts at most.").save()
    (vault / "billing.md").write_text(BILLING, encoding="utf-8")
    memory.ingest.run([projects, vault])
    return memory


class StandIns:
    """The only programs on the PATH."""

    def __init__(self, programs):
        self._programs = programs
        self._seen = programs.folder / "seen.jsonl"
        self._seen.touch()

    def install(self, name, *replies):
        folder, script = self._programs.folder, Path(__file__).with_name("stand_in.py")
        (folder / "replies.json").write_text(json.dumps(replies), encoding="utf-8")
        start = (
            f"import runpy; runpy.run_path({str(script)!r})['main']({name!r}, {str(folder)!r}, *sys.argv[1:])"
        )
        self._programs.install(name, start)

    def choose(self, name, *replies):
        self.install(name, *replies)
        change_setting(Home.locate(), "llm.agent", name)

    @property
    def seen(self):
        return [json.loads(line) for line in self._seen.read_bytes().splitlines()]


@pytest.fixture
def clients(tmp_path, monkeypatch):
    return StandIns(Programs(tmp_path / "bin", monkeypatch))


@pytest.fixture(autouse=True)
def windows_unknown(monkeypatch):
    """A port, and so a model's name, may come round again in another test."""
    monkeypatch.setattr("engram_tui.llm.research.reduced_budgets", {})
