"""What is recorded in the person's name and is not theirs, on reading and on upgrade."""

import pytest

from engram_store.ingest import run
from engram_store.model.refs import Ref
from engram_store.sources.agent import READING_VERSION
from engram_store.sources.agents.claude import ClaudeCode, reader
from tests.support.reading import read
from tests.support.stored import ingested, only_session, sessions
from tests.support.transcripts import Transcript

REPORT = '<teammate-message teammate_id="storage" color="blue">\nUse DuckDB.\n</teammate-message>'
IDLE = '<teammate-message teammate_id="storage">{"type":"idle_notification"}</teammate-message>'


@pytest.mark.parametrize(
    ("text", "fields", "label"),
    [
        (REPORT, {}, "task"),
        (f"Another Claude session sent a message:\n{REPORT}\n{IDLE}", {"isMeta": True}, "task"),
        (IDLE, {}, "peer"),
        ("Your usage limit has reset.", {"promptSource": "system"}, "task"),
        ("Operation stopped by hook: protected branch", {}, "hook"),
        ("Stop hook feedback:\n[lint.sh]: use tabs", {}, "hook"),
        ("PreToolUse:Bash hook blocking error: no", {}, "hook"),
        ("<command-name>/effort</command-name>\n<command-args>high</command-args>", {}, "setting"),
    ],
)
def test_it_is_a_notice(projects, text, fields, label):
    found = read(Transcript(projects).prompt("audit it").reply("On it.").prompt(text, **fields).save().path)
    assert found.texts("prompt") == ["audit it"]
    assert [each.label for each in found.of("notice")] == [label]


@pytest.mark.parametrize(
    ("text", "fields"),
    [
        ("why does <teammate-message> show up?", {}),
        ("Stop hook feedback: is what I keep seeing", {"origin": {"kind": "human"}}),
        ("/config is not served, see the router and mend it", {}),
        ("Operation stopped by hook is all that it prints", {}),
    ],
)
def test_the_person_may_speak_of_such_things(projects, text, fields):
    assert read(Transcript(projects).prompt(text, **fields).save().path).texts("prompt") == [text]


def test_a_command_that_no_model_answers_is_no_prompt_but_a_goal_is(projects, memory):
    output = "<local-command-stdout>Done</local-command-stdout>"
    Transcript(projects).slash("yet-to-come", "on").prompt(output).save()
    goal = Transcript(projects).slash("goal", "make it safe").prompt(output).reply("Safe.").save()
    ingested(memory)
    assert {name: each.prompts for name, each in sessions(memory).items()} == {goal.id: 1}


def test_a_teammates_own_session_opens_with_a_brief(projects):
    assert read(Transcript(projects).prompt(REPORT).save().path).texts("brief") == ["storage: Use DuckDB."]


def test_an_upgrade_corrects_a_session_whose_transcript_is_gone(projects, memory, monkeypatch):
    session = Transcript(projects, "/w/shop/.worktrees/fix/cart", branch="fix/cart")
    session.prompt("audit it").reply("On it.").prompt(REPORT).slash("effort", "high").save()
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "READING_VERSION", READING_VERSION - 1)
        earlier.setattr(reader, "impostor", lambda text: None)
        earlier.setattr(reader, "is_settings_command", lambda text: False)
        earlier.setattr(ClaudeCode, "corrected", lambda self, event, will_be_read: event)
        earlier.setattr(
            "engram_store.git.repository.split_worktree", lambda *_: ("/w/shop", "/w/shop/.worktrees/fix")
        )
        ingested(memory)
    assert only_session(memory).prompts == 3
    [ref] = [each.ref for each in memory.library.passages(only_session(memory)) if each.text == REPORT]
    session.path.unlink()
    ingested(memory)
    assert (only_session(memory).prompts, only_session(memory).checkout) == (1, session.cwd)
    assert "Use DuckDB." in memory.library.cite(Ref.parse(ref)).text
