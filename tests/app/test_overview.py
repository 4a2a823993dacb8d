from datetime import date

import pytest

from engram_store.model.refs import Ref
from engram_tui.screens.day import DayView
from engram_tui.screens.view import View
from engram_tui.ui.navigation import OpenDay, OpenEntity, OpenFile
from engram_tui.widgets.heatmap import Heatmap
from engram_tui.widgets.sparks import sparks
from tests.support.app import ingested, running, small_history
from tests.support.transcripts import Transcript


@pytest.fixture
def history(projects):
    return small_history(projects)


@pytest.fixture
def opened(monkeypatch):
    """The requests that reach the shell, each answered with an empty view."""
    requests = []

    def route(request):
        requests.append(request)
        return View()

    monkeypatch.setattr("engram_tui.screens.routes.view_for", route)
    return requests


@pytest.mark.parametrize("size", [(80, 24), (160, 48), (300, 70)])
async def test_the_overview_shows_the_work_at_any_size(history, size):
    async with running(history, size) as user:
        for text in ("shop", "blog", "Fix the cart race", "src/cart.py", "CartStore", "Wed 4 Mar", "? help"):
            assert text in user.screen


async def test_it_opens_on_the_project_of_the_working_directory(projects, tmp_path, monkeypatch):
    here = tmp_path / "atlas"
    here.mkdir()
    Transcript(projects, cwd=str(here)).prompt("Draw the map").reply("Drawn.").save()
    monkeypatch.chdir(here)
    async with running(small_history(projects), (100, 28)) as user:
        assert "atlas · 1 session" in user.screen
        assert "Fix the cart race" not in user.screen
        await user.press("p")
        assert "All projects · 4 sessions" in user.screen
        await user.press("p")
        assert "atlas · 1 session" in user.screen


async def test_the_project_follows_the_cursor(history):
    async with running(history, (100, 28)) as user:
        await user.press("tab", "G")
        assert "blog · 1 session" in user.screen
        await user.press("enter")
        assert "Sessions in blog" in user.screen


async def test_the_heatmap_pages_back_to_a_day_that_opens_and_is_kept(history):
    async with running(history, (160, 48)) as user:
        await user.press("tab", "tab", "up", "up")
        assert "Mon 2 Mar 2026" in user.screen
        await user.press("[", "enter")
        assert "Design the wombat queue" in user.screen
        assert "pangolins" not in user.screen
        await user.press("escape")
        assert "Mon 1 Sep 2025" in user.screen
        await user.press("pagedown", "pagedown", "right")
        assert user.view.query_one(Heatmap).day == date(2026, 3, 4)


async def test_the_heatmap_needs_no_colour(history, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with running(history) as user:
        assert "·· ·· ··[██]" in user.screen


async def test_files_and_entities_can_be_entered_by_key_and_by_mouse(history, opened):
    async with running(history) as user:
        await user.press(*["tab"] * 4, "enter", "escape", "tab", "enter", "escape")
        await user.click("CartStore  ")
    assert [type(request) for request in opened] == [OpenFile, OpenEntity, OpenEntity]
    assert (opened[0].path, opened[1].name) == ("src/cart.py", "CartStore")


async def test_cost_leads_to_a_models_sessions(history):
    async with running(history) as user:
        await user.press("shift+tab", "enter")
        assert "Estimated at API list prices" in user.screen
        await user.press("G", "enter")
        assert "Design the wombat queue" in user.screen
        assert "Fix the cart race" not in user.screen
        await user.press("escape", "[")
        assert "blog" in user.screen


@pytest.fixture
def unfinished(projects):
    work = Transcript(projects, branch="fix/cart").prompt("Fix the cart race").edit("src/cart.py")
    work.command("gh pr create --title Lock", "https://example.com/shop/pull/94")
    work.tool("TodoWrite", {"todos": [{"content": "Page on-call when the table grows", "status": "pending"}]})
    work.reply("One lock in `CartStore` cures the race for good.")
    work.on("2026-03-03").prompt("Is the lock fair to slow readers?").reply(
        "Yes, it is a fair lock for all."
    ).save()
    Transcript(projects, day="2026-03-04").prompt("Say hello").reply("Hello.").save()
    return ingested(projects)


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_it_leads_with_the_last_real_work_and_one_key_resumes_it(unfinished, size, monkeypatch):
    resumed = []
    monkeypatch.setattr("engram_tui.screens.resume.resume", lambda _, session: resumed.append(session.title))
    async with running(unfinished, size) as user:
        heading, outcome, item = user.screen.splitlines()[2:5]
        assert all(text in heading for text in ("Fix the cart race", "fix/cart", "PR 94"))
        assert ("fair lock" in outcome, "Page on-call" in item) == (True, True)
        await user.press("r")
    assert resumed == ["Fix the cart race"]


async def test_an_open_item_is_listed_and_closed(unfinished):
    async with running(unfinished) as user:
        await user.press("o")
        assert "Page on-call" in user.screen
        await user.press("x")
        assert "Nothing is left open" in user.screen
        await user.press("escape")
        assert "Page on-call" not in user.screen


async def test_a_day_opens_its_log_and_then_its_messages(unfinished, opened):
    async with running(unfinished) as user:
        await user.shell.open_view(DayView(OpenDay(date(2026, 3, 3))))
        await user.idle()
        assert "continued" in user.screen
        assert "Is the lock fair" in user.screen
        assert "PR 94" not in user.screen
        await user.press("y", "enter")
        assert "- Fix the cart race" in user.app.clipboard
        assert unfinished.library.cite(Ref.parse(opened[0].ref)).text == "Is the lock fair to slow readers?"


async def test_the_last_day_and_week_are_in_focus(projects):
    Transcript(projects).on(date.today(), "00:00").prompt("Tune `CartStore`").edit("a.py").save()
    async with running(ingested(projects), (160, 48)) as user:
        assert "Last 24 hours  1 session · 1 edit" in user.screen
        assert "Last week  1 session" in user.screen


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_the_project_in_view_is_always_named(history, size):
    async with running(history, size) as user:
        await user.press("tab", "j", "3")
        assert "shop" in user.screen.splitlines()[0]


def test_sparks_tell_a_quiet_week_from_an_empty_one():
    assert sparks([0, 0, 1, 0, 0, 900], "").plain == "⣀⣄⣸"


async def test_empty_panes_say_what_to_do(vault):
    (vault / "a.md").write_text("# A note\n", encoding="utf-8")
    async with running(ingested(vault)) as user:
        assert "engram ingest reads them" in user.screen


async def test_a_topic_opens_its_documents(projects):
    for cwd, names in (
        ("/work/shop", "`CartStore` and `TaxOracle`"),
        ("/work/blog", "`FeedWriter` and `PostIndex`"),
    ):
        Transcript(projects, cwd=cwd).prompt(f"Join {names}").reply(f"{names} are joined.").save()
    async with running(ingested(projects)) as user:
        await user.press("4", "]", "enter")
        assert "1 document" in user.screen
        assert ("Join CartStore" in user.screen) != ("Join FeedWriter" in user.screen)


async def test_the_focused_pane_stays_in_view_when_the_terminal_shrinks(history):
    async with running(history, (120, 36)) as user:
        await user.press("shift+tab")
        await user.pilot.resize_terminal(80, 24)
        await user.idle()
        assert "╭─ Cost" in user.screen


async def test_long_labels_keep_the_part_that_tells(projects):
    for owner in ("entirehq", "entireio"):
        work = Transcript(projects, cwd=f"/{owner}/git-sync", branch="feature/" + "long-" * 9)
        work.prompt("Make the relay survive a dropped connection without starting again").edit(f"{owner}.go")
        work.command("gh pr create --fill", "https://github.com/acme/shop/pull/941").reply("Done.").save()
    async with running(ingested(projects), (80, 24)) as user:
        for text in ("PR 941", "rehq)", "reio)"):
            assert text in user.screen
