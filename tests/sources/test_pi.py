"""Pi's trees of entries."""

import pytest

from engram_store.model.records import Usage
from engram_store.sources.agents import agent_named
from tests.support.reading import read, write_lines
from tests.support.stored import ingested, only_session, prompts, sessions


def time(second):
    return f"2026-05-01T09:00:{second:02}Z"


def entry(number, role, content, parent=None, **fields):
    message = {"role": role, "content": content, **fields}
    links = {"id": f"e{number}", "parentId": f"e{parent or number - 1}"}
    return {"type": "message", "timestamp": time(number), "message": message, **links}


@pytest.fixture
def save(scratch_home):
    def write(name, *entries, **header):
        first = {"type": "session", "id": name, "cwd": "/w/shop", "timestamp": time(0)} | header
        return write_lines(
            scratch_home / f".pi/agent/sessions/--w-shop--/2026_{name}.jsonl", [first, *entries]
        )

    return write


def test_edits_outcomes_and_tokens(save):
    edit = {"path": "cart.py", "edits": [{"oldText": "a", "newText": "b\nc"}]}
    blocks = [
        {"type": "thinking", "thinking": "Hmm."},
        {"type": "toolCall", "id": "1", "name": "edit", "arguments": edit},
    ]
    path = save(
        "s1",
        entry(1, "user", '<skill name="tidy" location="x">Long text.</skill> the cart'),
        entry(2, "assistant", blocks, model="m1", usage={"input": 5, "output": 2, "cacheRead": 1}),
        entry(3, "toolResult", "No match.", toolCallId="1", isError=True),
    )
    reading = read(path)
    (action,) = reading.actions
    assert reading.texts("prompt", "reply") == ["/skill:tidy the cart"]
    assert (action.target, action.added, action.outcome) == ("/w/shop/cart.py", 2, "failed")
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 5, 2, 1)]


def test_an_abandoned_branch_no_longer_stands(save, memory):
    entries = [entry(1, "user", "one"), entry(2, "assistant", "Done."), entry(3, "user", "use Redis")]
    save("s1", *entries)
    ingested(memory)
    path = save("s1", *entries, entry(4, "user", "use SQLite", parent=2))
    ingested(memory)
    session = only_session(memory)
    assert prompts(memory, session) == ["one", "use Redis (undone)", "use SQLite"]
    assert agent_named("pi").resume(session) == ["pi", "--session", str(path)]


def test_a_forks_copies_are_not_counted_again(save, memory):
    parent = save("s1", entry(1, "user", "one"))
    save(
        "s2",
        entry(1, "user", "one"),
        entry(3, "user", "two", 1),
        parentSession=str(parent),
        timestamp=time(2),
    )
    ingested(memory)
    said = {name: prompts(memory, session) for name, session in sessions(memory).items()}
    assert said == {"s1": ["one"], "s2": ["two"]}
