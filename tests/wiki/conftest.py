import pytest

from tests.support.transcripts import Transcript


@pytest.fixture
def history(memory, projects):
    """Redis comes and goes in the shop over three days. The blog has one session."""
    first = Transcript(projects, session_id="first").prompt("Let's use Redis for the job queue.")
    first.edit("src/queue.py").commit("Queue jobs in Redis")
    first.reply("The job queue now runs on Redis, and `CartStore` hands its orders to Redis.").save()
    second = Transcript(projects, session_id="second", day="2026-03-04").prompt(
        "Why does Redis lose okapi jobs?"
    )
    second.reply("Redis evicts okapi jobs when `CartStore` fills its memory.")
    second.on("2026-03-09").prompt("Switch the job queue from Redis to SQLite because one process is enough.")
    second.edit("deploy/compose.yaml").reply("I removed Redis, and the jobs wait in SQLite.").save()
    blog = Transcript(projects, "/work/blog", session_id="blog").prompt(
        "Should the blog cache pages in Redis?"
    )
    blog.reply("No: wombat pages are static, so Redis would only add a server.").save()
    memory.ingest.run([projects])


@pytest.fixture
def wiki(tmp_path):
    return tmp_path / "wiki"


@pytest.fixture
def compiled(engram, wiki):
    """Compiles, and gives the text of each page by its path."""

    def run(*options):
        engram("compile", wiki, *options)
        return {path.relative_to(wiki).as_posix(): path.read_text("utf-8") for path in wiki.rglob("*.md")}

    return run
