import subprocess
import sys
import threading
from pathlib import Path
from unittest.mock import Mock

import pytest
from textual import on
from textual.widgets import Input

from docs.key_table import key_table
from engram_store.errors import EngramError
from engram_store.library.documents import Library
from engram_store.model.config import change_setting
from engram_store.queries.overview import Overview
from engram_tui.app import launch
from engram_tui.screens import routes
from engram_tui.screens.dialogs import Confirm, Prompt
from engram_tui.screens.help import declared_bindings
from engram_tui.screens.view import View
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import line
from tests.support.app import running, small_history
from tests.support.transcripts import Transcript


@pytest.fixture
def history(projects):
    return small_history(projects)


async def test_an_old_result_never_replaces_a_newer_one(history):
    began, release, shown = threading.Event(), threading.Event(), []

    def slow():
        began.set()
        release.wait()
        return "old"

    async with running(history) as user:
        user.view.load(slow, shown.append)
        while not began.is_set():
            await user.pilot.pause()
        user.view.load(lambda: "new", shown.append)
        release.set()
        await user.idle()
    assert shown == ["new"]


async def test_a_failing_query_fails_its_pane_alone_and_can_be_repeated(history, monkeypatch):
    async with running(history, (160, 48)) as user:
        with monkeypatch.context() as broken:
            broken.setattr(Overview, "hotspots", lambda *_: 1 / 0)
            await user.press("f5")
        assert "division by zero" in user.screen
        assert "CartStore" in user.screen
        await user.press("f5")
        assert "src/cart.py" in user.screen


async def test_a_view_that_cannot_be_made_is_a_failed_pane(history, monkeypatch):
    monkeypatch.setitem(routes.TAB_VIEWS, "audit", Mock(side_effect=RuntimeError))
    async with running(history) as user:
        await user.press("6")
        assert "could not be shown" in user.screen
        await user.press("escape")
        assert "Hotspots" in user.screen


async def test_a_fault_at_the_start_is_explained(history, monkeypatch):
    monkeypatch.setattr(Library, "by_number", Mock(side_effect=EngramError("The archive is damaged.")))
    async with running(history) as user:
        assert "The archive is damaged." in user.screen


async def test_another_ingest_shows_without_moving_the_cursor(history, projects):
    async with running(history) as user:
        await user.press("2", "j")
        Transcript(projects, day="2026-03-09").prompt("Written meanwhile").save()
        history.ingest.run()
        await user.until("Written meanwhile")
        assert user.shell.document.title == "Write about pangolins"


@pytest.mark.slow
async def test_the_watcher_brings_new_sessions_in(history, projects):
    async with running(history, watch=True) as user:
        await user.until("● watching")
        Transcript(projects, day="2026-03-09").prompt("Written meanwhile").save()
        await user.until("Written meanwhile")
        assert len(history.library.documents("session")) == 4


async def test_the_chat_stays_beside_each_view(history):
    async with running(history) as user:
        await user.press("c")
        await user.type("half a question")
        await user.press("escape", "2")
        assert "half a question" in user.screen
        await user.press("C")
        assert "half a question" not in user.screen


async def test_a_remapped_key_works_and_shows_in_footer_and_help(history):
    change_setting(history.home, "keys.app_search", "ctrl+g")
    async with running(history, (160, 48)) as user:
        assert "^g search" in user.screen
        await user.press("?")
        assert "ctrl+g" in user.screen
        await user.press("escape", "ctrl+g")
        assert user.view.box.has_focus


async def test_a_misspelt_key_id_is_named_and_an_empty_key_changes_nothing(history):
    change_setting(history.home, "keys.app_serch", "x")
    change_setting(history.home, "keys.app_chat", "")
    async with running(history) as user:
        await user.press("c")
        assert "app_serch" in user.toasts[0]
        assert user.shell.chat.has_focus_within


async def test_the_palette_runs_commands_and_the_theme_is_remembered(history):
    async with running(history) as user:
        await user.press("ctrl+p")
        await user.type("project blog")
        await user.press("enter")
        assert user.shell.project.name == "blog"
        user.app.theme = "engram-light"
        await user.idle()
    async with running(history) as user:
        assert user.app.theme == "engram-light"


@pytest.mark.parametrize("name", ["plaid", "ansi-light"])
async def test_a_theme_that_is_not_offered_is_named_and_kept(history, name):
    change_setting(history.home, "app.theme", name)
    async with running(history) as user:
        assert name in user.toasts[0]
        assert user.app.theme == "engram"
    assert history.settings.app.theme == name


async def test_tabs_and_footer_take_clicks_and_a_pane_zooms(history):
    async with running(history) as user:
        await user.click("Sessions")
        await user.press("+")
        assert "Preview" not in user.screen
        await user.press("+")
        assert "Preview" in user.screen
        await user.click("back")
        assert "Hotspots" in user.screen


async def test_esc_ends_a_zoom_before_it_goes_back(history):
    async with running(history) as user:
        await user.press("2", "+")
        assert "Preview" not in user.screen
        await user.press("escape")
        assert "Preview" in user.screen


async def test_the_focus_comes_back_when_it_is_lost(history):
    async with running(history) as user:
        await user.press("2")
        user.app.focused.blur()
        await user.idle()
        await user.press("enter")
        assert "Transcript" in user.screen


@pytest.mark.parametrize("key", "356P")
async def test_an_empty_list_offers_no_key_that_needs_a_row(history, key, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with running(history, (160, 48)) as user:
        await user.press(key)
        footer = user.screen.splitlines()[-1]
        assert "esc back" in footer
        assert not any(word in footer for word in ("open", "edit", "dismiss", "remove"))


async def test_a_small_footer_keeps_the_way_on_and_the_way_back(history):
    async with running(history, (80, 24)) as user:
        await user.press("2", "enter")
        assert all(key in user.screen for key in ("r resume", "esc back", "i details", "? help"))


async def test_resizing_keeps_the_text_in_every_view(history):
    async with running(history) as user:
        for keys in (["1"], ["2"], ["enter"], ["4"]):
            await user.press(*keys)
            for size in ((12, 5), (250, 60), (80, 24)):
                await user.pilot.resize_terminal(*size)
                await user.idle()
            assert "cart race" in user.screen


async def test_a_list_is_heard_by_its_view_whoever_filled_it(history):
    class Numbers(View):
        heard = None

        def reload(self):
            rows = self.query_one(Rows)
            rows.parent.load(lambda: [7, 8], rows.show)

        @on(Rows.Highlighted, "#numbers")
        def hear(self, moved):
            self.heard = moved.item

    async with running(history) as user:
        view = Numbers(Pane(Rows(lambda number, width: line(str(number)), id="numbers")))
        await user.shell.stage.open(view)
        await user.idle()
        assert view.heard == 7


async def test_dialogs_answer(history):
    answers = []
    async with running(history) as user:
        for dialog, keys in (
            (Confirm("Sure?", "[/b]"), ["y"]),
            (Confirm("Sure?", "Really?"), ["escape"]),
            (Prompt("Name"), ["q", "/", "enter"]),
        ):
            await user.app.push_screen(dialog, answers.append)
            await user.press(*keys)
    assert answers == [True, None, "q/"]


async def test_a_dialog_that_is_answered_twice_closes_once(history):
    answers = []
    async with running(history) as user:
        await user.app.push_screen(Prompt("Name", value="once"), answers.append)
        await user.idle()
        for _ in range(2):
            user.app.focused.post_message(Input.Submitted(user.app.focused, "once"))
        await user.idle()
    assert answers == ["once"]


def test_without_a_terminal_the_app_says_so():
    with pytest.raises(EngramError, match="needs a terminal"):
        launch()


@pytest.mark.slow
def test_the_first_frame_waits_for_no_heavy_library():
    code = "import sys, engram_tui.app; print(*{'kuzu', 'numpy', 'openai', 'typer'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_no_two_keys_share_an_id():
    meanings = {(binding.id, binding.key) for binding in declared_bindings() if binding.id}
    assert len(meanings) == len(dict(meanings))


def test_the_manual_lists_the_keys_as_they_are():
    manual = (Path(__file__).parents[2] / "docs" / "keys.md").read_text(encoding="utf-8")
    assert manual.endswith(key_table() + "\n"), "run: python docs/key_table.py"


@pytest.mark.parametrize("key", ["/", "t", "c"], ids=["find", "dialog", "chat"])
async def test_toasts_do_not_cover_what_is_being_typed(history, key):
    async with running(history, (80, 24)) as user:
        await user.press("2", "enter", key)
        await user.type("a rather long line of words")
        for number in range(5):
            user.shell.tell(f"Notice {number} is wide enough to reach across most of the screen.")
        await user.idle()
        assert "Notice 4" in user.screen
        assert "a rather long line of words" in user.screen


async def test_a_toast_is_shown_once_with_a_dialog_open_and_after_it(history):
    async with running(history, (80, 24)) as user:
        await user.press("2", "enter")
        user.shell.tell("A notice.")
        for key in ("t", "escape"):
            await user.press(key)
            assert user.screen.count("A notice.") == 1
