import multiprocessing
import sqlite3
from contextlib import closing

import pytest

from engram_store.archive import checkpoints
from engram_store.archive.checkpoints import Checkpointer
from engram_store.archive.database import Database


@pytest.fixture
def turnstile():
    return multiprocessing.get_context("spawn").Lock()


@pytest.fixture
def parent(tmp_path):
    with closing(Database(tmp_path / "archive.sqlite")) as database:
        yield database


@pytest.fixture
def checkpointer(parent, turnstile):
    return Checkpointer(parent, turnstile)


@pytest.fixture
def worker(parent, checkpointer, turnstile):
    with closing(Database(parent.path)) as database:
        database.write_in_turns(turnstile, scale=1)
        yield database


def in_the_file(database, name):
    """What is left if the log is not looked at."""
    with closing(sqlite3.connect(f"{database.path.as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute("SELECT value FROM meta WHERE name = ?", [name]).fetchall()


def test_the_log_does_not_grow_with_what_workers_write(worker, checkpointer):
    for number in range(20):
        worker.set_meta(f"large{number}", bytes(1 << 20))
        checkpointer.catch_up()
    assert in_the_file(worker, "large19") == [(bytes(1 << 20),)]
    assert worker.path.with_name("archive.sqlite-wal").stat().st_size < 4 << 20


def test_a_checkpoint_starts_only_after_a_workers_commit(parent, worker, checkpointer):
    worker.set_meta("first", 1)
    checkpointer.catch_up()
    parent.set_meta("own", 2)
    checkpointer.catch_up()
    assert (in_the_file(parent, "first"), in_the_file(parent, "own")) == ([(1,)], [])


@pytest.mark.parametrize("abandoned", [False, True])
def test_a_long_log_leaves_the_turnstile_as_it_was(worker, checkpointer, turnstile, monkeypatch, abandoned):
    monkeypatch.setattr(checkpoints, "_LONG_LOG", 0)
    monkeypatch.setattr(checkpoints, "_PATIENCE", 0.01)
    worker.set_meta("said", 1)
    if abandoned:
        turnstile.acquire()
    checkpointer.catch_up()
    assert (in_the_file(worker, "said"), turnstile.acquire(block=False)) == ([(1,)], not abandoned)
