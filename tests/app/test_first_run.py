import pytest

from tests.support.app import running
from tests.support.transcripts import Transcript


@pytest.fixture(autouse=True)
def unread_session(projects):
    Transcript(projects).prompt("A private zebu").reply("Yes.").save()


async def test_nothing_is_read_unasked(memory):
    async with running(memory, (80, 24), watch=True) as user:
        assert "Claude Code" in user.screen
        assert "1 transcript" in user.screen
        await user.press("2", "1")
        assert "1 transcript" in user.screen
    assert memory.settings.sessions.ingest is None
    assert not memory.library.documents("session")


@pytest.mark.slow
async def test_one_key_reads_and_leads_to_the_overview(memory):
    async with running(memory) as user:
        await user.press("enter")
        assert "sessions.ingest" in user.toasts[0]
        await user.until("Hotspots")
        assert "A private zebu" in user.screen
    assert memory.settings.sessions.retrieval is True


async def test_claude_is_connected_only_after_a_yes(memory, scratch_home):
    settings = scratch_home / ".claude" / "settings.json"
    async with running(memory) as user:
        await user.press("s", "escape")
        assert not settings.exists()
        assert memory.settings.sessions.ingest is None
        await user.press("s", "y")
        assert "hook" in settings.read_text(encoding="utf-8")
    assert memory.settings.sessions.ingest is True
