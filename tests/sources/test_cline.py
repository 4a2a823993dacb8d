"""Cline's sessions, and the tasks of its extension, Roo Code and the older Kilo Code."""

import json

import pytest

from engram_store.model.records import Usage
from engram_store.sources.agents import agent_named
from tests.support.reading import read
from tests.support.stored import ingested, only_session, prompts, sessions

START = 1_780_000_000_000


def message(number, role, content, **fields):
    return {"id": f"m{number}", "role": role, "ts": START + number * 1000, "content": content, **fields}


@pytest.fixture
def save(scratch_home):
    def write(name, *messages, **metadata):
        folder = scratch_home / ".cline/data/sessions" / name
        folder.mkdir(parents=True, exist_ok=True)
        manifest = {"session_id": name, "cwd": "/w/shop", "metadata": metadata}
        (folder / f"{name}.json").write_text(json.dumps(manifest))
        (path := folder / f"{name}.messages.json").write_text(json.dumps({"messages": messages}))
        return path

    return write


def test_each_command_of_a_call_has_its_own_outcome(save):
    call = {"type": "tool_use", "id": "1", "name": "run_commands", "input": {"commands": ["make", "pytest"]}}
    outcomes = json.dumps([{"success": True, "result": "built"}, {"success": False, "error": "1 failed"}])
    metrics = {"inputTokens": 10, "outputTokens": 2, "cacheReadTokens": 4}
    path = save(
        "s1",
        message(1, "user", '<user_input mode="act">test it</user_input>'),
        message(2, "assistant", [call], modelInfo={"id": "m1"}, metrics=metrics),
        message(3, "user", [{"type": "tool_result", "tool_use_id": "1", "content": outcomes}]),
        message(4, "user", "[SYSTEM] You did not use a tool."),
    )
    reading = read(path)
    assert reading.texts("prompt") == ["test it"]
    assert [(each.target, each.outcome) for each in reading.actions] == [("make", "ok"), ("pytest", "failed")]
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 6, 2, 4)]


def test_a_late_title_is_picked_up_from_the_file_beside_it(save, memory):
    path = save("s1", message(1, "user", "test it"))
    ingested(memory)
    path.with_name("s1.json").write_text(json.dumps({"session_id": "s1", "metadata": {"title": "Herons"}}))
    ingested(memory)
    session = only_session(memory)
    assert (session.title, agent_named("cline").resume(session)) == ("Herons", ["cline", "--id", "s1"])


def test_a_forks_copies_are_not_counted_again(save, memory):
    save("s1", message(1, "user", "one"))
    fork = {"forkedFromSessionId": "s1", "forkedAt": START + 1500}
    save("s2", message(1, "user", "one"), message(2, "user", "two"), fork=fork)
    ingested(memory)
    said = {name: prompts(memory, session) for name, session in sessions(memory).items()}
    assert said == {"s1": ["one"], "s2": ["two"]}


@pytest.mark.parametrize(
    ("agent", "extension"),
    [
        ("cline", "saoudrizwan.claude-dev"),
        ("roo", "rooveterinaryinc.roo-cline"),
        ("kilo", "kilocode.kilo-code"),
    ],
)
def test_an_extensions_task(agent, extension, scratch_home, memory, monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    diff = "<<<<<<< SEARCH\na\n=======\nb\n>>>>>>> REPLACE"
    panel = [
        ("say", "text", "mend the cart"),
        ("ask", "tool", json.dumps({"tool": "appliedDiff", "path": "cart.py", "diff": diff})),
        ("ask", "command", "pytest"),
        ("say", "command_output", "1 failed"),
        ("say", "api_req_started", json.dumps({"request": "Exit code: 1", "tokensIn": 9, "tokensOut": 2})),
        ("ask", "command", "rm -r build"),
        ("say", "user_feedback", "no, keep it"),
        ("say", "completion_result", "Kept."),
    ]
    folder = scratch_home / ".config/Code/User/globalStorage" / extension / "tasks/t1"
    folder.mkdir(parents=True)
    entries = [{"ts": START, "type": kind, kind: name, "text": text} for kind, name, text in panel]
    (folder / "ui_messages.json").write_text(json.dumps(entries))
    (folder / "history_item.json").write_text(json.dumps({"id": "t1", "workspace": "/w/shop"}))
    (folder / "api_conversation_history.json").write_text('[{"role": "user", "content": "injected"}]')
    assert ingested(memory).skipped == []
    session = only_session(memory)
    assert (session.agent, prompts(memory, session)) == (agent, ["mend the cart", "no, keep it"])
    assert [(each.target, each.outcome) for each in read(folder / "ui_messages.json").actions] == [
        ("/w/shop/cart.py", "ok"),
        ("pytest", "failed"),
        ("rm -r build", "refused"),
    ]
    assert agent_named(agent).resume(session) is None
