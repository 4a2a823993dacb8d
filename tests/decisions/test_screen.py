import pytest

from engram_store.model.records import Scope
from engram_tui.ui.navigation import OpenDecision
from tests.support.app import running


@pytest.fixture
def decided(history):
    history.say("Let's use SQLite for the job queue instead of Redis, because one process is enough.")
    history.say(
        "Let's switch the job queue from SQLite to Postgres, because of [/four] workers.", "2026-05-02"
    )
    history.decisions()
    return history.memory


async def test_the_tree_follows_the_cursor_and_enter_opens_the_words(decided):
    async with running(decided) as user:
        await user.press("5")
        assert "Supersedes" in user.screen
        assert "[/four] workers" in user.screen
        await user.press("j")
        assert "Superseded by" in user.screen
        assert "one process is enough" in user.screen
        await user.press("enter")
        assert type(user.view).__name__ == "ReaderView"
        assert "Let's use SQLite for the job queue" in user.screen


async def test_one_key_confirms_dismisses_and_edits(decided):
    async with running(decided, (80, 24)) as user:
        await user.press("5", "v")
        assert "confirmed" in user.screen
        await user.press("d")
        assert [each.status for each in decided.decisions.find(Scope(), dismissed=True)] == [
            "dismissed",
            "active",
        ]
        await user.press("d", "e")
        await user.type(" 17")
        await user.press("enter")
        assert "Switch the job queue to Postgres 17" in user.screen


async def test_filtering(decided):
    async with running(decided) as user:
        await user.press("5", "/")
        await user.type("redis")
        assert "1 of 2 decisions" in user.screen
        await user.type("x")
        assert "No decision has these words" in user.screen
        await user.press("escape", "escape")
        assert "Supersedes" in user.screen


async def test_a_relative_opens_by_itself(decided):
    async with running(decided) as user:
        await user.go(OpenDecision(decided.decisions.find(Scope())[0].id))
        await user.click("Use SQLite for the job queue")
        await user.press("enter")
        assert "Superseded by" in user.screen


async def test_recording_the_first_decision(history):
    history.say("hello")
    history.decisions()
    async with running(history.memory) as user:
        await user.press("5")
        assert "No decisions yet" in user.screen
        await user.press("v", "a")
        await user.type("Ship it")
        await user.press("enter", "enter")
        assert "Ship it" in user.screen
        assert "no source to open" in user.toasts[0]


async def test_a_new_decision_is_selected_even_under_a_filter(decided):
    async with running(decided) as user:
        await user.press("5", "/", *"redis", "escape", "a")
        await user.type("Ship it")
        await user.press("enter")
        assert user.view.decision.chosen == "Ship it"
