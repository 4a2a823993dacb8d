"""What the person said of a decision outlives the rule that found it."""

import lzma

import pytest
from msgspec.structs import replace

from engram_store.decisions.corrections import DecisionCorrection
from engram_store.decisions.finder import DecisionFinder
from engram_store.decisions.findings import decision_id
from engram_store.home import Home
from engram_store.model.decisions import Draft
from engram_store.model.records import Scope
from tests.compatibility.contents import FORMAT_1

SQLITE = "Let's use SQLite for the job queue instead of Redis, because one process is enough."


@pytest.fixture
def without_rules(monkeypatch):
    return lambda: monkeypatch.setattr(DecisionFinder, "findings", lambda finder: [])


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["confirm"], "active"),
        (["dismiss"], "dismissed"),
        (["edit", "--reason", "it is simple"], "active"),
        (["outcome", "held up in the sale"], "active"),
    ],
)
def test_a_corrected_decision_outlives_its_rule(history, engram, without_rules, command, status):
    history.say(SQLITE)
    history.say("Let's use Hugo rather than Gatsby.", "2026-04-01")
    decision, _ = history.decisions()
    engram("decisions", command[0], decision.id, *command[1:])
    without_rules()
    engram("reindex")
    [kept] = history.decisions()
    assert (kept.id, kept.status, kept.chosen, kept.quote) == (decision.id, status, decision.chosen, SQLITE)


@pytest.mark.parametrize("arrival", ["archive", "export"])
def test_verdicts_of_the_first_release_outlive_all_rules(engram, without_rules, arrival):
    without_rules()
    if arrival == "export":
        engram("import", FORMAT_1 / "export.jsonl.gz")
    else:
        home = Home.locate()
        home.create()
        home.archive.write_bytes(lzma.decompress((FORMAT_1 / "archive.sqlite.xz").read_bytes()))
    listed = engram.json("decisions", "--limit", 0)["decisions"]
    assert "the order of events is not promised" in [each["reason"] for each in listed]
    [dismissed] = [each for each in listed if each["status"] == "dismissed"]
    assert dismissed["quote"] in engram.json("show", dismissed["ref"])["passage"]
    assert engram.json("decisions", "confirm", dismissed["id"])["status"] == "active"


def test_a_dismissed_decision_stays_dismissed_when_it_is_found_under_another_id(history):
    history.say(SQLITE)
    [found], memory = history.decisions(), history.memory
    earlier_id = decision_id(found.ref.partition("@")[2].rpartition(":")[0], len("Let's "))
    correction = DecisionCorrection(key=earlier_id, sources=(found.document,), verdict="dismissed")
    with memory.ingest.writing():
        memory.authored.put(correction)
    assert [(each.id, each.status) for each in history.decisions()] == [(earlier_id, "dismissed")]
    assert memory.decisions.warnings("Put the job queue on Redis", Scope()) == []


def test_a_hidden_session_lends_no_words_and_gives_no_warning(history):
    history.say("Let's use SQLite for the job queue.")
    private = history.say(SQLITE, "2026-04-01")
    [whole] = history.decisions()
    assert whole.reason == "one process is enough"
    decisions = history.memory.decisions
    scope = Scope(hidden=replace(Scope().hidden, documents=frozenset({private.id})))
    [seen] = decisions.find(scope)
    assert (seen.reason, seen.rejected, decisions.episode(seen, scope).restatements) == ("", (), [])
    assert decisions.context("Put the job queue on Redis", scope).warnings == []


@pytest.mark.parametrize("merged", [("shop", "blog"), ("blog", "shop")])
def test_added_decisions_follow_a_merge_and_go_with_the_project(history, engram, merged):
    for name in merged:
        history.say("Hello.", cwd=f"/work/{name}")
    history.decisions()
    engram("decisions", "add", SQLITE, "--project", "shop")
    engram("decisions", "add", "Use Rollup for bundling instead of Vite", "--project", "blog")

    engram("projects", "merge", *merged)

    assert len(engram.json("decisions", "--project", merged[1])["decisions"]) == 2
    engram("config", "set", "exclude.projects", f'["{merged[1]}"]')
    assert engram.json("context", "Put the job queue on Redis, and use Vite")["decisions"] == []
    engram("forget", "--project", merged[1], "--yes")
    assert engram.json("decisions")["decisions"] == []


def test_an_added_decision_follows_its_project_as_remotes_come_and_go(history):
    def shared_project():
        [decision], [project] = history.decisions(), history.memory.library.projects()
        assert decision.project_id == project.id
        return project.id

    history.say("Hello.")
    history.decisions()
    first = history.memory.library.project("shop").id
    history.memory.decisions.editor.add(Draft(chosen="Use SQLite", project_id=first))
    linked = history.session().prompt("Open it.").record("pr-link", prUrl="https://example.com/a/shop/pull/1")
    linked.save()
    assert shared_project() != first

    history.memory.upkeep.forget([history.memory.library.find(linked.id)])
    assert shared_project() == first


def test_an_excluded_project_is_unseen_by_context(history, engram):
    history.say(SQLITE)
    history.decisions()
    engram("config", "set", "exclude.projects", '["shop"]')
    answer = engram.json("context", "Put the job queue on Redis")
    assert answer["warnings"] == answer["decisions"] == []
    assert len(engram.json("decisions")["decisions"]) == 1
