"""Cursor's database and its agent's transcripts."""

import json
import sqlite3
from contextlib import closing

import pytest

from engram_store.sources.agent import editor_folder
from tests.support.reading import read, write_lines
from tests.support.stored import ingested, only_session, prompts

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE cursorDiskKV (key TEXT UNIQUE ON CONFLICT REPLACE, value BLOB);
CREATE TABLE ItemTable (key, value);
INSERT INTO ItemTable VALUES ('cursorAuth/accessToken', 'walrus');
"""


class Editor:
    def __init__(self):
        self.path = editor_folder("Cursor") / "globalStorage/state.vscdb"
        self.path.parent.mkdir(parents=True)
        self.connection = sqlite3.connect(self.path, isolation_level=None)
        self.connection.executescript(SCHEMA)

    def chat(self, **bubbles):
        headers = [{"bubbleId": name} for name in bubbles]
        rows = {f"bubbleId:c1:{name}": bubble for name, bubble in reversed(bubbles.items())}
        rows["composerData:c1"] = {
            "name": "Cart",
            "createdAt": 1_780_000_000_000,
            "fullConversationHeadersOnly": headers,
            "workspaceIdentifier": {"uri": {"path": "/w/shop"}},
            "blobEncryptionKey": "walrus",
        }
        for key, row in rows.items():
            self.connection.execute("INSERT INTO cursorDiskKV VALUES (?, ?)", (key, json.dumps(row)))


@pytest.fixture
def editor():
    opened = Editor()
    with closing(opened.connection):
        yield opened


def person(words):
    return {"type": 1, "text": words}


def tool(name, arguments, **fields):
    call = {"name": name, "status": "completed", "rawArgs": json.dumps(arguments), **fields}
    return {"type": 2, "toolFormerData": call}


def transcript(home):
    query = (
        "<timestamp>Friday, May 1, 2026, 3:36 PM (UTC+2)</timestamp>\n<user_query>\nadd tax\n</user_query>"
    )
    write = {"type": "tool_use", "name": "Write", "input": {"path": "/w/my-shop/tax.py", "contents": "a"}}
    lines = [
        {"role": "user", "message": {"content": [{"type": "text", "text": query}]}},
        {
            "role": "assistant",
            "message": {"content": [{"type": "text", "text": "Added.\n[REDACTED]"}, write]},
        },
        {"type": "turn_ended"},
    ]
    return write_lines(home / ".cursor/projects/w-my-shop/agent-transcripts/c1/c1.jsonl", lines)


def test_messages_follow_the_headers_and_no_key_is_kept(editor):
    edit = {"file_path": "cart.py", "old_string": "a", "new_string": "b"}
    editor.chat(
        z=person("mend the cart"),
        y=tool("search_replace", edit, userDecision="rejected"),
        x=tool("run_terminal_cmd", {"command": "pytest"}, result='{"exitCode": 1, "output": "1 failed"}'),
        w={"type": 2, "text": "One fails."},
    )
    reading = read(editor.path)
    assert reading.texts("prompt", "reply", "title") == ["mend the cart", "One fails.", "Cart"]
    assert [(each.target, each.outcome) for each in reading.actions] == [
        ("/w/shop/cart.py", "refused"),
        ("pytest", "failed"),
    ]
    assert "walrus" not in repr(reading)


def test_a_prompt_edited_away_while_the_editor_runs(editor, memory):
    editor.chat(a=person("one"), b=person("use Redis"))
    ingested(memory)
    editor.chat(a=person("one"), c=person("use SQLite"))
    ingested(memory)
    assert prompts(memory, only_session(memory)) == ["one", "use Redis (undone)", "use SQLite"]


def test_a_transcript_gets_its_time_and_folder_from_its_text(scratch_home):
    reading = read(transcript(scratch_home))
    assert reading.texts("prompt", "reply") == ["add tax", "Added."]
    assert (reading.session.cwd, reading.of("prompt")[0].at) == ("/w/my-shop", 1_777_642_560)


def test_a_chat_in_both_stores_is_read_from_the_database(editor, scratch_home, memory):
    editor.chat(a=person("add tax"))
    transcript(scratch_home)
    assert ingested(memory).skipped == []
    assert prompts(memory, only_session(memory)) == ["add tax"]
