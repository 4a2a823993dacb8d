"""What is recorded in the person's name and is not theirs, on reading and on upgrade."""

import pytest

from tests.support.reading import read
from tests.support.stored import ingested, sessions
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
