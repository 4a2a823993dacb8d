"""The Agent seam: a new agent needs only its own module and an entry in the registry."""

import json
import os
import re
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

from engram_store.model.records import Event, Session
from engram_store.queries.resume import CannotResumeError, resumption
from engram_store.sources import agents
from engram_store.sources.agent import Agent, Format
from tests.support.reading import write_lines
from tests.support.transcripts import Transcript

CONTRIBUTING = Path(__file__).parents[2] / "CONTRIBUTING.md"


@pytest.fixture
def register():
    before = list(agents.AGENTS)
    yield agents.AGENTS.append
    agents.AGENTS[:] = before


@pytest.fixture
def acme(register):
    recipe = CONTRIBUTING.read_text("utf-8").partition("## Add an agent")[2]
    module = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", recipe, re.DOTALL)[1], module)
    register(agent := module["Acme"]())
    return agent


def found(memory, query):
    return [hit.document for hit in memory.search(query).hits]


def acme_line(session, number, text):
    return {"acme_session": session, "id": str(number), "role": "user", "text": text}


def test_the_recipe_gives_an_agent_that_is_found_followed_and_resumed(acme, memory):
    lines = [acme_line("s1", 1, "a heron")]
    log = write_lines(acme.folders()[0] / "s1.jsonl", lines)
    memory.ingest.run()
    write_lines(log, [*lines, acme_line("s1", 2, "an egret")])
    memory.ingest.run()
    [session] = found(memory, "egret agent:acme")
    assert (session.id, session.messages) == ("s1", 2)
    assert agents.agent_named(session.agent).resume(session) == ["acme", "--resume", "s1"]


def test_an_id_that_could_pass_for_an_option_is_not_resumed(acme, memory):
    write_lines(acme.folders()[0] / "s1.jsonl", [acme_line("--dangerous", 1, "a heron")])
    memory.ingest.run()
    with pytest.raises(CannotResumeError, match="Acme Coder conversation cannot be reopened"):
        resumption(memory.library, found(memory, "heron")[0])


@pytest.fixture
def database(register):
    """An agent's SQLite store that is in use, so that new rows are only in its write-ahead log."""
    rows_read = []

    def read(path, cursor):
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as connection:
            query = "SELECT rowid, cwd, text FROM chats WHERE rowid > ?"
            for number, cwd, text in connection.execute(query, [cursor.state.get("last", 0)]):
                rows_read.append(number)
                yield Session(f"chat-{number}", "lite", cwd, transcript=str(path))
                yield Event(f"chat-{number}:0", "prompt", 1_767_225_600, text)
                cursor.state["last"] = number

    class Lite(Agent):
        name = "lite"
        label = "Lite"
        formats = (Format("lite", "database", lambda path, _: path.name == "lite.db", read),)
        session_folders = ("store",)
        transcript_names = ("lite.db",)

    register(agent := Lite())
    agent.folders()[0].mkdir(parents=True)
    with closing(sqlite3.connect(agent.folders()[0] / "lite.db", isolation_level=None)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE chats (cwd, text)")
        yield lambda *row: connection.execute("INSERT INTO chats VALUES (?, ?)", row), rows_read


def test_a_database_is_read_on_from_its_cursor(database, memory):
    add, rows_read = database
    add("/work/shop", "a heron")
    memory.ingest.run()
    add("/work/shop", "an egret")
    tally = memory.ingest.run().sessions
    assert (tally.added, tally.unchanged, rows_read) == (1, 1, [1, 2])
    assert len(found(memory, "egret")) == 1
    assert agents.changed_transcript(Path("store/lite.db-wal")) == Path("store/lite.db")


def test_a_databases_excluded_session_is_read_once_the_exclusion_is_lifted(database, memory):
    add, rows_read = database
    memory.home.create()
    memory.home.config.write_text('[exclude]\nprojects = ["secret"]\n', "utf-8")
    add("/work/secret", "a heron")
    memory.ingest.run()
    add("/work/shop", "an egret")
    memory.ingest.run()
    assert (found(memory, "heron"), rows_read) == ([], [1, 2])
    memory.home.config.write_text("", "utf-8")
    memory.ingest.run()
    assert len(found(memory, "heron")) == 1


def test_the_registry_imports_no_reader():
    code = "import sys, engram_store.sources.agents; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "engram_store.sources.agents.claude" in modules
    assert not re.findall(r"engram_store\S*\.(?:reader|feed|schema)\b|sqlite3|zstandard", modules)


def expiry_checks(memory):
    return [(check.status, check.detail) for check in memory.upkeep.checks() if check.name == "expiry"]


def aged(path, days):
    then = time.time() - days * 24 * 3600
    os.utime(path, (then, then))


def test_doctor_reports_transcripts_that_are_about_to_expire_unread(memory, projects):
    aged(Transcript(projects).prompt("old").save().path, 26)
    aged(Transcript(projects).prompt("recent").save().path, 3)
    assert expiry_checks(memory) == [("fault", "1 unread transcript will soon expire in Claude Code")]
    memory.ingest.run()
    assert expiry_checks(memory) == []


@pytest.mark.parametrize(("retention", "age", "reported"), [(365, 26, 0), (4, 3, 1), (4, 1, 0)])
def test_expiry_follows_the_agents_own_setting(memory, projects, retention, age, reported):
    aged(Transcript(projects).prompt("old").save().path, age)
    (projects.parent / "settings.json").write_text(json.dumps({"cleanupPeriodDays": retention}), "utf-8")
    assert len(expiry_checks(memory)) == reported
