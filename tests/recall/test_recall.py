from datetime import date, timedelta

import pytest

from engram_store.archive import passages
from engram_store.model.refs import Ref
from engram_store.recall.recall import RankingStage
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


def test_the_walk_crosses_from_a_note_to_a_session_with_no_word_in_common(memory, vault, session, load, ask):
    write_notes(vault, {"post.md": "# Parcel labels\n\nParcel labels are printed by `InkRoller`.\n"})
    jammed = session("`InkRoller` jams", "Mended: `InkRoller` lacked a timeout.")
    load()

    hit = next(hit for hit in ask("what about parcel labels?").hits if hit.document.id == jammed.id)

    assert (hit.via[-1].kind, hit.via[-1].name) == ("entity", "InkRoller")
    assert "Parcel labels" in memory.library.cite(Ref.parse(hit.via[-2].ref)).text
    without_walk = memory.recall("what about parcel labels?", memory.scope(), stage=RankingStage.CONTEXT)
    assert {hit.document.kind for hit in without_walk.hits} == {"note"}


def test_the_walk_crosses_an_edited_file(projects, load, ask):
    Transcript(projects).prompt("round the totals").edit("src/till.py").save()
    later = Transcript(projects).prompt("one more change").edit("src/till.py")
    later.save()
    load()

    hit = next(hit for hit in ask("round the totals").hits if hit.document.id == later.id)

    assert (hit.via[-1].kind, hit.via[-1].name) == ("file", "src/till.py")


def test_the_walk_follows_a_link_between_notes(vault, load, ask):
    write_notes(
        vault, {"a.md": "# One\n\nFor pickling see [this](b.md).\n", "b.md": "# Two\n\nsalt and time\n"}
    )
    load()
    assert [hit.document.title for hit in ask("pickling").hits] == ["One", "Two"]


@pytest.mark.parametrize(
    ("written", "asked"),
    [
        ("the importer retried twice", "retrying importers"),
        ("list its capabilities", "capability"),
        ("we are copying it", "copies"),
        ("the tokenizer stalls", "tokeniser"),
        ("the kubernetes rollout", "kuberentes"),
        ("call parseHeaderBlock here", "header block"),
        ("call parse_header_block here", "parseHeaderBlock"),
        ("Łukasz's café", "łukasz cafe"),
        ("修复了数据库连接问题", "数据库怎么了"),
        ("port it to C++", "c++"),
    ],
)
def test_other_forms_of_a_word_find_it(session, load, ids, written, asked):
    wanted = session(written)
    load()
    assert ids(asked)[0] == wanted.id


def test_a_named_project_or_month_comes_first(session, load, ids):
    kiosk = session("tune the spooler", cwd="/work/kiosk", day="2024-03-02")
    atlas = session("tune the spooler", cwd="/work/atlas", day="2024-06-02")
    load()

    assert ids("the spooler in kiosk")[0] == ids("the spooler in March 2024")[0] == kiosk.id
    assert ids("the spooler in atlas")[0] == ids("the spooler in June 2024")[0] == atlas.id


def test_a_question_with_no_subject_gets_an_overview(session, load, ask):
    recent = session(
        "plant the tulips", "All forty are in.", day=str(date.today() - timedelta(1)), cwd="/work/garden"
    )
    load()

    for recalled in (
        ask("what did I work on yesterday?"),
        ask("what did we do in garden?"),
        ask("what happened?", document_id=recent.id),
    ):
        assert recalled.found
        assert [hit.passage.text for hit in recalled.hits] == ["plant the tulips", "All forty are in."]
    assert not ask("what did I do today?").found


def test_hits_are_ordered_and_limited(projects, load, ask):
    for _ in range(2):
        transcript = Transcript(projects)
        for number in range(6):
            transcript.prompt(f"walrus number {number}")
        transcript.save()
    load()

    hits = ask("walrus", limit=0).hits

    assert len(hits) == 12
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert all(hit.passage.kind == "prompt" and not hit.via for hit in hits)
    assert ask("walrus", limit=2).hits == hits[:2]


def test_found_tells_a_known_subject_from_a_stray_word(session, load, ask):
    session("why is the export slow?", "The export built each row twice.")
    load()

    assert ask("what trouble did we have with the slow export?").found
    assert not ask("how did we export to Snowflake?").found
    assert not ask("ERR_EXPORT_SLOW").found
    assert not ask("how do penguins hunt for krill when it is slow?").found
    assert ask("how did we export to Snowflake?").unknown_words == ["Snowflake"]


def test_a_missing_noun_tells_against_a_subject_and_a_missing_verb_does_not(vault, session, load, ask):
    write_notes(vault, {"log.md": "".join(f"# Day {day}\n\nAll was calm.\n\n" for day in range(500))})
    session("why is the export slow?", "The export built each row twice.")
    load()

    assert ask("when the export was dawdling").found
    assert not ask("when the export was a hologram").found


def test_a_name_is_not_taken_for_a_misspelt_word(session, load, ask):
    session("strip the webhook headers")
    load()
    assert ask("where is the Stripe webhook?").unknown_words == ["Stripe"]


def test_a_flag_is_found_whole_or_not_at_all(session, load, ask):
    session("pass --max-depth to the crawler", "That saves bandwidth.")
    load()
    assert ask("what does --max-depth do").found is True
    assert ask("what does --max-bandwidth do").found is False


def test_a_subject_from_another_project_is_not_found_in_the_one_named(session, load, ask):
    session("add barcode scanning", cwd="/work/kiosk")
    session("draw the coastline", cwd="/work/atlas")
    load()

    assert ask("barcode scanning in kiosk").found
    assert not ask("barcode scanning in atlas").found


def test_a_memory_of_one_note_answers(memory, vault, ask):
    memory.ingest.run([write_notes(vault, {"a.md": "We keep the queue in SQLite.\n"})])
    assert ask("where does the queue live?").found
    assert not ask("who waters the plants?").found


def test_a_subject_that_every_document_has_is_found(memory, vault, ask):
    notes = {
        f"{number}.md": f"# Note {number}\n\nThe queue {number} lives in SQLite.\n" for number in range(420)
    }
    memory.ingest.run([write_notes(vault, notes)])
    assert ask("where does the queue live?").found
    assert ask("where is the queue stored?").found
    assert ask("where does the walrus live?").certainty == "absent"


def test_a_long_question_is_read_at_both_ends_and_says_so(session, load, ask):
    wanted = session("feed the okapi")
    load()
    recalled = ask(" ".join(f"w{number}" for number in range(3000)) + " okapi")
    assert recalled.hits[0].document.id == wanted.id
    assert "start and its end" in recalled.notice


def test_odd_questions_find_nothing_and_raise_nothing(load, ask):
    questions = ["", "  ", "?", "the of and", '"', "\0", "\ud800", "NEAR(", "_", "2026-13-45", "zq " * 50_000]
    assert not any(ask(question).found for question in [*questions, "footer"])
    load()
    assert not any(ask(question).found for question in [*questions, "999 years ago", "²"])


def test_a_known_name_is_hedged_and_not_denied(session, load, ask):
    session("add a cache", "`SlotCache` drops an entry at its expiry.")
    load()

    assert ask("how does SlotCache deal with quotas and tenants?").certainty == "uncertain"
    assert ask("how does PageCache deal with quotas and tenants?").certainty == "absent"


def test_a_lower_case_name_in_a_title_is_hedged_and_not_denied(session, load, ask):
    session("dependabot", "It wants a newer crypto library.")
    session("customers complain of slow pages", "The images are smaller now.")
    load()

    assert ask("what did dependabot complain about").certainty != "absent"


@pytest.mark.parametrize("at_once", [1, 3, 4])
def test_a_word_whose_passages_are_listed_in_parts_finds_them_all(session, load, ask, monkeypatch, at_once):
    monkeypatch.setattr(passages, "_LISTED_AT_ONCE", at_once)
    made = [session(f"feed the okapi_{number} at noon", "Done.") for number in range(5)]
    load()
    assert {hit.document.id for hit in ask("feed at noon").hits} == {each.id for each in made}
