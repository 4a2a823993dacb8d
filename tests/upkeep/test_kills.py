"""Kill each upkeep command at seeded random moments. Set KILLS in the environment to try more of them."""

import os
import random
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.upkeep.backups import backups_in
from tests.support.commands import files_holding
from tests.support.figures import graphed, stored
from tests.support.transcripts import Transcript

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")]

KILLS = int(os.environ.get("KILLS", "2"))
SECRET = "91000"


@pytest.fixture
def wiki(tmp_path):
    return tmp_path / "wiki"


@pytest.fixture
def private(engram, projects, wiki):
    """A session whose text is in the archive, the graph, a backup and a wiki. All transcripts are gone."""
    Transcript(projects, "/w/shop").prompt("Move the `JobQueue` to SQLite").reply("Moved.").save()
    session = Transcript(projects, "/w/pay").on("2026-03-05").prompt(f"Raise the bonus to {SECRET}").save()
    engram("ingest")
    engram("pin", "add", "keep the lemur")
    engram("backup")
    engram("compile", wiki)
    shutil.rmtree(projects)
    return session


@pytest.fixture
def after_kills(tmp_path, wiki):
    """Yields after each kill of a command, with what a whole run leaves. Each starts from the same state."""

    def restore(source, target):
        shutil.rmtree(target, ignore_errors=True)
        shutil.copytree(source, target)

    def attempt(fatal, command):
        for folder in folders:
            restore(tmp_path / "saved" / folder.name, folder)
        program = [sys.executable, Path(__file__).with_name("killing.py"), str(fatal), *command]
        return subprocess.run(program, capture_output=True, text=True, check=False)

    def kills(*command):
        for folder in folders:
            restore(folder, tmp_path / "saved" / folder.name)
        whole = attempt(0, command)
        assert whole.returncode == 0, whole.stderr
        writes, expected = int(whole.stderr.split()[-1]), everything(wiki)
        for fatal in random.Random(command[0]).sample(range(1, writes + 1), min(KILLS, writes)):
            assert attempt(fatal, command).returncode == -signal.SIGKILL
            yield expected

    folders = [Home.locate().data, wiki]
    return kills


def everything(wiki):
    with Memory() as memory:
        return stored(memory), graphed(memory), memory.pins.all(), pages(wiki)


def pages(wiki):
    return {path: path.read_text() for path in wiki.rglob("*") if path.is_file()}


def copies_of_the_secret(wiki):
    return files_holding(SECRET) + [path.name for path, text in pages(wiki).items() if SECRET in text]


@pytest.mark.parametrize("command", ["forget", "import", "reindex"])
def test_an_erasure_is_finished_or_never_began(engram, private, wiki, after_kills, command, tmp_path):
    before = everything(wiki)
    arguments = {"forget": [private.id, "--yes"], "import": [tmp_path / "there.gz", "--yes"], "reindex": []}
    if command == "import":
        engram("export", tmp_path / "here.gz")
        with Memory(Home.at(tmp_path / "other")) as other, (tmp_path / "there.gz").open("wb") as there:
            other.upkeep.import_from((tmp_path / "here.gz").open("rb"))
            other.upkeep.forget([other.library.find(private.id)])
            other.upkeep.export(there)
    if command == "reindex":
        engram("config", "set", "redaction.patterns", "910+")
    for expected in after_kills(command, *arguments[command]):
        engram("ingest")
        if everything(wiki) == before:
            engram(command, *arguments[command])
        assert everything(wiki) == expected != before
        assert copies_of_the_secret(wiki) == []
        engram("doctor")


def test_a_killed_compile_leaves_no_partial_page(engram, private, projects, wiki, after_kills):
    Transcript(projects, "/w/shop").on("2026-03-09").prompt("Shard the `JobQueue`").save()
    engram("ingest")
    for expected in after_kills("compile", wiki):
        assert all(pages(wiki).values())
        engram("compile", wiki)
        assert everything(wiki) == expected


def test_a_killed_backup_leaves_only_sound_backups(engram, private, wiki, after_kills):
    home = Home.locate()
    for expected in after_kills("backup"):
        shutil.copyfile(backups_in(home)[0], home.archive)
        assert everything(wiki) == expected
        engram("forget", private.id, "--yes")
        assert copies_of_the_secret(wiki) == []


def test_a_killed_repair_can_be_repeated(engram, private, wiki, after_kills):
    engram("pin", "add", "newer than any backup")
    before, home = everything(wiki), Home.locate()
    home.archive.write_bytes(damaged := bytes(100) + home.archive.read_bytes()[100:])
    for expected in after_kills("repair", "--yes"):
        engram("repair", "--yes")
        assert everything(wiki) == expected == before
        assert [path.read_bytes() for path in home.damaged.glob("*.sqlite")] == [damaged]
        engram("forget", private.id, "--yes")
        assert copies_of_the_secret(wiki) == []
