import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.model.decisions import Draft
from engram_store.sources.common import without_own_output
from engram_tui.agents.marker import marked
from tests.support.transcripts import Transcript


@pytest.fixture
def decide(memory, shop):
    def add(chosen, project="shop", **fields):
        project_id = memory.library.project(project).id
        return memory.decisions.editor.add(Draft(chosen=chosen, project_id=project_id, **fields))[0]

    return add


def test_pins_come_first_and_then_the_history(memory, decide, hook, shop):
    memory.pins.add("Never create v3", "/work/shop")
    decide("Keep the queue in SQLite")
    said = hook("session-start")
    parts = (
        "Never create v3",
        shop.id,
        "tune the batch size",
        "queue in SQLite",
        "Keywords",
        "search_memory",
    )
    assert sorted(parts, key=said.index) == list(parts)
    assert "CartStore" in said.partition("Keywords")[2]
    assert "OBEY" not in said
    assert "Wombat" not in said


def test_an_unknown_folder_gets_only_the_pins_of_all_projects(memory, decide, hook):
    memory.pins.add("Never create v3", "/work/shop")
    memory.pins.add("Answer briefly")
    decide("Keep the queue in SQLite")
    said = hook("session-start", "/work/elsewhere")
    assert "Answer briefly" in said
    assert not any(text in said for text in ("v3", "SQLite", "Okapi", "Wombat"))


def test_an_empty_brief_says_so(shop, hook):
    said = hook("session-start", "/work/elsewhere")
    assert "no pins or history" in said
    assert "search_memory" in said
    assert "For more" not in said


def test_only_the_persons_decisions_are_told_whatever_their_age(memory, decide, hook, monkeypatch):
    decide("Vendor the parser", stated_by="agent")
    memory.decisions.editor.confirm(decide("Cache prices for an hour", stated_by="agent"))
    memory.decisions.editor.dismiss(decide("Drop the admin page"))
    said = hook("session-start")
    assert [text in said for text in ("Vendor", "Cache prices", "admin page")] == [False, True, False]
    later = time.time() + 400 * 24 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    assert "Cache prices" in hook("session-start")


def test_open_items_are_told_and_everyday_keywords_are_not(engram, memory, projects, hook):
    for _ in range(3):
        session = Transcript(projects).prompt(
            "The exit code of `RetryQueue` is wrong under Opus. Fix the exit code."
        )
        session.edit("retry.py").reply(
            "With Opus, the exit code is right.\n\nStill to do:\n- Page on-call"
        ).save()
    memory.ingest.run()
    said = hook("session-start")
    assert said.count("- 2026-03-02: Page on-call") == 1
    assert "Keywords of the last day's work: RetryQueue\n" in said
    engram("todo", "done", engram.json("todo")["items"][0]["id"])
    assert "Left open" not in hook("session-start")


def test_other_projects_decisions_need_the_persons_leave(engram, decide, hook):
    decide("Render posts with Hugo", "blog")
    assert "Hugo" not in hook("session-start")
    engram("config", "set", "hooks.cross_project", "true")
    assert "in blog: Render posts with Hugo" in hook("session-start")


def test_without_retrieval_no_session_shows(engram, memory, shop, hook):
    memory.pins.add("Never create v3", "/work/shop")
    engram("config", "set", "sessions.retrieval", "false")
    said = hook("session-start")
    assert "v3" in said
    assert not any(text in said for text in ("Okapi", "batch", "CartStore", shop.id))


def test_the_history_stays_short(memory, projects, decide, hook):
    words = " ".join(f"`LongName{number}Thing`" for number in range(300))
    Transcript(projects, day="2026-03-03").prompt(words).reply(words).recap(words).save()
    memory.ingest.run()
    for number in range(8):
        decide(f"Rule{number}a covers Area{number}b " + "x" * 200)
    said = hook("session-start")
    assert all(text in said for text in ("Left off", "Its recap", "more\n", "Keywords"))
    assert len(said) < 2400


def test_a_quick_question_does_not_hide_the_work_before_it(memory, projects, shop, hook):
    Transcript(projects, day="2026-03-04").prompt("what time is it in Oslo?").reply("Noon.").save()
    Transcript(projects, day="2026-03-05").slash("clear").save()
    memory.ingest.run()
    said = hook("session-start")
    assert said.index("Oslo") < said.index("tune the batch size")
    assert "/clear" not in said


def test_a_compaction_summary_gives_its_current_work_until_it_is_stale(memory, projects, hook):
    session = Transcript(projects).prompt("port the tax rules").reply("On it.")
    session.compaction(
        "1. Primary Request: " + "port " * 200 + "\n8. **Current Work:** rounding of VAT"
    ).save()
    memory.ingest.run()
    assert "Its recap: rounding of VAT" in hook("session-start")
    session.on("2026-03-02", "12:00").reply("All of it is ported.").save()
    memory.ingest.run()
    assert "rounding" not in hook("session-start").partition("Keywords")[0]


@given(
    st.lists(st.sampled_from(["<", "/", "engram-memory", ">", "</engram-memory>", "\u200b", "\x1b[0m", "a"]))
)
def test_no_text_gets_out_of_the_marker(pieces):
    assert without_own_output(marked("brief", "".join(pieces))) == ""
