import sys
from contextlib import nullcontext

import pytest

from tests.support.app import running
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

NOTES = {
    "backups.md": "# Backups\n\nThe staging database is backed up every night.\n",
    "servers.md": "# Servers\n\nTwo racks.\n\nWe take a nightly backup of the staging DB.\n",
    "hub.md": "# Harbour\n\n[[a]] [[b]] [[c]] and [bold]/[/x] [[gone]]\n",
    **{f"{name}.md": f"# {name}\n" for name in "abc"},
}


@pytest.fixture
def memory(memory, vault):
    memory.ingest.run([write_notes(vault, NOTES)])
    return memory


@pytest.mark.parametrize("size", [(80, 24), (160, 48)])
async def test_both_passages_are_side_by_side(memory, size):
    async with running(memory, size) as user:
        await user.press("6")
        assert "[bold]/[/x]" in user.screen
        await user.press("j")
        assert any("backups.md:3" in row and "servers.md:5" in row for row in user.screen.splitlines())
        assert all(
            each in user.screen for each in ("The staging database", "We take a nightly", "Keep the fact")
        )


async def test_a_dismissal_is_remembered_and_can_be_taken_back(memory):
    async with running(memory) as user:
        await user.press("6", "d")
        assert "broken-link" not in user.screen
    async with running(memory) as user:
        await user.press("6")
        assert "broken-link" not in user.screen
        await user.press("]", "d")
        assert "Nothing is dismissed" in user.screen
        await user.press("[", "f5")
        assert "broken-link" in user.screen


async def test_communities_and_hubs(memory):
    async with running(memory) as user:
        await user.press("6", "]", "]")
        assert "4 notes" in user.screen
        assert "c.md" in user.screen
        await user.press("]")
        assert "0 links in, 3 out" in user.screen


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in editor is a shell script")
async def test_the_editor_opens_at_the_line_and_the_list_follows(memory, vault, tmp_path, monkeypatch):
    editor = write_notes(tmp_path, {"vim": '#!/bin/sh\necho "$1" > "$2"\n'}) / "vim"
    editor.chmod(0o755)
    monkeypatch.setenv("EDITOR", str(editor))
    async with running(memory) as user:
        monkeypatch.setattr(user.app, "suspend", nullcontext)
        await user.press("6", "j", "E", "g", "e")
        assert [(vault / name).read_text("utf-8") for name in ("servers.md", "hub.md")] == ["+5\n", "+3\n"]
        assert "broken-link" not in user.screen


async def test_the_working_directory_can_be_picked(memory, scratch_home):
    write_notes(scratch_home, {"todo.md": "[[okapi]]"})
    async with running(memory) as user:
        await user.press("6", "f")
        assert "working directory" in user.screen
        await user.press("G", "enter")
        assert "todo.md:1" in user.screen


async def test_a_stale_note_leads_to_the_session_that_overturned_it(memory, projects, tmp_path, monkeypatch):
    shop = write_notes(tmp_path / "shop", {".git/HEAD": "", "map.md": "The job queue runs on Redis."})
    session = (
        Transcript(projects, shop.as_posix()).prompt("Switch the job queue from Redis to SQLite.").save()
    )
    memory.ingest.run([projects, shop])
    monkeypatch.chdir(shop)
    async with running(memory) as user:
        await user.press("6")
        assert "In the history" in user.screen
        await user.press("E")
        assert user.view.document.id == session.id


async def test_only_a_finding_offers_to_be_dismissed(memory):
    async with running(memory) as user:
        await user.press("6")
        assert "d dismiss" in user.screen
        await user.press("]", "]")
        assert "e edit" in user.screen
        assert "d dismiss" not in user.screen
