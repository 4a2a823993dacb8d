import pytest

from engram_store.decisions.weight import weight
from engram_store.model.decisions import Decision, Draft
from engram_store.model.records import Scope
from engram_store.model.refs import Ref

SQLITE = "Let's use SQLite for the job queue instead of Redis, because one process is enough."
DAY = 86400


def statuses(history):
    return [each.status for each in history.decisions()]


@pytest.mark.parametrize(
    "later",
    [
        "Let's switch the job queue from SQLite to Postgres.",
        "Let's use Postgres for the job queue.",
        "Let's move the job queue to Redis after all.",
        "Let's use Redis instead of SQLite.",
    ],
)
def test_a_later_decision_supersedes(history, later):
    history.say(later, "2026-05-02")
    history.decisions()  # the later one is read first
    history.say(SQLITE)
    old, new = history.decisions()
    assert (old.status, new.status) == ("superseded", "active")
    [successor] = history.memory.decisions.episode(old, Scope()).successors
    assert successor.decision.id == new.id
    assert successor.evidence


@pytest.mark.parametrize(
    "later", ["Let's use exponential backoff for the job queue.", "Let's use Redis for the page cache."]
)
def test_another_matter_supersedes_nothing(history, later):
    history.say(SQLITE)
    history.say(later, "2026-05-02")
    assert statuses(history) == ["active", "active"]


def test_turning_down_part_of_a_long_choice_supersedes_it(history):
    history.say("Let's keep rate limit counters in process memory, as we run one instance.")
    history.say("Use Redis for rate limit counters instead of process memory.", "2026-05-02")
    assert statuses(history) == ["superseded", "active"]


def test_a_restatement_is_one_decision_that_each_session_shows(history):
    history.say(SQLITE)
    again = history.say("Let's stick with SQLite for the job queue.", "2026-04-01")
    [decision] = history.decisions()
    assert len(decision.reinforced) == 1
    [own] = history.memory.decisions.find(Scope(document_id=again.id))
    assert history.memory.decisions.episode(decision, Scope()).restatements == [own]
    history.memory.decisions.editor.dismiss(own)
    assert statuses(history) == ["dismissed"]


def test_going_back_is_a_new_decision(history):
    history.say(SQLITE)
    history.say("Let's use Postgres for the job queue.", "2026-04-01")
    history.say("Let's use SQLite for the job queue.", "2026-05-01")
    assert statuses(history) == ["superseded", "superseded", "active"]


def test_opposed_decisions_of_two_projects_contradict(history):
    history.say(SQLITE)
    history.say("Let's use Redis for the job queue.", "2026-05-02", "/work/blog")
    shop, blog = history.decisions()
    assert (shop.status, blog.status) == ("active", "active")
    assert history.memory.decisions.episode(shop, Scope()).contradictions[0].decision == blog
    assert not history.memory.decisions.episode(shop, Scope(project_id=shop.project_id)).contradictions


def test_an_agent_cannot_overrule_the_person_until_they_confirm(history):
    history.say(SQLITE)
    [old], editor = history.decisions(), history.memory.decisions.editor
    [new] = editor.add(
        Draft(chosen="Use Redis", subject="job queue", stated_by="agent", project_id=old.project_id)
    )
    assert [tie.relation for tie in new.ties] == ["CONTRADICTS"]
    assert [each.id for each in history.memory.decisions.standing(Scope())] == [old.id]
    editor.confirm(new)
    assert statuses(history) == ["superseded", "active"]
    editor.dismiss(new)
    assert statuses(history) == ["active", "dismissed"]


def test_an_agents_words_are_never_folded_into_the_persons(memory):
    said = {"chosen": "Use SQLite", "subject": "job queue"}
    memory.decisions.editor.add(Draft(**said), Draft(**said, reason="trust me", stated_by="agent"))
    assert [each.reason for each in memory.decisions.standing(Scope())] == [""]


def test_ancestry_is_followed_through_the_graph(history):
    history.say(SQLITE)
    history.say("Let's use Litestream for backups, because the queue is in SQLite.", "2026-03-03")
    history.say("Let's use Backblaze for storage, since Litestream needs a bucket.", "2026-03-04")
    first, second, third = history.decisions()
    causes = history.memory.decisions.episode(third, Scope()).causes
    assert [(each.decision.id, each.depth) for each in causes] == [(second.id, 1), (first.id, 2)]
    assert "needs a bucket" in causes[0].evidence


def test_a_models_wording_improves_what_the_rules_found(history):
    history.say(SQLITE)
    [found] = history.decisions()
    draft = Draft(chosen="Keep queued jobs in SQLite", by_model=True, ref=found.ref)
    history.memory.decisions.editor.add(draft, draft)
    [merged] = history.decisions()
    assert (merged.id, merged.chosen, merged.reason) == (found.id, draft.chosen, found.reason)
    assert history.memory.library.cite(Ref.parse(merged.ref)).text == merged.quote


def test_weight_decays_by_class_rises_with_use_and_is_cut():
    def at(days, **fields):
        return weight(Decision(chosen="x", **fields), days * DAY)

    assert at(0) == pytest.approx(0.7)
    assert at(7, category="fix") == pytest.approx(0.35)
    assert at(7, category="architecture") > 0.68
    assert 0.7 < at(1, reinforced=(DAY,)) < at(1, reinforced=(DAY, DAY)) < 1
    assert at(0, status="superseded") < 0.2


def test_a_name_inside_another_is_not_that_name(history, engram):
    history.say("Let's use pnpm for packages rather than npm.")
    history.say("Let's use npm for packages instead of pnpm.", "2026-05-02", "/work/blog")
    shop, blog = history.decisions()
    assert history.memory.decisions.episode(shop, Scope()).contradictions[0].decision == blog
    assert "Use pnpm for packages, not npm" in engram("decisions").out


def test_the_words_of_a_name_from_code_do_not_take_it_up(history):
    history.say("We won't use url.Redacted because it keeps the user name.")
    history.say("Let's always redact the URL in errors.", "2026-05-02")
    assert statuses(history) == ["active", "active"]


@pytest.mark.parametrize("by_model", [False, True])
def test_a_decision_follows_its_project_when_a_later_session_names_the_remote(history, by_model):
    moving = history.say("The queue needs thought." if by_model else SQLITE)
    history.decisions()
    if by_model:
        [hit] = history.memory.search("thought").hits
        history.memory.decisions.editor.add(Draft(chosen="Use SQLite", by_model=True, ref=hit.passage.ref))
    [before] = history.decisions()
    history.session().prompt("Open it.").record(
        "pr-link", prUrl="https://example.com/acme/shop/pull/1"
    ).save()
    [after] = history.decisions()
    assert before.project_id != after.project_id == history.memory.library.find(moving.id).project_id
