import random

import pytest

from engram_store.decisions import relinking, service
from engram_store.model.decisions import Draft
from engram_store.model.records import Scope

STORES = ("SQLite", "Redis", "Postgres")
SUBJECTS = ("job queue", "session cache")
SQLITE = "Let's use SQLite for the job queue instead of Redis, because one process is enough."


def test_a_new_decision_links_only_its_own_project(history, monkeypatch):
    history.say(SQLITE)
    history.say(SQLITE, cwd="/work/blog")
    history.decisions()
    linked, link = [], relinking.link
    monkeypatch.setattr(relinking, "link", lambda decisions: linked.append(len(decisions)) or link(decisions))

    history.say("Thanks.", "2026-04-02")
    history.decisions()
    history.memory.pins.add("Never create v3")
    assert linked == []

    history.say("Let's use Postgres for the job queue.", "2026-05-02")
    assert sorted(each.status for each in history.decisions()) == ["active", "active", "superseded"]
    assert linked == [2]


@pytest.mark.parametrize("seed", range(4))
def test_linking_project_by_project_equals_linking_all(history, seed):
    rng, memory = random.Random(seed), history.memory
    for step in range(9):
        chosen, rejected = rng.sample(STORES, 2)
        prompt = f"Let's use {chosen} for the {rng.choice(SUBJECTS)} instead of {rejected}."
        history.say(prompt, f"2026-03-{rng.randint(1, 28):02}", f"/work/p{rng.randrange(3)}")
        decisions = history.decisions()
        if step == 3:
            memory.decisions.editor.add(Draft(chosen="Use Kafka", supersedes=(rng.choice(decisions).id,)))
    in_steps = memory._archive.decisions.all()

    memory.upkeep.reindex()

    assert len(in_steps) == 10
    assert memory._archive.decisions.all() == in_steps


def test_an_old_decision_is_found_by_its_words_among_more_than_are_weighed(history, monkeypatch):
    monkeypatch.setattr(service, "_WEIGHED", 2)
    history.say(SQLITE)
    for day, subject in enumerate(("invoice layout", "login page", "admin theme"), 1):
        history.say(f"Let's use Tailwind for the {subject} instead of Bootstrap.", f"2026-05-{day:02}")
    history.say(SQLITE, "2026-06-01", "/work/blog")
    oldest, decisions = history.decisions()[0], history.memory.decisions
    scope = Scope(project_id=oldest.project_id)

    context = decisions.context("Should we use Redis for the job queue?", scope)

    assert context.episodes[0].decision == oldest
    assert [each.decision for each in context.warnings] == [oldest]


@pytest.mark.parametrize("setting", [("exclude.projects", '["blog"]'), ("sessions.retrieval", "false")])
def test_hidden_decisions_leave_room_for_the_others(history, engram, monkeypatch, setting):
    monkeypatch.setattr(service, "_WEIGHED", 1)
    engram("decisions", "add", SQLITE + " Nobody wants to look after one more server at night.")
    history.say("Let's use Kafka for the job queue instead of Redis.", "2099-01-01", "/work/blog")
    history.decisions()
    engram("config", "set", *setting)

    [warning] = history.memory.decisions.warnings("Put the job queue on Redis", history.memory.scope())

    assert "SQLite" in warning.decision.chosen
