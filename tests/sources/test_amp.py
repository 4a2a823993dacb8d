"""Amp's threads."""

import json

import pytest

from engram_store.model.records import Usage
from tests.support.reading import read
from tests.support.stored import ingested, only_session, prompts

THREAD = "T-019ca1f6-0000-7000-8000-000000000001"
START = 1_780_000_000_000


def person(words, at=START):
    return {"role": "user", "content": [{"type": "text", "text": words}], "meta": {"sentAt": at}}


@pytest.fixture
def save(scratch_home):
    def write(*messages):
        tree = {"uri": "file:///w/my%20shop", "repository": {"ref": "refs/heads/fix/cart"}}
        environment = {"initial": {"trees": [tree], "platform": {"deviceFingerprint": "walrus"}}}
        path = scratch_home / f".local/share/amp/threads/{THREAD}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"id": THREAD, "title": "Cart", "env": environment, "messages": messages}))
        return path

    return write


def test_tools_outcomes_and_tokens(save):
    edit = {"path": "/w/my shop/cart.py", "old_str": "a", "new_str": "b"}
    calls = [
        {"type": "tool_use", "id": "1", "name": "edit_file", "input": edit},
        {"type": "tool_use", "id": "2", "name": "Bash", "input": {"cmd": "pytest"}},
    ]
    failure = {"status": "done", "result": {"exitCode": 1, "output": "1 failed"}}
    results = [
        {"type": "tool_result", "toolUseID": "1", "run": {"status": "rejected-by-user"}},
        {"type": "tool_result", "toolUseID": "2", "run": failure},
    ]
    usage = {"model": "m1", "inputTokens": 5, "outputTokens": 7, "cacheReadInputTokens": 3}
    reply = {"role": "assistant", "content": calls, "usage": usage}
    reading = read(save(person("mend the cart"), reply, {"role": "user", "content": results}))
    assert (reading.session.cwd, reading.session.branch) == ("/w/my shop", "fix/cart")
    assert reading.texts("prompt", "title") == ["mend the cart", "Cart"]
    assert [(each.kind, each.outcome) for each in reading.actions] == [
        ("edit", "refused"),
        ("command", "failed"),
    ]
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 5, 7, 3)]
    assert "walrus" not in repr(reading)


def test_a_prompt_that_is_edited_away_no_longer_stands(save, memory):
    save(person("one"), person("use Redis", START + 1000))
    ingested(memory)
    save(person("one"), person("use SQLite after all", START + 2000))
    ingested(memory)
    assert prompts(memory, only_session(memory)) == ["one", "use Redis (undone)", "use SQLite after all"]


def test_a_thread_in_an_unknown_shape_is_reported(save):
    (skip,) = read(save({"speaker": "user", "words": "hello"})).skipped
    assert "format may have changed" in skip.reason
