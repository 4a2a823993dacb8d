import pytest
from textual import events

from engram_tui.screens.sessions.completion import completions
from tests.support.app import ingested, running, small_history
from tests.support.transcripts import Transcript


@pytest.fixture
def history(projects):
    return small_history(projects)


def titles(user):
    return [entry.document.title for entry in user.view.rows.items]


async def test_from_a_word_to_the_passage_and_back(history):
    async with running(history) as user:
        await user.press("/")
        await user.type("cures")
        assert "┃ A wombat lock in CartStore cures it." in user.screen
        await user.press("enter")
        assert user.shell.document.title == "Fix the cart race"
        assert "Results in" not in user.screen
        await user.press("escape")
        assert user.view.box.value == "cures"
        await user.press("escape")
        assert "Hotspots" in user.screen


async def test_keys_typed_ahead_of_the_screen_are_not_lost(history):
    async with running(history) as user:
        user.app.post_message(events.Key("slash", "/"))
        for letter in "queue":
            user.app.post_message(events.Key(letter, letter))
        user.app.post_message(events.Key("enter", "\r"))
        await user.idle()
        assert type(user.view).__name__ == "ReaderView"
        assert user.shell.document.title == "Design the wombat queue"


async def test_the_shells_keys_are_text_in_the_box(history):
    async with running(history) as user:
        await user.press("/")
        await user.type("src/cq+1?")
        assert user.view.box.value == "src/cq+1?"


async def test_order_and_arrows_work_from_the_box(history):
    async with running(history) as user:
        await user.search("wombat")
        assert titles(user)[0] == "Design the wombat queue"
        await user.press("ctrl+o", "down")
        assert titles(user) == ["Fix the cart race", "Write about pangolins", "Design the wombat queue"]
        assert "A pangolin is no wombat." in user.screen
        await user.press("enter", "escape")
        assert user.shell.document.title == "Write about pangolins"


async def test_a_search_that_fails_in_the_project_looks_in_all(history):
    async with running(history) as user:
        user.shell.choose_project(history.library.project("shop"))
        await user.search("wombat")
        assert len(titles(user)) == 2
        await user.search("pangolin")
        assert titles(user) == ["Write about pangolins"]
        assert "Results in all projects" in user.screen


async def test_typos_and_misses_are_named(history):
    async with running(history) as user:
        await user.search("pangolni")
        assert "Nearest matches" in user.screen
        await user.search("zzzzzz")
        await user.press("enter")
        assert "Nothing found" in user.screen


async def test_tab_completes_filters(history):
    async with running(history) as user:
        await user.press("/", "f", "i", "tab", "c", "tab")
        assert user.view.box.value == "file:src/cart.py "
        assert titles(user) == ["Fix the cart race"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("race pro", ["race project:"]),
        ("-project:sh", ["-project:shop ", '-project:"my shed" ']),
        ('project:"my s', ['project:"my shed" ']),
        ("project:shop ", []),
        ("http://x", []),
    ],
)
def test_completions(text, expected):
    assert [whole for _, whole in completions(text, {"project": ["my shed", "shop"]})] == expected


async def test_results_go_on_past_the_first_page(projects):
    for number in range(50):
        Transcript(projects).prompt(f"wombat number {number}").save()
    async with running(ingested(projects)) as user:
        await user.search("wombat")
        await user.press("tab", "G", "G")
        assert user.view.rows.cursor == 49


async def test_stored_text_stays_text(projects):
    hostile = "Fix [/api/x] [b]in\x1b]0;title\x07 app/[id]\u202e/page"
    Transcript(projects, cwd="/work/[red]shop").prompt(hostile).edit("[/b]/a.py").reply("a [b=").save()
    async with running(ingested(projects), (160, 48)) as user:
        assert "[red]shop" in user.screen
        assert "[/b]/a.py" in user.screen
        await user.search("api")
        assert "Fix [/api/x] [b]in app/[id]/page" in user.screen
        await user.press("ctrl+p")
        await user.type("project red")
        assert "Show the project [red]shop" in user.screen


async def test_the_preview_takes_no_comment_for_a_heading(projects):
    Transcript(projects).prompt("How?").reply(
        "## Steps\n\n```sh\n# wombat first\nmake\n```\n\nThen *rest*."
    ).save()
    async with running(ingested(projects), (160, 48)) as user:
        await user.search("wombat")
        assert all(f"┃ {text} " in user.screen for text in ("Steps", "# wombat first", "Then rest."))
