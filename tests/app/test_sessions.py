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
        assert "Nearest matches in all projects · pangolni → pangolin" in user.screen
        await user.search("the pangolni locks zzqqxx")
        assert "· pangolni → pangolin · without zzqqxx ─" in user.screen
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


@pytest.fixture
def tapirs(projects):
    session = Transcript(projects).title("Cache work")
    for zone in range(7):
        session.prompt(f"Is the tapir cache warm in zone {zone}?").reply("A tapir is a tapir, cold or not.")
    session.save()
    Transcript(projects, day="2026-01-05").prompt("Name the tapir").reply("Its cache is Bob's.").save()
    return ingested(projects)


async def test_a_result_unfolds_into_its_messages(tapirs):
    async with running(tapirs, (80, 24)) as user:
        await user.search("tapir cache")
        await user.press("right")
        assert user.screen.count("├ You") == 5
        assert "2 more messages" in user.screen
        await user.press(*"jjjjj", "enter")
        assert "more messages" not in user.screen
        asked = user.view.rows.current.passage.text
        await user.press("enter")
        assert user.app.focused.block.text == asked
        await user.press("escape", "h")
        assert titles(user) == ["Cache work", "Name the tapir"]


async def test_n_steps_through_the_messages_that_match_the_whole_search(tapirs):
    async with running(tapirs) as user:
        await user.search("tapir cache")
        await user.press("enter")
        assert "match 1 of 7" in user.screen
        await user.press("n", "n", "N")
        assert "match 2 of 7" in user.screen
        assert user.app.focused.block.text == "Is the tapir cache warm in zone 1?"


@pytest.mark.parametrize("keys", [["enter", "escape"], ["escape"]])
async def test_esc_comes_back_to_the_results(tapirs, keys):
    async with running(tapirs) as user:
        await user.search("tapir")
        await user.press(*keys, "j")
        assert (user.view.box.value, user.view.rows.cursor) == ("tapir", 1)


async def test_the_right_arrow_still_moves_within_the_text(tapirs):
    async with running(tapirs) as user:
        await user.search("tapir")
        await user.press("left", "right", "s")
        assert user.view.box.value == "tapirs"


async def test_a_paste_keeps_all_its_lines(tapirs):
    async with running(tapirs) as user:
        await user.press("/")
        user.app.post_message(events.Paste("tapir\r\n\r\n  Bob\n"))
        await user.idle()
        assert (user.view.box.value, titles(user)) == ("tapir Bob", ["Name the tapir"])


async def test_minor_sessions_fold_and_a_small_screen_lists_many_with_whole_titles(projects):
    title = "Make the checkout page survive a declined card, attempt"
    for day in range(10, 22):
        session = Transcript(projects, day=f"2026-03-{day}").title(f"{title} {day}")
        session.prompt("Go").edit("a.py").save()
    for day in (25, 26):
        Transcript(projects, day=f"2026-03-{day}").prompt(f"Review branch {day}").reply("Fine.").save()
    async with running(ingested(projects), (80, 24)) as user:
        await user.press("2")
        assert "▸ 2 reviews" in user.screen
        assert user.screen.count(title) == 10
        assert "shop" not in user.screen
        assert user.shell.document.title == f"{title} 21"
        await user.press("k", "enter", "j", "enter")
        assert user.shell.document.title == "Review branch 25"


async def test_escape_leads_from_an_empty_box_to_the_list(history):
    async with running(history) as user:
        await user.press("/", "escape")
        assert user.view.rows.has_focus
