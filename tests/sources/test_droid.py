"""Droid's logs."""

import json

import pytest

from tests.support.reading import read, read_as_it_grows, write_lines
from tests.support.stored import ingested, only_session

PATCH = "*** Begin Patch\n*** Update File: cart.py\n@@\n-a\n+b\n*** End Patch"


def message(number, role, *content, **fields):
    blocks = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    body = {"role": role, "content": blocks, **fields}
    return {"type": "message", "id": f"m{number}", "timestamp": "2026-05-01T09:00:00Z", "message": body}


@pytest.fixture
def log(scratch_home):
    lines = [
        {"type": "session_start", "id": "s1", "title": "New Session", "cwd": "/w/shop"},
        message(
            1, "user", "<system-reminder>Be brief.</system-reminder>", "mend it", "Contents of cart.py: a"
        ),
        message(
            2, "assistant", {"type": "tool_use", "id": "1", "name": "ApplyPatch", "input": {"input": PATCH}}
        ),
        message(3, "user", {"type": "tool_result", "tool_use_id": "1", "content": '{"success": false}'}),
        message(4, "user", "A hook ran.", visibility="user_only"),
        message(5, "user", "Request cancelled by user"),
    ]
    return write_lines(scratch_home / ".factory/sessions/-w-shop/s1.jsonl", lines)


def test_attachments_hooks_and_interruptions_are_not_prompts(log):
    reading = read(log)
    assert reading.texts("prompt", "title") == ["mend it"]
    assert [(each.target, each.outcome) for each in reading.actions] == [("/w/shop/cart.py", "failed")]
    assert read_as_it_grows(log, range(100, log.stat().st_size, 90)).merged == reading.merged


def test_token_totals_replace_the_earlier_ones(log, memory):
    for written in (5, 120):
        settings = {"model": "m1", "tokenUsage": {"outputTokens": written}}
        log.with_suffix(".settings.json").write_text(json.dumps(settings))
        ingested(memory)
    events = memory.library.events(only_session(memory))
    assert [event.usage.output for event in events if event.usage] == [120]
