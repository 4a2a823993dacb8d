"""Real processes, real kills, real limits."""

import os
import random
import signal
import sqlite3
import stat
import time
from contextlib import closing

import pytest

from engram_store.archive import schema
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Term
from tests.support.commands import eventually, start
from tests.support.figures import found, graphed, stored
from tests.support.transcripts import Transcript

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")


@pytest.fixture(scope="module")
def large_history(tmp_path_factory):
    """A Claude Code folder that takes several processes to read, and what one clean ingest makes of it."""
    folder = tmp_path_factory.mktemp("large")
    projects = folder / "claude" / "projects"
    for number in range(45):
        transcript = Transcript(projects, f"/work/p{number % 3}")
        for turn in range(12):
            transcript.prompt(f"step {turn} of `JobRunner{number}`").edit(f"f{turn}.py").read(
                "big", "x" * 60_000
            )
        transcript.save()
    transcript.fork().on("2026-03-04").prompt("one more").save()
    with Memory(Home.at(folder / "clean")) as clean:
        clean.ingest.run([projects])
        return projects.parent, (stored(clean), graphed(clean))


@pytest.fixture
def expected(large_history, monkeypatch):
    folder, figures = large_history
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(folder))
    return figures


@posix_only
@pytest.mark.slow
def test_kills_lose_nothing_and_double_nothing(memory, expected):
    rng = random.Random(5)
    for _ in range(5):
        state, writer = memory.library.state, start("ingest", start_new_session=True)
        eventually(lambda: memory.library.state != state or writer.poll() is not None)  # noqa: B023
        time.sleep(rng.random() / 10)
        if writer.poll() is None:
            os.killpg(writer.pid, signal.SIGKILL)
        writer.communicate()
    memory.ingest.run()
    assert (stored(memory), graphed(memory)) == expected


@posix_only
@pytest.mark.slow
def test_workers_do_not_outlive_a_killed_ingest(memory, expected):
    state, writer = memory.library.state, start("ingest")
    eventually(lambda: memory.library.state != state)
    writer.kill()
    writer.communicate(timeout=60)  # its pipes close only when every worker has gone
    memory.ingest.run()
    assert stored(memory) == expected[0]


@pytest.mark.slow
def test_a_huge_history_is_stored_as_a_small_one_is(memory, expected, monkeypatch):
    monkeypatch.setattr("engram_store.ingest.tasks.BYTES_A_SCALE", 1 << 20)
    monkeypatch.setattr("engram_store.ingest.pool.BYTES_WORTH_A_PROCESS", 1 << 20)
    monkeypatch.setattr("engram_store.ingest.intake.FILES_WORTH_MERGING", 2)
    memory.ingest.run()
    assert (stored(memory), graphed(memory)) == expected
    assert memory._archive.database.value("SELECT count(DISTINCT segid) FROM text_index_idx") == 1


@pytest.mark.slow
def test_several_ingests_at_once(expected):
    writers = [start("ingest") for _ in range(3)]
    assert [(writer.communicate()[1].count(b"Traceback"), writer.returncode) for writer in writers] == [
        (0, 0)
    ] * 3
    with Memory() as memory:
        assert (stored(memory), graphed(memory)) == expected


@posix_only
@pytest.mark.parametrize("limit", [400 << 10, 2500 << 10])
@pytest.mark.slow
def test_a_disk_that_fills_up_loses_nothing(expected, limit):
    import resource

    writer = start("ingest", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    complaint = writer.communicate()[1].decode().splitlines()[-1]
    assert (writer.returncode, "free some space" in complaint) == (1, True), complaint
    with Memory() as memory:
        memory.ingest.run()
        assert (stored(memory), graphed(memory)) == expected


def test_a_damaged_archive_is_left_as_it_is(engram, projects):
    Transcript(projects).prompt("hello").save()
    engram("ingest")
    archive = Home.locate().archive
    archive.write_bytes(damaged := b"garbage!" * 8 + archive.read_bytes()[64:])
    assert "is damaged" in engram.refusal("ingest")
    assert engram.json("doctor", ok=False)["checks"][0]["status"] == "fault"
    assert archive.read_bytes() == damaged


def test_an_archive_on_a_read_only_disk_can_be_searched_and_exported(engram, projects, tmp_path, monkeypatch):
    session = Transcript(projects).prompt("the heron").save()
    engram("ingest")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # a real one takes a mount
    with Memory() as memory:
        assert found(memory, "heron") == [session.id]
        assert not list(memory.home.data.glob("*-shm"))
    engram("export", tmp_path / "saved.gz")
    assert "Check its permissions" in engram.refusal("pin", "add", "a fact")


def tamper(memory, statement):
    with closing(sqlite3.connect(memory.home.archive, isolation_level=None)) as connection:
        connection.execute(statement)


def test_a_newer_archive_is_refused_even_by_a_process_that_has_it_open(memory, engram):
    memory.authored.put(Term(key="a", name="a"))
    tamper(memory, f"PRAGMA user_version = {schema.FORMAT + 1}")
    assert "newer version" in engram.refusal("sessions")
    with pytest.raises(EngramError, match="newer version"):
        memory.authored.put(Term(key="b", name="b"))


def test_an_older_derived_tier_is_made_again_when_the_archive_opens(memory, projects):
    session = Transcript(projects).prompt("the heron").save()
    memory.ingest.run()
    tamper(memory, "UPDATE meta SET value = 0 WHERE name = 'derivation'")
    tamper(memory, "DROP TABLE traces")
    tamper(memory, "CREATE TABLE names (document, key)")
    tamper(memory, "DROP INDEX digests_by_end")
    with Memory() as upgraded:
        assert found(upgraded, "heron") == [session.id]
        names = upgraded._archive.database.column("SELECT name FROM sqlite_schema")
    assert ("names" in names, "digests_by_end" in names) == (False, True)


def test_an_sqlite_that_is_too_old_is_named(engram, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    assert "SQLite 3.31.1" in engram.refusal("ingest")
    assert "needs 3.34" in engram("doctor", ok=False).out


@posix_only
def test_only_the_owner_can_read_the_files(memory, projects):
    Transcript(projects).prompt("hello").save()
    memory.ingest.run()
    paths = [memory.home.data, *memory.home.data.rglob("*")]
    assert [path.name for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
