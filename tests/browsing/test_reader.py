import pytest

from engram_tui.ui.navigation import OpenDocument
from tests.support.app import ingested, running
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


def opening(memory, query=""):
    if not query:
        return OpenDocument(memory.library.documents("session")[0])
    results = memory.search(query)
    return OpenDocument(results.hits[0].document, results.hits[0].passage.ref, tuple(results.words))


@pytest.fixture
def session(projects):
    session = Transcript(projects).prompt("Fix [/api/x] in app/[id]/page")
    session.edit("src/cart.py", "lock = wombat()").command("pytest -q", "1 failed: a numbat", failed=True)
    session.subagent("Survey the callers").reply("Only a quokka calls it.").save()
    session.reply("[INFO] **The race** in `CartStore` is in Vec<String>.").recap("The race is mended.")
    return session.save()


@pytest.fixture
def long_session(projects):
    session = Transcript(projects)
    for number in range(300):
        session.prompt(f"question {number}.").reply(f"answer {number}.\n\n" + "- an item\n" * (number % 7))
    paragraphs = (f"Paragraph {number}." for number in range(900))
    return session.prompt("the last").reply("\n\n".join(paragraphs).replace("700", "of the zebu")).save()


async def test_text_stays_text_and_tools_start_folded(session, projects):
    async with running(memory := ingested(projects)) as user:
        await user.go(opening(memory))
        for text in (
            "[/api/x]",
            "app/[id]/page",
            "[INFO] The race in CartStore is in Vec<String>",
            "✗ failed",
        ):
            assert text in user.screen
        assert not any(text in user.screen for text in ("wombat", "numbat", "quokka"))
        await user.press("j", "enter")
        assert "+ lock = wombat()" in user.screen
        await user.click("Subagent")
        assert "Only a quokka" in user.screen
        await user.press("z", "z")
        assert not any(text in user.screen for text in ("wombat", "numbat", "quokka"))


@pytest.mark.parametrize("word", ["wombat", "numbat", "quokka"])
async def test_a_match_is_unfolded(word, session, projects):
    async with running(memory := ingested(projects), (80, 24)) as user:
        await user.go(opening(memory, word))
        assert word in user.screen


async def test_it_opens_deep_inside_a_long_message_by_words_or_by_ref(long_session, projects):
    async with running(memory := ingested(projects), (80, 24)) as user:
        await user.go(opening(memory, "zebu"))
        assert "Paragraph of the zebu" in user.screen
        hit = memory.search("zebu").hits[0]
        await user.go(OpenDocument(hit.document, hit.passage.ref))
        assert hit.passage.text.split("\n")[0] in user.screen


async def test_moving_finding_and_copying(long_session, projects):
    async with running(memory := ingested(projects), (80, 24)) as user:
        await user.go(opening(memory))
        await user.press("J", "J")
        assert "prompt 3 of 301" in user.screen
        await user.press("G")
        assert "Paragraph 899." in user.screen
        await user.press("K", "K", "y")
        assert user.app.clipboard == "question 299."
        user.app.clear_notifications()
        await user.press("g", "/")
        await user.type("answer 25")
        await user.press("enter", "n", "n")
        assert "answer 251." in user.screen
        assert "match 3 of 11" in user.screen
        await user.press("N", "N", "N")
        assert "answer 259." in user.screen
        await user.press("escape")
        assert "match" not in user.screen
        assert "answer 259." in user.screen


async def test_scrolling_back_over_undrawn_text_moves_a_line_at_a_time(long_session, projects):
    async with running(memory := ingested(projects), (80, 24)) as user:
        await user.go(opening(memory, '"question 200"'))
        pager = user.app.focused
        for _ in range(25):
            before = pager.window
            pager.scroll_up(animate=False)
            await user.pilot.pause()
            assert pager.window[1:] == before[:-1]


async def test_recaps_audit_trail_and_export(session, projects, scratch_home):
    async with running(memory := ingested(projects), (80, 24)) as user:
        await user.go(opening(memory))
        await user.press("[", "[")
        assert ("race is mended" in user.screen, "pytest" in user.screen) == (True, False)
        await user.press("]")
        assert ("race is mended" in user.screen, "pytest" in user.screen) == (False, True)
        await user.press("x", "enter")
        [exported] = scratch_home.glob("*.md")
        assert "Vec<String>" in exported.read_text(encoding="utf-8")
        exported.write_text("mine", encoding="utf-8")
        await user.press("x", "enter")
        assert (exported.read_text(encoding="utf-8"), "exists" in user.toasts[-1]) == ("mine", True)


async def test_a_small_screen_reaches_the_parent_the_notes_and_the_files(session, projects, tmp_path):
    session.fork().prompt("And now `CartStore` totals?").edit("src/total.py").save()
    notes = write_notes(
        tmp_path / "notes", {"design.md": "# Basket design\n\n`CartStore` owns a pangolin.\n"}
    )
    async with running(memory := ingested(projects, notes), (80, 24)) as user:
        await user.go(opening(memory))
        await user.press("i", "enter")
        assert "app/[id]/page" in user.screen
        await user.press("escape", "tab", "enter")
        assert "pangolin" in user.screen
        await user.press("escape", "tab", "enter")
        assert "1 edit in 1 session" in user.screen
        await user.press("escape", "escape")
        assert "Transcript" in user.screen


async def test_a_session_that_grows_keeps_the_place_and_the_folds(session, projects):
    async with running(memory := ingested(projects)) as user:
        await user.go(opening(memory))
        await user.press("j", "enter")
        session.prompt("One more thing").save()
        ingested(projects)
        await user.press("f5", "y")
        assert "One more thing" in user.screen
        assert "+ lock = wombat()" in user.screen
        assert "wombat" in user.app.clipboard


async def test_a_file_opens_at_the_session_that_it_was_opened_from_and_finds_in_place(projects):
    Transcript(projects, day="2026-03-01").prompt("Earlier").edit("src/cart.py", "old = wombat()").save()
    Transcript(projects, day="2026-03-05").prompt("Later").edit("src/cart.py", "new = numbat()").save()
    async with running(memory := ingested(projects)) as user:
        await user.go(OpenDocument(memory.library.documents("session")[1]))
        await user.click("cart.py    ")
        assert "wombat()" in user.screen
        await user.press("/", *"womb")
        assert type(user.view).__name__ == "FileView"
        assert "match 1 of 1" in user.screen
