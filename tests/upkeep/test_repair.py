import json
import lzma
import os
import random
import shutil
import sqlite3
import time
from contextlib import closing

import pytest

from engram_store.archive import salvage
from engram_store.archive.database import migrate
from engram_store.archive.pages import read_cells
from engram_store.archive.schema import PAGE_SIZE
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.upkeep.backups import backups_in
from tests.compatibility.contents import FORMAT_1, contents
from tests.support.commands import files_holding
from tests.support.figures import found, stored
from tests.support.transcripts import Transcript


@pytest.fixture
def home():
    return Home.locate()


@pytest.fixture
def sessions(engram, projects, vault):
    """Sessions and a long note whose files are gone, and a pin. There is no backup."""
    rng, made = random.Random(1), [Transcript(projects, f"/work/p{number % 2}") for number in range(6)]
    for number, session in enumerate(made):
        for _ in range(30):
            session.prompt(f"topic{number} " + " ".join(rng.randbytes(4).hex() for _ in range(60)))
        session.save()
    made[1].fork().on("2026-03-04").prompt("a fork").save()
    (vault / "long.md").write_text("# Long\n\n" + "A line about the walrus.\n" * 4000)
    (vault / "queue.md").write_text("# Queue\n\nWe decided to use SQLite instead of Redis.\n")
    engram("config", "set", "backup.keep", "0")
    engram("ingest", projects, vault)
    engram("pin", "add", "keep the lemur")
    for folder in (projects, vault):
        folder.rename(folder.with_name("away"))
    return made


def everything():
    with Memory() as memory:
        return stored(memory), memory.pins.all(), memory.ingest.sources()


def overwrite(path, offset, content):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(content)


def root_page(path, table):
    with closing(sqlite3.connect(path)) as connection:
        [(page,)] = connection.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", [table])
    return (page - 1) * PAGE_SIZE


def lose_first_page(path):
    overwrite(path, 0, random.Random(2).randbytes(PAGE_SIZE))


def lose_interior_page(path):
    overwrite(path, root_page(path, "events"), bytes(PAGE_SIZE))


def lose_all_page_headers(path):
    tables = ("documents", "authored", "places", "sources", "copies", "note_versions")
    for start in [root_page(path, table) for table in tables]:
        overwrite(path, start, bytes(512))


def lose_a_row(path, words=b'"text":"topic3 '):
    overwrite(path, path.read_bytes().index(words) + 30, bytes(40))


def spoil_the_text_index(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("UPDATE text_index_data SET block = zeroblob(length(block)) WHERE id > 10")


@pytest.mark.parametrize(
    "damage", [lose_first_page, lose_interior_page, lose_all_page_headers, spoil_the_text_index]
)
def test_every_readable_row_is_salvaged(engram, home, sessions, damage):
    before = everything()
    damage(home.archive)
    damaged = home.archive.read_bytes()
    assert "engram repair" in engram("doctor", ok=False).out
    assert "--yes" in engram.refusal("repair")
    report = engram.json("repair", "--yes")
    assert everything() == before
    assert report["missing"] == {"events": {}, "notes": [], "records": {}}
    assert [path.read_bytes() for path in home.damaged.iterdir()] == [damaged]
    assert not engram.json("repair")["repaired"]


def test_what_is_lost_is_reported(engram, home, sessions):
    lose_a_row(home.archive)
    lose_a_row(home.archive, b"# Long\n\nA line")
    assert "unreadable rows" in engram("doctor", ok=False).out
    assert "engram repair" in engram.refusal("export", "saved")
    report = engram("repair", "--yes").out
    assert f"Missing: 1 event of the session {sessions[3].id}" in report
    assert "long.md" in report


def test_the_sources_fill_gaps(engram, home, sessions, projects):
    before = everything()
    lose_a_row(home.archive)
    projects.with_name("away").rename(projects)
    assert engram.json("repair", "--yes")["missing"]["events"] == {}
    assert everything() == before


def test_sessions_keep_their_ids_when_the_table_of_documents_is_lost(engram, home, sessions):
    overwrite(home.archive, root_page(home.archive, "documents"), bytes(PAGE_SIZE))
    engram("repair", "--yes")
    with Memory() as memory:
        assert found(memory, "topic4") == [sessions[4].id]
        assert found(memory, "walrus")


@pytest.mark.parametrize("size", [None, 0, 1, 4096, 0.6], ids=str)
def test_an_archive_that_is_cut_or_gone_is_refused_until_it_is_restored(engram, home, sessions, size):
    before = everything()
    engram("backup")
    if size is None:
        home.archive.unlink()
    else:
        os.truncate(home.archive, int(size * home.archive.stat().st_size) if size == 0.6 else size)
    for command in (["sessions"], ["ingest"], ["pin", "add", "new"], ["export", "saved"], ["backup"]):
        assert "engram repair" in engram.refusal(*command)
    engram("repair", "--yes")
    assert everything() == before


def test_the_write_ahead_log_is_salvaged_and_a_running_server_carries_on(engram, home, sessions):
    with Memory() as server:
        server.pins.add("only in the log")
        lose_interior_page(home.archive)
        engram("repair", "--yes")
        server.pins.add("after the repair")
    assert [each.text for each in everything()[1]] == [
        "keep the lemur",
        "only in the log",
        "after the repair",
    ]


def test_what_was_forgotten_returns_from_no_backup_and_no_source(engram, home, sessions, projects, tmp_path):
    engram("backup")
    shutil.copytree(home.backups, tmp_path / "stale")
    engram("forget", sessions[2].id, "--yes")
    assert files_holding("topic2") == []
    shutil.rmtree(home.backups)
    (tmp_path / "stale").rename(home.backups)  # as if `forget` had been killed before it reached them
    projects.with_name("away").rename(projects)
    home.archive.write_bytes(b"ruined" * 1000)
    assert engram.json("repair", "--yes")["sessions"] == 6
    assert files_holding("topic2") == []


def test_forget_and_redaction_reach_the_backups_and_the_damaged_file(engram, home, sessions):
    engram("backup")
    lose_first_page(home.archive)
    engram("repair", "--yes")
    engram("config", "set", "redaction.patterns", "topic[5]")
    engram("reindex")
    assert files_holding("topic5") == []
    assert backups_in(home)[0].name in files_holding("topic4")


def test_a_backup_is_taken_once_a_day_and_a_few_are_kept(memory, home, vault):
    def write(text):
        (vault / "note.md").write_text(text)
        memory.ingest.run([vault])
        return [path.name[:6] for path in backups_in(home)]

    assert write("first") == write("the same day") == ["000001"]
    for day in range(3):
        os.utime(backups_in(home)[0], (time.time() - 90_000,) * 2)
        names = write(f"day {day}")
    assert names == ["000004", "000003", "000002"]


def test_a_hook_waits_for_no_backup(memory, home, projects):
    memory.ingest.consent()
    memory.ingest.refresh([Transcript(projects).prompt("hello").save().path], publish=False)
    assert backups_in(home) == []
    memory.ingest.publish()
    assert len(backups_in(home)) == 1


def test_a_damaged_archive_displaces_no_backup(engram, home, sessions):
    sound = engram.json("backup")["path"]
    lose_a_row(home.archive)
    assert "engram repair" in engram.refusal("backup")
    assert list(map(str, backups_in(home))) == [sound]


def test_a_backup_opens_as_an_archive(engram, home, sessions):
    before = everything()
    shutil.copyfile(engram.json("backup")["path"], home.archive)
    assert everything() == before


def test_a_damaged_archive_of_format_1_is_repaired(engram, home):
    expected = json.loads(lzma.decompress((FORMAT_1 / "expected.json.xz").read_bytes()))["refs"]
    home.create()
    home.archive.write_bytes(lzma.decompress((FORMAT_1 / "archive.sqlite.xz").read_bytes()))
    overwrite(home.archive, 0, bytes(4096))
    engram("repair", "--yes")
    with Memory() as memory:
        assert contents(memory, expected)["refs"] == expected


def test_salvage_knows_every_table_that_cannot_be_derived():
    with closing(sqlite3.connect(":memory:")) as connection:
        migrate(connection)
        tables = {
            name for (name,) in connection.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        }
    assert tables - {"meta", "cursors", "sqlite_sequence"} == set(salvage.TABLES)


@pytest.mark.parametrize("page_size", [4096, 8192, PAGE_SIZE, 65536])
def test_pages_read_as_sqlite_reads_them_and_any_damage_is_survived(tmp_path, page_size):
    rng, path = random.Random(3), tmp_path / "random.sqlite"
    sizes = [0, 1, 200, 8100, 8300, 32_700, 32_760, 33_000, 70_000]
    rows = {
        (rng.getrandbits(62), rng.getrandbits(rng.randrange(63)) - 9, rng.random(), "é" * (size // 2), None)
        for size in sizes * 3
    }
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(f"PRAGMA page_size = {page_size}")
        connection.execute("CREATE TABLE plain (a, b, c, d, e)")
        connection.execute("CREATE TABLE keyed (a PRIMARY KEY, b, c, d, e) WITHOUT ROWID")
        connection.executemany("INSERT INTO plain VALUES (?, ?, ?, ?, ?)", rows)
        connection.execute("INSERT INTO keyed SELECT * FROM plain")
    cells = list(read_cells(path))
    assert {cell.values for cell in cells if cell.rowid} == rows
    assert {cell.values for cell in cells if not cell.rowid} == rows
    for _ in range(5):
        overwrite(path, rng.randrange(path.stat().st_size // page_size) * page_size, rng.randbytes(200))
        assert rows & {cell.values for cell in read_cells(path)}
