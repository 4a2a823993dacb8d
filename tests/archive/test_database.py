from contextlib import closing

import pytest

from engram_store.archive.database import Database


@pytest.fixture
def database(tmp_path):
    with closing(Database(tmp_path / "archive.sqlite")) as opened:
        opened.script("CREATE TABLE pairs (number INTEGER PRIMARY KEY, word TEXT)")
        yield opened


def test_an_insert_that_fails_leaves_none_of_its_rows(database):
    with pytest.raises(RuntimeError, match="UNIQUE"):
        database.run_many("INSERT INTO pairs VALUES (?, ?)", [(number % 30, "word") for number in range(50)])
    assert database.rows("SELECT * FROM pairs") == []
