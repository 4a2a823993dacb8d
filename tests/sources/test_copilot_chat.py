"""Copilot Chat's JSON objects, and its logs of changes."""

import json

import pytest

from tests.support.reading import read, write_lines

RESPONSE = [
    {"value": "I changed "},
    {"kind": "inlineReference", "inlineReference": {"path": "/w/shop/cart.py"}},
    {"value": " for you."},
    {"value": "\n```\n"},
    {"kind": "textEditGroup", "uri": {"path": "/w/shop/cart.py"}, "edits": [[{"text": "a\nb"}]]},
    {"value": "\n```\n"},
    {
        "kind": "toolInvocationSerialized",
        "toolId": "run_in_terminal",
        "toolSpecificData": {
            "kind": "terminal",
            "command": "pytest",
            "terminalCommandState": {"exitCode": 1},
        },
    },
]
REQUEST = {"requestId": "r1", "timestamp": 1_780_000_000_000, "message": {"text": "mend the cart"}}


@pytest.fixture
def chats(tmp_path):
    folder = tmp_path / "workspaceStorage/1f/chatSessions"
    folder.mkdir(parents=True)
    folder.with_name("workspace.json").write_text('{"folder": "file:///w/shop"}')
    return folder


def whole_chat(chats):
    chat = {"sessionId": "s1", "customTitle": "Cart", "requests": [REQUEST | {"response": RESPONSE}]}
    (chats / "s1.json").write_text(json.dumps(chat))
    return read(chats / "s1.json")


def test_prose_is_joined_around_file_names_and_edits(chats):
    reading = whole_chat(chats)
    edit, test = reading.actions
    assert reading.session.cwd == "/w/shop"
    assert reading.texts("prompt", "reply", "title") == [
        "mend the cart",
        "I changed `cart.py` for you.",
        "Cart",
    ]
    assert (edit.target, edit.added, test.target, test.outcome) == ("/w/shop/cart.py", 2, "pytest", "failed")


def test_a_log_of_changes_gives_the_same_chat_without_the_draft(chats):
    changes = [
        {"kind": 0, "v": {"sessionId": "s1", "requests": []}},
        {"kind": 1, "k": ["inputState", "inputText"], "v": "an unsent draft"},
        {"kind": 2, "k": ["requests"], "v": [REQUEST | {"response": [{"value": "I ch"}]}]},
        {"kind": 2, "k": ["requests", 0, "response"], "i": 0, "v": RESPONSE},
        {"kind": 1, "k": ["requests", 9, "result"], "v": {}},
        {"kind": 1, "k": ["customTitle"], "v": "Cart"},
    ]
    reading = read(write_lines(chats / "s1.jsonl", changes))
    assert reading.merged == whole_chat(chats).merged
    assert [skip.reason for skip in reading.skipped] == ["a change that does not fit the chat"]


def test_a_chat_that_was_never_used_is_no_fault(chats):
    (chats / "s1.json").write_text('{"sessionId": "s1", "requests": []}')
    reading = read(chats / "s1.json")
    assert (reading.sessions, reading.skipped) == ({}, [])
