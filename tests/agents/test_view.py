from tests.support.app import running


async def test_pins_are_added_reworded_and_removed(memory, shop):
    async with running(memory) as user:
        user.shell.choose_project(memory.library.project("shop"))
        await user.press("P")
        assert "Nothing is pinned" in user.screen
        assert "tune the batch size" in user.screen
        await user.press("a")
        await user.type("Keep [/b] v2")
        await user.press("enter")
        assert "- Keep [/b] v2" in user.screen
        await user.press("e", "end", "!", "enter")
        [loaded] = memory.pins.all()
        assert (loaded.text, loaded.pin.root) == ("Keep [/b] v2!", "/work/shop")
        await user.press("d", "escape")
        assert memory.pins.all() == [loaded]
        await user.press("d", "y")
        assert "Nothing is pinned" in user.screen


async def test_rewording_keeps_line_breaks(memory, shop):
    memory.pins.add("One\nTwo")
    async with running(memory) as user:
        await user.press("P", "e")
        assert "One↵Two" in user.screen
        await user.press("end", "!", "enter")
    assert [each.text for each in memory.pins.all()] == ["One\nTwo!"]


async def test_a_missing_file_shows_and_a_refusal_is_a_toast(memory, shop, vault):
    (index := vault / "index.md").write_text("# Index", "utf-8")
    memory.pins.add_file(index)
    index.unlink()
    async with running(memory) as user:
        await user.press("P")
        assert "index.md" in next(row for row in user.screen.splitlines() if "missing" in row)
        await user.press("f", "x", "enter")
        assert "Cannot pin" in user.toasts[-1]
