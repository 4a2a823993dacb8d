"""Copilot CLI's log of events."""

import pytest

from engram_store.model.records import Usage
from tests.support.reading import read, read_as_it_grows, write_lines
from tests.support.stored import ingested, only_session, prompts

TOTALS = {"m1": {"usage": {"inputTokens": 100, "outputTokens": 7, "cacheReadTokens": 40}}}
EVENTS = [
    ("session.start", {"sessionId": "s1", "context": {"cwd": "/w/shop", "branch": "main"}}),
    ("system.message", {"content": "You are the walrus."}),
    ("user.message", {"content": "run the tests", "transformedContent": "walrus run the tests"}),
    ("tool.execution_start", {"toolCallId": "1", "toolName": "bash", "arguments": {"command": "pytest"}}),
    ("tool.execution_complete", {"toolCallId": "1", "result": {"content": "oh<exited with exit code 1>"}}),
    ("assistant.message", {"content": "One fails.", "model": "m1", "outputTokens": 7}),
    ("session.shutdown", {"modelMetrics": TOTALS}),
]


@pytest.fixture
def save(scratch_home):
    def write(*more):
        lines = [
            {"type": kind, "data": data, "id": f"e{number}", "timestamp": f"2026-05-01T09:00:{number:02}Z"}
            | dict(*outer)
            for number, (kind, data, *outer) in enumerate([*EVENTS, *more])
        ]
        return write_lines(scratch_home / ".copilot/session-state/s1/events.jsonl", lines)

    return write


def test_the_exit_code_decides_and_tokens_are_counted_once(save):
    reading = read(save())
    assert reading.texts("prompt", "reply") == ["run the tests", "One fails."]
    assert [(each.outcome, each.output) for each in reading.actions] == [("failed", "oh")]
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 0, 7), Usage("m1", 60, 0, 40)]
    assert "walrus" not in repr(reading.merged)


def test_reading_in_parts_gives_the_same_events(save):
    whole = read(path := save())
    assert read_as_it_grows(path, range(200, path.stat().st_size, 90)).merged == whole.merged


def test_only_the_person_prompts(save):
    subagent = "user.message", {"content": "Find the modules."}, {"agentId": "a1"}
    reading = read(save(subagent, ("user.message", {"content": "Go on.", "source": "autopilot"})))
    assert (reading.texts("prompt"), reading.texts("brief")) == (["run the tests"], ["Find the modules."])


def test_a_rewind_and_a_late_name(save, memory):
    path = save(
        ("user.message", {"content": "use Redis"}), ("session.snapshot_rewind", {"upToEventId": "e7"})
    )
    ingested(memory)
    path.with_name("workspace.yaml").write_text("name: Herons\nuser_named: true\n")
    ingested(memory)
    session = only_session(memory)
    assert (session.title, prompts(memory, session)) == ("Herons", ["run the tests", "use Redis (undone)"])
