"""OpenCode's database, its older files and its exports."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest

from engram_store.errors import UnreadableError
from engram_store.model.records import TaskItem, Usage
from engram_store.sources.agents import agent_named
from engram_store.sources.foreign_database import open_foreign
from tests.support.reading import read
from tests.support.stored import ingested, only_session, prompts, sessions

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id, parent_id, directory, title, revert, time_created, time_updated);
CREATE TABLE message (id, session_id, time_created, time_updated, data);
CREATE TABLE part (id, message_id, session_id, time_created, time_updated, data);
CREATE TABLE credential (value);
INSERT INTO credential VALUES ('the walrus key');
"""
START = 1_780_000_000_000


def text(words, **fields):
    return {"type": "text", "text": words, **fields}


def tool(name, arguments, status="completed", **state):
    return {"type": "tool", "tool": name, "state": {"status": status, "input": arguments, **state}}


class Store:
    def __init__(self, path):
        path.parent.mkdir(parents=True)
        self.path = path
        self.connection = sqlite3.connect(path, isolation_level=None)
        self.connection.executescript(SCHEMA)
        self.run = self.connection.execute
        self._clock = count(START, 1000)

    def session(self, name, parent=None, title="New session - 2026-05-28T20:26:40.000Z"):
        at = next(self._clock)
        self.run("INSERT INTO session VALUES (?, ?, '/w/shop', ?, NULL, ?, ?)", (name, parent, title, at, at))

    def message(self, session, role, *parts, at=None, **info):
        now = next(self._clock)
        name, data = f"msg_{now}", json.dumps({"role": role, "time": {"created": at or now}, **info})
        self.run("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (name, session, at or now, now, data))
        for number, part in enumerate(parts):
            row = f"prt_{now}{number}", name, session, now, now, json.dumps(part)
            self.run("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
        return name

    def turn(self, session, prompt):
        name = self.message(session, "user", text(prompt))
        self.message(session, "assistant", text("Done."))
        return name

    def revert(self, value):
        self.run("UPDATE session SET revert = ?, time_updated = ?", (value, next(self._clock)))


@pytest.fixture
def store(scratch_home):
    opened = Store(scratch_home / ".local/share/opencode/opencode.db")
    opened.session("ses_main")
    with closing(opened.connection):
        yield opened


def test_tools_outcomes_tasks_and_tokens(store):
    rejection = "The user rejected permission to use this specific tool call with the following feedback: no"
    store.message("ses_main", "user", text('"mend the cart"'), text("file content", synthetic=True))
    store.message(
        "ses_main",
        "assistant",
        tool("edit", {"filePath": "cart.py", "oldString": "a", "newString": "b\nc"}),
        tool("bash", {"command": "pytest"}, output="1 failed", metadata={"exit": 1}),
        tool("bash", {"command": "rm -r build"}, "error", error=rejection),
        tool("todowrite", {"todos": [{"content": "Add a test", "status": "in_progress"}]}, output="[…]"),
        tool("question", {"questions": [{"question": "Which?"}]}, metadata={"answers": [["Left"]]}),
        modelID="m1",
        tokens={"input": 6, "output": 2, "reasoning": 1, "cache": {"read": 4, "write": 3}},
    )
    store.message("ses_main", "assistant", text("So far: the cart."), summary=True)
    reading = read(store.path)
    edit, test, removal, todo, question = reading.actions
    assert reading.texts("prompt", "recap", "title") == ["mend the cart", "So far: the cart."]
    assert (edit.target, edit.added, edit.removed, edit.outcome) == ("/w/shop/cart.py", 2, 1, "ok")
    assert (test.outcome, test.output) == ("failed", "1 failed")
    assert (removal.outcome, removal.feedback) == ("refused", "no")
    assert (todo.tasks, todo.output) == ((TaskItem("Add a test", "in_progress"),), "")
    assert question.answers == (("Which?", "Left"),)
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 6, 3, 4, 3)]


def test_a_subagent_is_a_thread_of_its_parent(store):
    store.message("ses_main", "user", text("list the modules"))
    store.session("ses_child", parent="ses_main", title="Find modules")
    store.turn("ses_child", "Find every module.")
    store.message("ses_main", "assistant", text("Three."))
    spoken = [(event.kind, event.thread) for event in read(store.path).merged.values()]
    assert spoken == [("prompt", ""), ("brief", "ses_child"), ("reply", "ses_child"), ("reply", "")]


def test_changes_are_read_while_the_database_is_open(store, memory):
    store.turn("ses_main", "a heron")
    ingested(memory)
    store.run("UPDATE part SET data = replace(data, 'heron', 'egret'), time_updated = time_updated + 1")
    store.run("UPDATE session SET title = '修复购物车'")
    assert ingested(memory).sessions.updated == 1
    session = only_session(memory)
    assert (session.title, prompts(memory, session)) == ("修复购物车", ["a egret"])
    assert agent_named(session.agent).resume(session) == ["opencode", "-s", "ses_main"]


def test_undo_redo_and_a_new_prompt(store, memory):
    store.turn("ses_main", "one")
    second = store.turn("ses_main", "two")
    store.revert(json.dumps({"messageID": second}))
    ingested(memory)
    assert prompts(memory, only_session(memory)) == ["one", "two (undone)"]
    store.revert(None)
    ingested(memory)
    assert prompts(memory, only_session(memory)) == ["one", "two"]
    store.run("DELETE FROM message WHERE id >= ?", [second])
    store.turn("ses_main", "three")
    ingested(memory)
    assert prompts(memory, only_session(memory)) == ["one", "two (undone)", "three"]


def test_a_forks_copies_are_not_counted_again(store, memory):
    store.message("ses_main", "user", text("one"), at=START + 1)
    store.session("ses_fork")
    store.message("ses_fork", "user", text("one"), at=START + 1)
    store.turn("ses_fork", "two")
    ingested(memory)
    fork = sessions(memory)["ses_fork"]
    assert (prompts(memory, fork), fork.forked_from) == (["two"], "ses_main")


def test_nothing_is_created_and_no_other_table_or_file_is_read(store, memory):
    store.turn("ses_main", "a heron")
    store.connection.close()
    (store.path.parent / "auth.json").write_text('{"parentUuid": 1}\n{"parentUuid": 2}\n')
    before = {path: path.read_bytes() for path in store.path.parent.iterdir()}
    assert ingested(memory).skipped == []
    assert {path: path.read_bytes() for path in store.path.parent.iterdir()} == before
    with pytest.raises(UnreadableError, match="prohibited"), open_foreign(store.path, ["part"]) as database:
        database.execute("SELECT value FROM credential")


def test_a_damaged_row_is_reported_and_the_rest_is_read(store):
    store.turn("ses_main", "a heron")
    store.run("UPDATE part SET data = '{\"type' WHERE data LIKE '%Done%'")
    reading = read(store.path)
    assert reading.texts("prompt") == ["a heron"]
    assert [skip.reason for skip in reading.skipped] == ["ses_main: 1 of its rows are not valid JSON"]


def test_a_locked_database_is_read_later(store, memory):
    store.turn("ses_main", "a heron")
    store.connection.executescript("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE")
    assert "locked" in ingested(memory).skipped[0].reason
    store.run("COMMIT")
    assert ingested(memory).sessions.added == 1


@pytest.mark.parametrize(
    ("agent", "place"), [("kilo", ".local/share/kilo/kilo.db"), ("opencode", "elsewhere/mine.sqlite")]
)
def test_kilo_and_a_database_that_a_variable_names(agent, place, scratch_home, memory, monkeypatch):
    monkeypatch.setenv("OPENCODE_DB", str(scratch_home / "elsewhere/mine.sqlite"))
    with closing((store := Store(scratch_home / place)).connection):
        store.session("ses_main")
        store.turn("ses_main", "a heron")
        ingested(memory)
    assert only_session(memory).agent == agent


def test_the_older_files_and_an_export_give_the_same_session(scratch_home, memory):
    info = {"id": "ses_old", "directory": "/w/shop", "title": "Herons"}
    message = {"id": "msg_1", "role": "user", "time": {"created": START}}
    files = {
        "session/project/ses_old.json": info,
        "message/ses_old/msg_1.json": message,
        "part/msg_1/prt_1.json": text("a heron"),
        "export.json": {"info": info, "messages": [{"info": message, "parts": [text("a heron")]}]},
    }
    storage = scratch_home / ".local/share/opencode/storage"
    for name, content in files.items():
        (storage / name).parent.mkdir(parents=True, exist_ok=True)
        (storage / name).write_text(json.dumps(content, indent=2))
    ingested(memory)
    session = only_session(memory)
    assert (session.title, prompts(memory, session)) == ("Herons", ["a heron"])
    assert ingested(memory, storage / "export.json").skipped == []
    assert prompts(memory, only_session(memory)) == ["a heron"]
