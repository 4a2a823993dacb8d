import pytest

from engram_tui.ui.navigation import OpenDocument
from tests.support.app import ingested, running
from tests.support.transcripts import Transcript


@pytest.fixture
def shop(tmp_path):
    folder = tmp_path / "shop; $(echo x)"
    folder.mkdir()
    return folder


def worked_in(projects, folder):
    session = (
        Transcript(projects, str(folder)).prompt("Speed up the cart").edit("cart.py").commit("Cache totals")
    )
    session.reply("Totals are cached; the tax is next.").save()
    return session, ingested(projects)


def test_the_agent_starts_in_the_sessions_folder_and_its_status_is_passed_on(
    projects, shop, programs, engram
):
    session, _ = worked_in(projects, shop)
    programs.install("claude", then="sys.exit(3)")
    assert engram("resume", session.id[:8], ok=False).status == 3
    assert programs.calls == [{"arguments": ["--resume", session.id], "folder": str(shop)}]


def test_the_projects_root_is_offered_when_the_folder_is_gone(projects, shop, programs, engram):
    session, _ = worked_in(projects, shop / ".claude" / "worktrees" / "fix")
    programs.install("claude")
    assert f"Resume in {shop}?" in engram.refusal("resume", session.id)
    assert programs.calls == []
    engram("resume", session.id, "--yes")
    assert programs.calls[0]["folder"] == str(shop)


@pytest.mark.parametrize("cause", ["not installed", "is gone"])
def test_what_cannot_be_resumed_is_handed_over(cause, projects, shop, programs, engram):
    session, _ = worked_in(projects, shop)
    if cause == "is gone":
        programs.install("claude")
        shop.rmdir()
    _, summary, warning = engram("resume", session.id, ok=False)
    assert cause in warning
    assert programs.calls == []
    assert all(part in summary for part in ("Speed up the cart", "- cart.py", "Cache totals", "tax is next"))


def test_a_handover_of_a_long_session_keeps_its_first_and_last_requests(projects, engram):
    session = Transcript(projects)
    for number in range(30):
        session.prompt(f"request {number}.").reply("Done.")
    session.save()
    ingested(projects)
    summary = engram("resume", session.id, "--handover").out
    assert "- request 0.\n- (22 more)\n- request 23." in summary


async def test_one_key_resumes_or_offers_the_summary(projects, shop, programs):
    session, memory = worked_in(projects, shop / ".claude" / "worktrees" / "fix")
    programs.install("claude")
    async with running(memory) as user:
        await user.go(OpenDocument(memory.library.find(session.id)))
        await user.press("r", "escape")
        assert programs.calls == []
        await user.press("r", "y")
        assert programs.calls == [{"arguments": ["--resume", session.id], "folder": str(shop)}]
        session.path.unlink()
        await user.press("r")
        assert "deleted this session's transcript" in user.screen
        await user.press("y")
        [restored] = projects.rglob("*.jsonl")
        assert programs.calls[1]["arguments"] == ["--resume", restored.stem]
        programs.install("codex")
        await user.press("R")
        assert "2 Codex" in user.screen
        await user.press("2", "y")
        assert programs.calls[2]["arguments"][0] == "resume"
        await user.press("R", "y")
        assert "Speed up the cart" in user.app.clipboard
