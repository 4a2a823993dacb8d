import pytest

from engram_tui.ui.navigation import OpenDocument, OpenFile
from tests.support.app import ingested, running
from tests.support.transcripts import Transcript


@pytest.fixture
def memory(projects):
    session = Transcript(projects).prompt("Look around").reply("A shop.\n\n" + "- a shelf\n" * 40)
    session.on("2026-03-04").prompt("Cap the [b]basket").reply("Baskets of any size slow the checkout down.")
    session.edit("src/cart.py", "".join(f"limit_{number} = 1\n" for number in range(60)))
    session.commit("Cap it", "3fa91c2").command("gh pr create --fill", "https://github.com/acme/shop/pull/94")
    session.reply("It is capped.").save()
    return ingested(projects)


def reading(memory):
    return OpenDocument(memory.library.documents("session")[0])


async def test_changes_show_whole_diffs_and_one_key_asks_why(memory):
    async with running(memory, (80, 24)) as user:
        await user.go(reading(memory))
        await user.press("d", "w")
        for text in ("#94", "3fa91c2  Cap it", "src/cart.py", "+ limit_0 = 1"):
            assert text in user.screen
        await user.press("G")
        assert "+ limit_59 = 1" in user.screen
        assert "src/cart.py ─╯" in user.screen
        await user.press("w")
        for text in ("Why this change?", "Cap the [b]basket", "slow the checkout down", "It is capped."):
            assert text in user.screen
        await user.press("enter")
        assert user.app.focused.block.text == "Cap the [b]basket"
        await user.press("d")
        assert "+ limit_59 = 1" in user.screen


async def test_the_outline_marks_days_and_jumps_to_a_prompt(memory):
    async with running(memory, (80, 24)) as user:
        await user.go(reading(memory))
        await user.press("o")
        for text in ("Mon 2 Mar 2026", "Wed 4 Mar 2026", "1 commit", "+60"):
            assert text in user.screen
        await user.press("J", "enter")
        assert "slow the checkout down" in user.screen
        await user.press("o")
        assert user.app.focused.block.text == "Cap the [b]basket"
        await user.press("escape")
        assert "slow the checkout down" in user.screen


async def test_a_files_history_asks_why_too(memory):
    async with running(memory) as user:
        await user.go(OpenFile("src/cart.py", reading(memory).document.project_id))
        await user.press("w")
        assert "slow the checkout down" in user.screen
        await user.press("enter")
        assert user.app.focused.block.text == "Cap the [b]basket"


@pytest.fixture
def many_files(projects):
    session = Transcript(projects).prompt("Batch the writes").reply("A batch is quicker.")
    for number in range(30):
        session.edit(f"src/part_{number}.py", f"batch_{number} = 1")
    session.reply("Each batch is written at once.").save()
    return ingested(projects)


async def test_a_folded_file_asks_why(many_files):
    async with running(many_files) as user:
        await user.go(reading(many_files))
        await user.press("d", "G", "w")
        assert "You asked" in user.screen


async def test_a_file_unfolded_at_the_bottom_scrolls_into_view(many_files):
    async with running(many_files, (80, 24)) as user:
        await user.go(reading(many_files))
        await user.press("d", "G", "enter")
        assert "+ batch_" in user.screen


async def test_escape_returns_to_the_transcript_with_its_find(many_files):
    async with running(many_files, (80, 24)) as user:
        await user.go(reading(many_files))
        await user.search("batch")
        await user.press("enter", "n")
        left = user.screen
        assert "match 2 of" in left
        await user.press("d", "escape")
        assert user.screen == left
        await user.press("d", "/", "escape")
        assert "30 files" in user.screen, "a find that began in this view is closed first"
