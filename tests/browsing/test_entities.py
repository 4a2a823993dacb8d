from datetime import date

import pytest

from engram_store.queries.questions.entities import ShowEntity
from engram_store.wiki.articles import ConceptArticle
from engram_tui.ui.navigation import OpenEntity
from tests.support.app import ingested, running
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


@pytest.fixture
def memory(projects, tmp_path):
    queue = Transcript(projects, session_id="queue").prompt("Does `JobQueue` need `RedisBroker`?")
    queue.on("2026-03-17").reply("`JobQueue` polls `RedisBroker` through the blue lane.").save()
    page = Transcript(projects, "/work/blog", "2026-03-10", session_id="page")
    page.prompt("Make `PageCache` warm `FeedBuilder`").reply(
        "`PageCache` now feeds `FeedBuilder` on k8s."
    ).save()
    note = "---\ndate: 2026-03-04\n---\n# Workers\n\n`JobQueue` hands work to `TaskRunner`.\n"
    return ingested(projects, write_notes(tmp_path / "notes", {"workers.md": note}))


def names(memory, *arguments):
    return [entity.name for entity in memory.browse().entities.listed(*arguments)]


def test_a_profile_has_a_timeline_neighbours_and_documents(memory):
    profile = ShowEntity("job_queues").run(memory.browse()).profile
    assert profile.timeline.weekly == {date(2026, 3, 2): 2, date(2026, 3, 9): 0, date(2026, 3, 16): 1}
    assert (profile.neighbours[0].entity.name, profile.neighbours[0].shared) == ("RedisBroker", 2)
    assert [each.document.kind for each in profile.appearances] == ["session", "note"]


def test_a_scope_limits_all_of_a_profile(memory):
    profile = ShowEntity("JobQueue").run(memory.browse().narrowed(kind="note")).profile
    assert "RedisBroker" not in [each.entity.name for each in profile.neighbours]
    assert len(profile.passages) == len(profile.timeline.weekly) == 1


def test_topics_keep_apart_what_is_never_mentioned_together(memory, engram):
    topics = [set(topic["entities"]) for topic in engram.json("entities", "topics")["topics"]]
    assert any({"JobQueue", "RedisBroker"} <= topic and "PageCache" not in topic for topic in topics)
    assert any({"PageCache", "FeedBuilder"} <= topic for topic in topics)


def test_teaching_merging_and_hiding_take_effect_and_can_be_undone(memory, engram):
    before = names(memory)
    assert "1 mention" in engram("entities", "add", "Blue Lane").out
    engram("entities", "alias", "TaskRunner", "JobQueue")
    engram("entities", "alias", "k8s", "Kubernetes")
    engram("entities", "hide", "pagecache")
    assert {"Blue Lane", "Kubernetes"} <= set(names(memory))
    assert not {"TaskRunner", "PageCache"} & set(names(memory))
    assert engram.json("entities", "show", "TaskRunner")["mentions"] == 4
    assert "is hidden" in engram.refusal("entities", "show", "PageCache")
    for term in engram.json("entities", "terms")["terms"]:
        engram("entities", "undo", term["name"])
    assert names(memory) == before


def test_corrections_survive_a_reindex(memory, engram):
    memory.terms.teach("Blue Lane")
    memory.terms.hide("PageCache")
    before = names(memory)
    engram("reindex")
    assert names(memory) == before


def test_a_merge_adds_the_two_counts(projects):
    Transcript(projects).prompt("Is `JobQueue` slow?").reply("`TaskRunner` fills `JobQueue`.").save()
    Transcript(projects).prompt("Any task runner will do.").reply("Yes.").save()
    with ingested(projects) as memory:
        counts = [memory.browse().entities.find(name).mentions for name in ("TaskRunner", "JobQueue")]
        memory.terms.alias("TaskRunner", "JobQueue")
        assert memory.browse().entities.find("JobQueue").mentions == sum(counts)


def test_a_merge_can_be_turned_round(memory):
    memory.terms.alias("TaskRunner", "JobQueue")
    memory.terms.alias("JobQueue", "TaskRunner")
    assert memory.browse().entities.find("JobQueue").name == "TaskRunner"


@pytest.mark.parametrize(
    "arguments",
    [("add", "--", "- -"), ("add", "x" * 300), ("alias", "a b", "A_B"), ("hide", "no"), ("undo", "no")],
)
def test_a_mistake_gets_one_line_and_changes_nothing(arguments, memory, engram):
    engram.refusal("entities", *arguments)
    assert memory.terms.all() == []


async def test_from_the_explorer_to_a_neighbour_to_the_passage_and_back(memory):
    async with running(memory) as user:
        await user.press("4", "/")
        await user.type("jobq")
        assert "first seen 2 Mar 2026 · last 17 Mar 2026" in user.screen
        await user.press("enter", "tab", "enter")
        assert "2 passages · 1 session" in user.screen
        await user.press("enter")
        assert "through the blue lane" in user.screen
        await user.press("escape", "escape", "escape")
        assert "jobq" in user.screen


async def test_the_profile_follows_the_cursor(memory):
    async with running(memory) as user:
        await user.press("4", "j")
        assert f"╭─ {names(memory)[1]} ─" in user.screen


async def test_a_topic_opens_its_entities(memory):
    async with running(memory) as user:
        await user.press("4", "]", "l", "enter")
        assert "FeedBuilder" in user.screen
        assert "JobQueue" not in user.screen
        await user.press("escape", "h", "enter")
        assert "JobQueue" in user.screen


async def test_correcting_in_the_app(memory):
    async with running(memory) as user:
        await user.go(OpenEntity("taskrunner", "TaskRunner"))
        await user.press("x")
        assert "TaskRunner is hidden, or" in user.screen
        await user.press("u", "m")
        await user.type("JobQueue")
        await user.press("enter", "4", "a")
        await user.type("blue [/lane]")
        await user.press("enter", "[")
        user.app.clear_notifications()
        assert "merged into jobqueue" in user.screen
        await user.press("u")
        assert [term.name for term in memory.terms.all()] == ["TaskRunner"]


async def test_what_a_model_wrote_is_shown_with_its_author(memory, engram):
    text = {
        "definition": "Holds [b]jobs [1].",
        "history": "",
        "cited": (),
        "evidence": "",
        "author": "a-model",
    }
    memory.authored.put(ConceptArticle(key="jobqueue", sources=("queue",), **text))
    assert engram.json("entities", "show", "JobQueue")["definition"] == "Holds [b]jobs."
    async with running(memory, (80, 24)) as user:
        await user.go(OpenEntity("jobqueue", "JobQueue"))
        assert "Holds [b]jobs." in user.screen
        assert "written by a-model" in user.screen
