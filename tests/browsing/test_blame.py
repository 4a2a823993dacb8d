import pytest

from engram_tui.ui.navigation import OpenFile
from tests.support.app import ingested, running
from tests.support.transcripts import Transcript


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop" / "src").mkdir(parents=True)
    return tmp_path / "shop"


@pytest.fixture
def memory(projects, shop):
    first = Transcript(projects, str(shop), session_id="first").prompt("Raise the limit")
    first.edit("src/cart.py", "limit = 20").edit("src/cart.py", "limit = 99", failed=True)
    first.prompt("Tidy the docs").edit("docs/index.md").edit("api/index.md").save()
    tree = Transcript(projects, f"{shop}/.claude/worktrees/fix", "2026-03-20", session_id="second")
    tree.prompt("Add a lock").edit("src/cart.py", "lock = Lock()\nlock.acquire()").save()
    Transcript(projects, "/work/blog", session_id="other").prompt("Restyle").edit("src/cart.py").save()
    return ingested(projects)


def blamed(engram, *arguments):
    return [hit["id"] for hit in engram.json("blame", *arguments)["hits"]]


def test_a_file_goes_by_any_path_that_means_it(memory, engram, shop, monkeypatch):
    both = ["second", "first"]
    assert blamed(engram, shop / "src" / "cart.py") == both
    assert blamed(engram, shop / ".claude/worktrees/fix/src/cart.py") == both
    assert blamed(engram, "cart.py", "--project", "shop") == both
    assert blamed(engram, "/work/blog/src/cart.py") == ["other"]
    monkeypatch.chdir(shop / "src")
    assert [blamed(engram, name) for name in ("cart.py", "src/cart.py", "../src/cart.py")] == [both] * 3


def test_it_tells_what_was_asked_and_leaves_out_what_failed(memory, engram, shop):
    hit = engram.json("blame", shop / "src/cart.py")["hits"][1]
    [change] = hit["changes"]
    assert (hit["edits"], change["asked"], change["diff"]) == (
        1,
        "Raise the limit",
        "-limit = 1\n+limit = 20",
    )
    assert "limit = 20" in engram("show", change["ref"]).out
    assert "+lock.acquire()" in engram("blame", shop / "src/cart.py", "--diff").out


def test_a_tail_of_several_files_is_a_mistake_and_one_of_none_is_not(memory, engram):
    assert "docs/index.md" in engram.refusal("blame", "index.md")
    for name in ("art.py", "~nobody/cart.py", "x" * 5000 + "/cart.py"):
        assert "No stored session" in engram("blame", name).err


async def test_the_app_shows_each_sessions_changes_and_opens_at_them(memory):
    async with running(memory) as user:
        await user.go(OpenFile("src/cart.py", memory.library.project("shop").id))
        assert "2 edits in 2 sessions" in user.screen
        assert "+ lock.acquire()" in user.screen
        await user.press("j")
        assert "+ limit = 20" in user.screen
        await user.press("enter")
        assert "Tidy the docs" in user.screen
        assert "+ limit = 20" in user.screen
        await user.press("escape", "tab", "enter")
        assert "Audit trail" in user.screen
