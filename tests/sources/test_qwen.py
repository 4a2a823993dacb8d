"""Qwen Code's logs, whose envelope looks like Claude Code's."""

import pytest

from engram_store.model.records import Usage
from tests.support.reading import read, read_as_it_grows, write_lines
from tests.support.stored import ingested, only_session, prompts


def record(number, kind, *parts, parent=None, **fields):
    return {
        "uuid": f"u{number}",
        "parentUuid": f"u{parent or number - 1}",
        "sessionId": "s1",
        "timestamp": f"2026-05-01T09:00:{number:02}Z",
        "cwd": "/w/shop",
        "type": kind,
        "message": {"parts": [{"text": each} if isinstance(each, str) else each for each in parts]},
        **fields,
    }


@pytest.fixture
def log(scratch_home):
    return scratch_home / ".qwen/projects/-w-shop/chats/s1.jsonl"


def test_thoughts_and_notifications_are_not_messages(log):
    call = {"functionCall": {"id": "1", "name": "run_shell_command", "args": {"command": "pytest"}}}
    response = {"id": "1", "name": "run_shell_command", "response": {"output": "Output: oh\nExit Code: 1"}}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 2, "cachedContentTokenCount": 4}
    records = [
        record(1, "user", "run the tests"),
        record(2, "assistant", {"text": "Hmm.", "thought": True}, "Running.", call, usageMetadata=usage),
        record(3, "tool_result", {"functionResponse": response}, toolCallResult={"status": "success"}),
        record(4, "user", "A task ended.", subtype="notification"),
    ]
    reading = read(write_lines(log, records))
    assert (reading.session.agent, reading.texts("prompt", "reply")) == (
        "qwen",
        ["run the tests", "Running."],
    )
    assert [(each.target, each.outcome) for each in reading.actions] == [("pytest", "failed")]
    assert [event.usage for event in reading.of("usage")] == [Usage("", 6, 2, 4)]
    assert read_as_it_grows(log, range(250, log.stat().st_size, 90)).merged == reading.merged


def test_a_rewound_prompt_no_longer_stands_and_secrets_go(log, memory):
    records = [
        record(1, "user", "log in with DB_PASSWORD=hunter2walrus"),
        record(2, "user", "use Redis"),
        record(3, "user", "use SQLite", parent=1),
    ]
    write_lines(log, records)
    ingested(memory)
    first, *rest = prompts(memory, only_session(memory))
    assert ("walrus" in first, rest) == (False, ["use Redis (undone)", "use SQLite"])
