"""After an upgrade, transcripts that still exist are read again."""

import pytest

from engram_store.ingest import excerpt, run
from engram_store.model.config import change_setting
from engram_store.model.events import merge
from engram_store.model.records import Action, Event
from engram_store.model.refs import Ref
from engram_store.sources.agent import READING_VERSION
from engram_store.sources.agents.claude import reader, tools
from tests.support.stored import ingested, sessions
from tests.support.transcripts import Transcript

TASKS = {"todos": [{"content": "Page on-call", "status": "pending"}]}


def tasks_of(memory, transcript):
    events = memory.library.events(sessions(memory)[transcript.id])
    return [task.text for event in events if event.action for task in event.action.tasks]


def test_a_better_reader_fills_in_what_is_stored(memory, projects, monkeypatch):
    kept, expired, forgotten = (
        Transcript(projects).prompt("Watch the queue").tool("TodoWrite", TASKS).reply("Noted.").save()
        for _ in range(3)
    )
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "READING_VERSION", READING_VERSION - 1)
        earlier.setattr(tools, "call_half", lambda tool, arguments, cwd: (Action(tool), ""))
        ingested(memory)
        memory.upkeep.forget([sessions(memory)[forgotten.id]])
    before = sessions(memory)
    refs = [each.ref for session in before.values() for each in memory.library.passages(session)]
    assert not tasks_of(memory, kept)
    expired.path.unlink()

    assert ingested(memory).sessions.updated == 1
    assert tasks_of(memory, kept) == ["Page on-call"]
    assert {name: (each.prompts, each.output_tokens) for name, each in sessions(memory).items()} == {
        name: (each.prompts, each.output_tokens) for name, each in before.items()
    }
    assert all(memory.library.cite(Ref.parse(ref)).text for ref in refs)

    monkeypatch.setattr(tools, "call_half", None)  # a second reading would fail
    assert ingested(memory).sessions.updated == 0


def quotes(memory, refs=None):
    refs = refs or [
        each.ref for session in sessions(memory).values() for each in memory.library.passages(session)
    ]
    return {ref: memory.library.cite(Ref.parse(ref)).text for ref in refs}


def test_a_failed_edit_that_was_cut_still_quotes_its_error(memory, projects, monkeypatch):
    lines = "\n".join(f"limit_{number} = {number}" for number in range(200))
    transcript = Transcript(projects).prompt("Raise the limits").write("done.py", lines)
    transcript.tool("Write", {"file_path": "/work/shop/a.py", "content": lines}, "Disk is full", True).save()
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "READING_VERSION", READING_VERSION - 1)
        earlier.setattr(excerpt, "EDIT_LIMIT", 1_200)
        ingested(memory)
    failed = {ref: text for ref, text in quotes(memory).items() if "Disk is full" in text}

    ingested(memory)
    assert failed
    assert quotes(memory, failed) == failed
    events = memory.library.events(sessions(memory)[transcript.id])
    assert [each.action.outcome for each in events if "limit_199" in each.text] == ["ok"]


def test_a_secret_that_was_masked_in_place_moves_no_words(memory, projects, monkeypatch):
    reply = "Ask for plover-nine. " + "Then the queue drains, and the workers stop. " * 80
    Transcript(projects).prompt("How do I get in?").reply(reply).save()
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "READING_VERSION", READING_VERSION - 1)
        ingested(memory)
        before = quotes(memory)
        change_setting(memory.home, "redaction.patterns", ["plover-nine"])
        memory.upkeep.reindex()

    ingested(memory)
    assert quotes(memory, before) == {
        ref: text.replace("plover-nine", "•" * 11) for ref, text in before.items()
    }


def reported(projects, result):
    notification = f"<task-notification><summary>Done</summary><result>{result}</result></task-notification>"
    return Transcript(projects).prompt("Review it").prompt(notification).save()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a &lt; b &amp;&amp; c =&gt; &amp;lt;", "a < b && c => &lt;"),
        ("<b> is &lt;b&gt;", "<b> is &lt;b&gt;"),
    ],
)
def test_a_task_report_loses_its_escapes(memory, projects, written, meant):
    reported(projects, written)
    ingested(memory)
    assert f"Done\n\n{meant}" in quotes(memory).values()


@pytest.mark.parametrize("lines", [100, 1_000])
def test_a_report_that_was_stored_escaped_keeps_its_refs(memory, projects, monkeypatch, lines):
    reported(projects, "".join(f"Check that size &gt; {number}.\n" for number in range(lines)))
    with monkeypatch.context() as earlier:
        earlier.setattr(run, "READING_VERSION", READING_VERSION - 1)
        earlier.setattr(reader, "xml_unescaped", str)
        ingested(memory)
    before = quotes(memory)
    ingested(memory)
    assert quotes(memory, before) == before


def test_a_record_that_is_classified_anew_drops_its_old_label():
    unknown = Event("k", "unknown", 5.0, '{"type": "hook"}', "system.hook")
    assert merge(unknown, Event("k", "action", 5.0, action=Action("hook"))) == Event(
        "k", "action", 5.0, action=Action("hook")
    )
    command = Event("k", "prompt", 5.0, "/loop", "command")
    assert merge(command, Event("k", "notice", 5.0)) == Event("k", "notice", 5.0, "/loop")
