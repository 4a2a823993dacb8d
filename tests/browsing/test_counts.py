from engram_tui.widgets.timeline import TimelinePane
from tests.support.app import running, small_history


async def test_tabs_give_the_counts_that_the_overview_gives(projects, tmp_path):
    (note := tmp_path / "guide.md").write_text("# Guide\n\n`CartStore` holds the `BasketLock`.")
    memory = small_history(projects)
    memory.ingest.run([note])
    shop = memory.library.project("shop")
    counts = memory.browse(shop.id).overview.counts()
    async with running(memory, (160, 48)) as user:
        user.shell.choose_project(shop)
        await user.press("3")
        assert f"{counts.notes} notes · 1 of no project" in user.screen
        await user.press("4")
        assert f"Entities · {counts.entities} ─" in user.screen


def test_a_timeline_says_nothing_until_it_has_loaded():
    assert not TimelinePane()._chart.render().plain
