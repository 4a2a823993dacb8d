"""Turns that were rewound or edited away are kept, and marked, whenever the file is read."""

import json

import pytest

from engram_store.archive import events as stored_events
from tests.sources.test_codex import Rollout, uuid7
from tests.sources.test_exports import node
from tests.sources.test_gemini import HEADER, said
from tests.support.reading import write_lines
from tests.support.stored import ingested, sessions
from tests.support.transcripts import Transcript


def undone(memory, session_id):
    events = memory.library.events(sessions(memory)[session_id])
    return [each.text for each in events if each.undone and each.kind in ("prompt", "reply")]


@pytest.mark.parametrize("in_steps", [False, True])
def test_claude_goes_on_from_an_older_record(projects, memory, in_steps):
    session = Transcript(projects).prompt("one").reply("1").record("system", subtype="turn_duration")
    kept = session.last_uuid
    session.prompt("two").edit("a.py").edit("b.py").reply("2").prompt("three").reply("3")
    abandoned = session.last_uuid
    for text, parent, expected in (
        ("again", kept, ["two", "2", "three", "3"]),
        ("back", abandoned, ["again", "ok"]),
        ("afresh", None, ["one", "1", "two", "2", "three", "3", "again", "ok", "back", "ok"]),
    ):
        session.save()
        if in_steps:
            ingested(memory)
        session.prompt(text, parentUuid=parent).reply("ok").save()
        if in_steps or parent is None:
            ingested(memory)
            assert undone(memory, session.id) == expected


def test_a_request_that_was_edited_away_does_not_name_the_session(projects, memory):
    session = Transcript(projects).prompt("Move the queue to Kafka").reply("Moving.").save()
    ingested(memory)
    session.prompt("Move the queue to NATS", parentUuid=None).reply("Moving.").save()
    ingested(memory)
    assert sessions(memory)[session.id].title == "Move the queue to NATS"


def test_a_compaction_and_parallel_calls_are_no_rewind(projects, memory):
    session = Transcript(projects).prompt("one").call("Read", {}, "a")
    first_call = session.last_uuid
    session.record("attachment", attachment={"type": "queued_command", "prompt": "queued"})
    session.last_uuid = first_call
    session.result("a").reply("1").prompt("two").record("system", subtype="compact_boundary", parentUuid=None)
    session.compaction("So far.").prompt("three").save()
    ingested(memory)
    assert undone(memory, session.id) == []


def test_a_fork_can_rewind_to_what_it_inherited(projects, memory):
    parent = Transcript(projects).prompt("one").reply("1").save()
    fork = parent.fork().prompt("two").reply("2").prompt("again", parentUuid=parent.last_uuid).save()
    ingested(memory)
    assert (undone(memory, parent.id), undone(memory, fork.id)) == ([], ["two", "2"])


@pytest.mark.parametrize("order", [1, -1])
def test_a_rewind_holds_whether_a_fork_or_its_parent_is_read_first(projects, memory, order):
    parent = Transcript(projects).prompt("one").reply("1")
    kept = parent.last_uuid
    fork = parent.prompt("two").prompt("again", parentUuid=kept).reply("2").fork().prompt("three")
    del fork.records[2]
    for session in (parent, fork)[::order]:
        ingested(memory, session.save().path)
    assert (undone(memory, parent.id), undone(memory, fork.id)) == (["two"], [])


def test_codex_rolls_back_in_place_or_in_a_new_file(scratch_home, memory):
    first = Rollout(scratch_home / ".codex").turn("one", "1").turn("two", "2").turn("three", "3")
    first.event("thread_rolled_back", num_turns=2).turn("four", "4")
    base = {"thread_id": first.id, "end_byte_offset": write_lines(first.path, first.lines).stat().st_size}
    write_lines(first.path, first.turn("five", "5").lines)
    second = Rollout(scratch_home / ".codex", 100, id=first.id, history_base=base).turn("six", "6")
    write_lines(
        first.path.with_name(f"rollout-2026-03-02T09-01-40-{first.id}_{uuid7(100)}.jsonl"), second.lines
    )
    ingested(memory)
    assert undone(memory, first.id) == ["two", "2", "three", "3", "five", "5"]


def test_gemini_names_the_first_message_that_goes(tmp_path, memory):
    turns = [said(text, kind, text) for text, kind in (("a", "user"), ("b", "user"), ("B", "gemini"))]
    log = write_lines(tmp_path / "log.jsonl", [HEADER, *turns, {"$rewindTo": "b"}, said("c", "user", "c")])
    ingested(memory, log)
    assert undone(memory, HEADER["sessionId"]) == ["b", "B"]


def test_a_later_export_edits_a_turn_away_and_renames_the_chat(tmp_path, memory):
    nodes = {"ask": node(None, "user", "Use Redis", 10), "reply": node("ask", "assistant", "Done", 11)}
    edited = nodes | {"edit": node(None, "user", "Use SQLite", 12)}
    for number, (title, mapping, current, expected) in enumerate(
        [
            ("Zebra", nodes, "reply", []),
            ("Mink", edited, "edit", ["Use Redis", "Done"]),
            ("Ant", edited, "reply", ["Use SQLite"]),
        ]
    ):
        chat = {"id": "c", "title": title, "update_time": 20, "mapping": mapping, "current_node": current}
        (path := tmp_path / f"conversations-{number}.json").write_text(json.dumps([chat]), "utf-8")
        ingested(memory, path)
        assert (sessions(memory)["c"].title, undone(memory, "c")) == (title, expected)


def test_claude_ai_lists_every_branch(tmp_path, memory):
    turns = [("a", "human", None), ("A", "assistant", "a"), ("b", "human", "A"), ("c", "human", "A")]
    messages = [
        {"uuid": name, "text": name, "sender": by, "parent_message_uuid": up} for name, by, up in turns
    ]
    ingested(memory, write_lines(tmp_path / "conversations.json", [{"uuid": "c", "chat_messages": messages}]))
    assert undone(memory, "c") == ["b"]


def test_an_append_does_not_go_over_the_whole_session(tmp_path, memory, monkeypatch):
    messages = [said(str(number), "user", f"turn {number}") for number in range(9)]
    ingested(
        memory, write_lines(tmp_path / "chat.json", [HEADER | {"messages": messages[:3] + messages[4:8]}])
    )
    monkeypatch.setattr(stored_events, "undone_keys", None)
    ingested(
        memory, write_lines(tmp_path / "chat.json", [HEADER | {"messages": messages[:3] + messages[4:]}])
    )
    assert sessions(memory)[HEADER["sessionId"]].prompts == 8
