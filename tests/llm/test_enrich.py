from functools import partial

import pytest

from engram_store.model.config import change_setting
from engram_store.model.records import Scope
from engram_store.model.refs import Ref
from tests.support.commands import files_holding
from tests.support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, Failure
from tests.support.transcripts import Transcript

QUOTE = "Thumbnails stay on local disk"
SUMMARY = {"title": "A written title", "summary": "A written summary."}


def found(chosen, quote=QUOTE):
    rejected = [{"option": "S3", "concern": "the bill"}]
    fields = {
        "subject": "thumbnails",
        "reason": "it is free",
        "rejected": rejected,
        "category": "architecture",
    }
    return {"decisions": [{"quote": quote, "chosen": chosen, **fields}]}


def scored(score):
    return {"scores": [{"candidate": 1, "criticism": "too vague", "score": score}]}


def forms(server):
    return [(each["response_format"]["json_schema"]["name"], each["model"]) for each in server.requests]


def by_model(memory):
    return [each for each in memory.decisions.find(Scope()) if each.signal == "model"]


@pytest.fixture
def photos(memory, projects):
    session = Transcript(projects, cwd="/work/photos", session_id="photos")
    session.prompt("Hm. Thumbnails stay on\nlocal disk, given the bill.").reply("Fine.").save()
    memory.ingest.run([session.path])
    return session


@pytest.fixture
def enrich(server, photos, engram):
    server.configure(cheap_model="small")
    return partial(engram.json, "enrich", "--yes")


@pytest.fixture
def decide(enrich):
    return partial(enrich, "--only", "decisions", "--project", "photos", "--kind", "session")


def test_a_low_score_sends_a_decision_back(memory, server, decide):
    server.script({"sources": [1]}, found("Disk"), scored(4), found("Keep thumbnails on disk"), scored(8))
    assert decide()["made"] == {"decisions": 1}
    assert forms(server) == [("Triage", "small"), *[("Extraction", "big"), ("Critique", "big")] * 2]
    assert "too vague" in server.sent(3)
    [decision] = by_model(memory)
    assert (decision.chosen, decision.stated_by) == ("Keep thumbnails on disk", "person")
    assert (
        decision.quote
        == memory.library.cite(Ref.parse(decision.ref)).text
        == "Thumbnails stay on\nlocal disk"
    )


def test_it_is_sent_back_twice_at_most(memory, server, decide):
    server.script({"sources": [1]}, *[reply for name in "ABC" for reply in (found(name), scored(6))])
    assert decide()["left"] == 0
    assert len(server.requests) == 7
    assert not by_model(memory)


def test_an_invented_quote_drops_its_decision(memory, server, decide):
    server.script({"sources": [1]}, found("Use S3", quote="We go with S3"))
    decide()
    assert len(server.requests) == 2
    assert not by_model(memory)


def test_only_new_text_is_sent_when_a_session_goes_on(memory, server, photos, decide):
    server.respond = lambda _: {"sources": []}
    decide()
    decide()
    memory.ingest.run([photos.prompt("Now the captions").save().path])
    decide()
    assert len(server.requests) == 2
    assert "captions" in server.sent()
    assert "Thumbnails" not in server.sent()


@pytest.mark.parametrize(
    ("fault", "ok"), [("{not json", True), ({"scores": "high"}, True), (Failure(401), False)]
)
def test_a_fault_loses_nothing_and_the_next_run_pays_only_for_the_rest(memory, server, decide, fault, ok):
    server.script({"sources": [1]}, found("Keep thumbnails on disk"), fault, scored(9))
    assert decide(ok=ok)["left"] == 1
    assert decide()["tokens"] == {"input": INPUT_TOKENS, "output": OUTPUT_TOKENS}
    assert len(by_model(memory)) == 1


def test_lists_show_a_written_summary_until_the_session_goes_on(memory, server, photos, enrich):
    server.respond = lambda _: SUMMARY
    assert enrich("--only", "summaries")["made"] == {"summaries": 4}
    assert {(each.title, each.summary) for each in memory.library.documents("session")} == {
        tuple(SUMMARY.values())
    }
    memory.ingest.run([photos.prompt("Now the captions").save().path])
    assert memory.library.find("photos").summary.startswith("Asked")
    assert enrich("--only", "summaries")["made"] == {"summaries": 1}


def test_the_budget_stops_a_run_that_then_resumes(server, enrich):
    server.respond = lambda _: SUMMARY
    first = enrich("--only", "summaries", "--budget", "700")
    assert 0 < first["left"] < 4
    assert sum(first["tokens"].values()) <= 700
    assert enrich("--only", "summaries")["left"] == 0
    assert len(server.requests) == 4


def test_nothing_is_sent_before_the_person_agrees(server, enrich, engram):
    assert enrich("--dry-run")["estimate"]["summaries"]["tasks"] == 4
    assert "tokens on small and big at 127.0.0.1" in engram("enrich", ok=False).err
    assert not server.requests


def test_with_the_switch_off_only_notes_are_sent(memory, server, enrich):
    change_setting(memory.home, "sessions.retrieval", False)
    server.respond = lambda _: {"sources": []}
    enrich()
    assert len(server.requests) == 1
    assert "invoice numbering" in server.sent()


def test_a_model_that_cannot_write_json_is_given_up_on(server, enrich):
    server.respond = lambda _: "Certainly!"
    assert "5 tasks in a row failed" in enrich(ok=False)["stopped"]


def test_it_needs_a_model(memory, engram):
    assert "llm.model" in engram("enrich", ok=False).err


def test_the_estimate_needs_none(memory, photos, engram):
    assert engram.json("enrich", "--dry-run")["estimate"]["summaries"]["tasks"] > 0


def test_a_budget_too_small_for_one_request_says_what_that_needs(server, enrich):
    assert "50 tokens left, and the next request needs" in enrich("--budget", "50")["stopped"]
    assert not server.requests


def test_a_job_that_keeps_failing_does_not_hold_up_the_next(memory, projects, server, enrich):
    Transcript(projects).prompt("Resize the captions").reply("Resized.").save()
    memory.ingest.run([projects])
    server.respond = lambda _: {"sources": []}
    report = enrich("--only", "summaries", "--only", "decisions", ok=False)
    assert [failure.partition(",")[0] for failure in report["failures"]] == ["summaries"] * 5
    assert report["left"] == report["estimate"]["summaries"]["tasks"]


def test_what_is_forgotten_while_the_model_writes_leaves_no_answer(memory, server, enrich):
    def respond(_):
        memory.upkeep.forget([memory.library.find("photos")])
        return SUMMARY | {"summary": "All about axolotls."}

    server.respond = respond
    assert enrich("--only", "summaries", "--project", "photos")["made"] == {"summaries": 0}
    assert files_holding("axolotl") == []
