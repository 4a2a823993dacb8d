import pytest

from tests.support.model_server import ModelServer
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
