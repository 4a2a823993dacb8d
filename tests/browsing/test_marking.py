from engram_tui.ui.navigation import OpenDocument
from tests.support.app import running, small_history


async def test_tag_and_rename_from_the_list(projects):
    async with running(memory := small_history(projects)) as user:
        await user.press("2", "t")
        await user.type("#Bug, cart")
        await user.press("enter", "t", "end", *["backspace"] * 4, "enter")
        assert memory.marks.tags(user.shell.document) == ("bug",)
        await user.press("e")
        await user.type("Lock")
        await user.press("enter")
        assert user.shell.document.title == "Lock"
        await user.press("e", "backspace", "enter")
        assert user.shell.document.title == "Fix the cart race"
        await user.search("tag:b")
        await user.press("tab", "enter")
        assert "#bug" in user.screen


async def test_forget_asks_and_then_leaves_the_reader(projects):
    async with running(memory := small_history(projects)) as user:
        session = memory.library.documents("session")[0]
        await user.go(OpenDocument(session))
        await user.press("D", "enter")
        assert memory.library.get(session.id)
        await user.press("D", "y")
        assert memory.library.get(session.id) is None
        assert type(user.view).__name__ == "OverviewView"
        assert "cart race" not in user.screen
