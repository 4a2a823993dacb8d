import subprocess
import sys

import pytest

from engram_store.model.records import Scope

SQLITE = "Let's use SQLite for the job queue instead of Redis, because one process is enough."


@pytest.fixture
def decided(history):
    history.say(SQLITE)
    history.say("Let's use Hugo rather than Gatsby, since builds are faster.", cwd="/work/blog")
    history.decisions()
    return history


def warned(history, text):
    return [(each.rejected, each.sure) for each in history.memory.decisions.warnings(text, Scope())]


def test_a_renewed_proposal_is_warned_of(decided):
    assert warned(decided, "I plan to put the job queue on Redis") == [("Redis", True)]
    assert warned(decided, "Fix the header. Then should we use Redis for queued jobs?") == [("Redis", True)]
    assert warned(decided, "Move the marketing pages to Gatsby") == [("Gatsby", False)]


def test_harmless_plans_get_no_warning(decided):
    plans = [
        "Add retries to the job queue",
        "Use Redis for the page cache",
        "Use SQLite for the job queue instead of Redis",
        "Don't use Redis for the job queue",
        "Remove Redis from the job queue",
        "Move the job queue from Redis to SQLite",
        "Why did we turn down Redis for the job queue?",
        "Document why the job queue is not on Redis",
        "Add a test that the job queue starts when Redis is down",
        "Upgrade Hugo",
        "",
    ]
    assert [plan for plan in plans if warned(decided, plan)] == []


@pytest.mark.parametrize(
    ("said", "agreeing", "renewing"),
    [
        (
            "Let's disable keep-alives on the HTTP transport.",
            "Turn off keep-alives on the HTTP transport",
            "Enable keep-alives on the HTTP transport",
        ),
        (
            "Let's disable the global gpgSign setting during tests.",
            "Make the tests independent of the global gpgSign setting",
            "Enable the global gpgSign setting during tests",
        ),
        (
            "We won't ship Windows builds because nobody can test them.",
            "Leave Windows builds out of the release",
            "Ship Windows builds",
        ),
        (
            "Let's use both disk and nested archives instead of only nested archives.",
            "Process archives on disk as well as nested ones",
            "Process only nested archives",
        ),
        (
            "Let's keep the empty pack rule in the caller rather than in sendReceivePack.",
            "Send an empty pack",
            "Move the empty pack rule into sendReceivePack",
        ),
    ],
)
def test_the_choice_in_other_words_is_not_warned_of(history, said, agreeing, renewing):
    history.say(said)
    history.decisions()
    assert (len(warned(history, agreeing)), len(warned(history, renewing))) == (0, 1)


def test_a_reversed_or_dismissed_rejection_does_not_warn(decided):
    decided.say("Let's switch the job queue from SQLite to Redis.", "2026-05-02")
    hugo = next(each for each in decided.decisions() if "Hugo" in each.chosen)
    decided.memory.decisions.editor.dismiss(hugo)
    assert warned(decided, "Put the job queue on Redis") == warned(decided, "Use Gatsby") == []
    assert warned(decided, "Put the job queue on SQLite") == [("SQLite", True)]


def test_context_answers_why_and_leaves_weights_alone(decided, engram):
    [episode] = engram.json("context", "why not Redis?")["decisions"]
    assert (episode["chosen"], episode["reason"]) == ("Use SQLite for the job queue", "one process is enough")
    assert engram.json("context", "the colour of the logo")["decisions"] == []
    assert not any(each.reinforced for each in decided.decisions())


def test_a_warning_gives_reason_date_and_source(decided, engram):
    [warning] = engram.json("context", "Put the job queue on Redis")["warnings"]
    assert (warning["reason"], warning["date"][:10], warning["project"]) == (
        "one process is enough",
        "2026-03-02",
        "shop",
    )
    assert SQLITE in engram("show", warning["ref"]).out
    assert "turned down on 2026-03-02 in shop" in engram("context", "Put the job queue on Redis").out


def test_the_budget_keeps_warnings_first(decided, engram):
    answer = engram.json("context", "Put the job queue on Redis", "--budget", 40)
    assert (len(answer["warnings"]), answer["decisions"], answer["left_out"]) == (1, [], 1)


def test_context_obeys_the_switch_and_listing_does_not(decided, engram):
    engram("config", "set", "sessions.retrieval", "false")
    answer = engram.json("context", "Put the job queue on Redis")
    assert answer["warnings"] == answer["decisions"] == []
    assert len(engram.json("decisions")["decisions"]) == 2


@pytest.mark.slow
@pytest.mark.published
def test_warnings_import_nothing_heavy(decided):
    code = (
        "import sys; from engram_store.memory import Memory; memory = Memory();"
        "assert memory.decisions.warnings('put the job queue on Redis', memory.scope());"
        "print(*{'kuzu', 'numpy', 'engram_store.decisions.finder'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b""
