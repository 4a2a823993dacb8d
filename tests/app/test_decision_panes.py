import pytest

from tests.support.app import ingested, running
from tests.support.transcripts import Transcript

CHOICE = "Let's use `JobQueue` on SQLite instead of Redis, because one process is enough."


@pytest.fixture
def decided(projects):
    session = (
        Transcript(projects).prompt("Where should `JobQueue` live?").reply("`JobQueue` could go anywhere.")
    )
    session.prompt(CHOICE).reply("The wombat table is made.").save()
    return ingested(projects)


async def test_a_decision_is_shown_with_the_talk_around_it(decided):
    async with running(decided, (160, 48)) as user:
        await user.press("5")
        assert "Where it was said" in user.screen
        assert "The wombat table is made." in user.screen
        assert "r resume" in user.screen


@pytest.mark.parametrize("way", [("2", "enter"), ("4", "/", *"JobQueue", "enter")], ids=["reader", "entity"])
async def test_a_side_pane_leads_to_the_decision_and_on_to_its_words(decided, way):
    async with running(decided, (160, 48)) as user:
        await user.press(*way)
        start = user.view
        await user.click("✗ Redis")
        assert "Reason" in user.screen
        await user.press("enter")
        assert "Transcript" in user.screen
        await user.press("escape", "escape")
        assert user.view is start


async def test_what_came_of_it_is_recorded_and_it_can_be_copied(decided):
    async with running(decided, (160, 48)) as user:
        await user.press("5", "u")
        await user.type("held up")
        await user.press("enter", "y")
        assert "reported  held up" in user.screen
        assert "SQLite" in user.app.clipboard


async def test_a_notes_decision_is_shown_without_marks_or_its_title_twice(tmp_path):
    (note := tmp_path / "design.md").write_text(
        f"# Design\n\n## {'Far ' * 30}away\n\n### Key decisions\n\n#### Explicit Strategy Split\n\n"
        "There are **two modes**, and each has a planner of its own.\n",
        encoding="utf-8",
    )
    async with running(ingested(note), (160, 48)) as user:
        await user.press("5")
        assert "“There are two modes" in user.screen
        assert "Also from" not in user.screen
        assert any("┃" in row and "Far" in row and "…" in row for row in user.screen.splitlines())
        await user.press("3", "enter")
        assert "Decisions ─" in user.screen
        assert "**" not in user.screen
