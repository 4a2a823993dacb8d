import pytest

from tests.support.commands import files_holding

SQLITE = "Let's use SQLite for the job queue instead of Redis, because one process is enough."


@pytest.fixture
def decision(history):
    history.say(SQLITE)
    return history.decisions()[0]


def listed(engram, *options):
    return engram.json("decisions", *options)["decisions"]


def test_listing_and_its_filters(history, decision, engram):
    blog = history.say("Let's use Hugo rather than Gatsby.", "2026-06-01", "/work/blog")
    history.decisions()
    assert (
        listed(engram)[1] | {"rejected": ["Redis"], "quote": SQLITE, "status": "active"} == listed(engram)[1]
    )
    for options in (
        ("--session", blog.id[:8]),
        ("--project", "blog"),
        ("--about", "gatsby"),
        ("--since", "2026-05-01"),
        ("--limit", 1),
    ):
        assert [each["session"] for each in listed(engram, *options)] == [blog.id]
    assert "Use Hugo, not Gatsby" in engram("decisions").out


def test_corrections_survive_reindex(decision, engram):
    engram("decisions", "edit", decision.id[:6], "--reason", "it is simple", "--rejected", "Kafka")
    engram("decisions", "outcome", decision.id, "held up in the sale")
    engram("reindex")
    [kept] = listed(engram)
    assert (kept["id"], kept["reason"], kept["rejected"]) == (decision.id, "it is simple", ["Kafka"])
    assert kept["confirmed"]
    assert kept["weight"] > 0.9
    assert kept["quote"] == SQLITE
    assert "held up in the sale" in engram("decisions", "show", decision.id).out
    assert engram.json("decisions", "dismiss", decision.id)["status"] == "dismissed"
    assert engram.json("decisions", "confirm", decision.id)["status"] == "active"


def test_adding_takes_a_sentence_apart_once_and_redacts_it(engram):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    for _ in range(2):
        engram("decisions", "add", f"Use Fly instead of Heroku, because {secret} works there")
    [added] = listed(engram)
    assert (added["chosen"], added["rejected"], added["session"]) == ("Use Fly", ["Heroku"], None)
    assert files_holding(secret[4:]) == []


def test_adding_can_supersede(decision, engram):
    engram("decisions", "add", "Run jobs inline", "--supersedes", decision.id)
    assert [each["status"] for each in listed(engram)] == ["active", "superseded"]


def test_forgetting_a_session_forgets_its_corrected_decisions(decision, engram):
    engram("decisions", "confirm", decision.id)
    engram("forget", decision.document, "--yes")
    assert listed(engram) == []
    assert files_holding("one process is enough") == []


def test_mistakes_get_one_line(decision, engram):
    assert "No decision matches" in engram.refusal("decisions", "confirm", "zzz")
    assert "Nothing to change" in engram.refusal("decisions", "edit", decision.id)
    assert "what was chosen" in engram.refusal("decisions", "edit", decision.id, "--chosen", " ")
    assert "at most" in engram.refusal("decisions", "add", "word " * 1000)
    assert "not a time" in engram.refusal("decisions", "--since", "soon")
