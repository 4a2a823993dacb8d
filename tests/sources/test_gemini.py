import json
from hashlib import sha256

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engram_store.model.records import Usage
from tests.support.reading import read, read_as_it_grows, write_lines

HEADER = {
    "sessionId": "5b959dae-0000-4000-8000-000000000000",
    "projectHash": sha256(b"/work/shop").hexdigest(),
    "startTime": "2026-03-02T09:00:00Z",
}
CONTEXT = "<session_context>\n- **Workspace Directories:**\n  - /work/shop\n</session_context>"


def said(name, kind, content, **fields):
    return {"id": name, "type": kind, "content": content, **fields}


def call(name, arguments, output="", status="success"):
    result = [{"functionResponse": {"response": {"output": output}}}]
    return {"id": name, "name": name, "args": arguments, "status": status, "result": result}


TOOLS = [
    call("replace", {"file_path": "cart.py", "old_string": "a", "new_string": "b"}, "Replaced."),
    call("run_shell_command", {"command": "make"}, "Output: no rule\nExit Code: 2\nProcess Group PGID: 1"),
    call("write_file", {"file_path": "x.py", "content": "x"}, status="cancelled"),
]
TOKENS = {"input": 100, "cached": 60, "output": 5, "thoughts": 7}
LOG = [
    HEADER,
    {"$set": {"messages": [said("0", "user", [{"text": CONTEXT}])]}},
    said("1", "user", [{"text": "fix the cart"}]),
    said("2", "gemini", "", tokens=TOKENS, model="gemini-test"),
    said(
        "2",
        "gemini",
        [{"text": "hm", "thought": True}, {"text": "Fixing."}],
        tokens=TOKENS,
        model="gemini-test",
        toolCalls=TOOLS,
    ),
    said("3", "user", [{"functionResponse": {}}]),
    {"$rewindTo": "2"},
    {"$set": {"messages": [said("1", "user", "fix the cart")]}},
    said("5", "user", "<scratchpad>hm</scratchpad><state_snapshot>The cart is fixed.</state_snapshot>"),
    {"$set": {"summary": "Cart fix"}},
]


@pytest.fixture
def chats(tmp_path):
    return tmp_path / ".gemini/tmp/shop/chats"


def test_the_log_is_replayed(chats):
    found = read(write_lines(chats / "session-1.jsonl", LOG))
    assert (found.session.id, found.session.agent, found.session.cwd) == (
        HEADER["sessionId"],
        "gemini",
        "/work/shop",
    )
    assert found.texts("prompt", "reply", "recap", "title") == [
        "fix the cart",
        "Fixing.",
        "The cart is fixed.",
        "Cart fix",
    ]
    assert [event.usage for event in found.of("usage")] == [Usage("gemini-test", 40, 12, 60)]
    assert [(action.kind, action.target, action.outcome, action.output) for action in found.actions] == [
        ("edit", "/work/shop/cart.py", "ok", ""),
        ("command", "make", "failed", "no rule\nExit Code: 2"),
        ("edit", "/work/shop/x.py", "refused", ""),
    ]


@pytest.mark.parametrize("indent", [None, 2])
def test_the_older_layout_finds_its_folder_by_hash(tmp_path, indent):
    looked = said(
        "2", "gemini", "Read it.", toolCalls=[call("read_file", {"file_path": "/work/shop/src/a.py"})]
    )
    path = tmp_path / "session-1.json"
    path.write_text(
        json.dumps(HEADER | {"messages": [said("1", "user", "hi"), looked]}, indent=indent), "utf-8"
    )
    found = read(path)
    assert (found.session.cwd, found.texts("prompt", "reply")) == ("/work/shop", ["hi", "Read it."])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("tmp/shop/.project_root", "/work/elsewhere\n"),
        ("projects.json", '{"projects": {"/work/elsewhere": "shop"}}'),
    ],
)
def test_the_folder_comes_from_geminis_own_records(chats, tmp_path, name, content):
    path = write_lines(chats / "session-1.jsonl", [HEADER, said("1", "user", "hi")])
    (tmp_path / ".gemini" / name).write_text(content, encoding="utf-8")
    assert read(path).session.cwd == "/work/elsewhere"


def test_a_subagent_belongs_to_the_session_that_its_folder_names(chats):
    found = read(write_lines(chats / "parent-id" / "child.jsonl", [HEADER, said("1", "user", "look")]))
    assert (found.session.id, found.session.transcript) == ("parent-id", "")
    assert [(event.kind, event.thread) for event in found.merged.values()] == [("brief", HEADER["sessionId"])]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(cuts=st.lists(st.integers(0, 2000), max_size=12))
def test_a_file_read_in_pieces_equals_one_read(chats, cuts):
    path = write_lines(chats / "session-1.jsonl", LOG)
    assert read_as_it_grows(path, cuts) == read(path)


def test_what_hooks_and_tools_are_wrapped_in_goes(tmp_path):
    shell = call(
        "run_shell_command", {"command": "ls"}, "<untrusted_context>\nOutput: a\n</untrusted_context>"
    )
    prompt = said("1", "user", "<hook_context>&lt;brief&gt;</hook_context>\n\nlist them")
    found = read(
        write_lines(tmp_path / "log.jsonl", [HEADER, prompt, said("2", "gemini", "", toolCalls=[shell])])
    )
    assert (found.texts("prompt"), found.actions[0].output) == (["list them"], "a")
