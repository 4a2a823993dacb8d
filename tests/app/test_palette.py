import json
import subprocess
from datetime import date, timedelta

import pytest
from textual import events

from engram_store.queries.names import Named, NameList, best_names
from tests.support.app import ingested, running, small_history
from tests.support.transcripts import Transcript

ERROR = (
    "Traceback (most recent call last):\n  File \"/a/b.py\", line 3\nImportError: cannot import name 'Wombat'"
)
LINE = "lock = acquire_wombat_lock(cart)"


async def pick(user, text, *keys):
    await user.press("ctrl+p")
    user.app.post_message(events.Paste(text))
    await user.idle()
    listed = user.screen
    await user.press("enter", *keys)
    return listed


@pytest.mark.parametrize("text", ["push.go", "psuh.go", "pshgo", "sync push"])
def test_a_file_is_found_by_its_name_a_typo_or_its_letters(text):
    paths = ["a/push.golden", "docs/pull.md", "sync/push.go"]
    names = NameList(Named(path, path, short=path.partition("/")[2]) for path in paths)
    assert best_names([names], text, 5)[0].target == "sync/push.go"
    assert not best_names([names], "zebra", 5)


async def test_names_commits_lines_and_errors_lead_to_their_sessions(projects, tmp_path):
    shop = tmp_path / "shop"
    shop.mkdir()
    (shop / "push.py").write_text(f"{LINE}\n", encoding="utf-8")
    subprocess.run(["git", "init", "-q", str(shop)], check=True)
    work = Transcript(projects, cwd=str(shop), day=str(date.today() - timedelta(1))).prompt(
        "Stop the cart race"
    )
    work.command("pytest -q", ERROR.replace("/a/", "/c/"), failed=True)
    work.tool("Edit", {"file_path": str(shop / "push.py"), "old_string": "pass", "new_string": LINE})
    work.command("pytest -q", "1 passed")
    work.commit("Lock it", "abc1234").reply("Done.").save()
    async with running(ingested(projects)) as user:
        await pick(user, "push.py")
        assert "1 edit in 1 session" in user.screen
        for question in ("abc1234", "commit: lock", "push.py:1"):
            await pick(user, question)
            assert "You asked" in user.screen, (question, user.toasts)
            await user.press("escape")
        assert "Fixed before by editing push.py" in await pick(user, ERROR)
        assert "How it was fixed" in user.screen
        await user.press("enter")
        assert type(user.view).__name__ == "ReaderView"
        await user.press("1")
        await pick(user, "pytest")
        assert type(user.view).__name__ == "ReaderView"
        await user.press("2", "/")
        user.app.post_message(events.Paste(f"{'building ' * 20}\n{ERROR}"))
        await user.until("Fixed before by editing push.py")
        assert "building" in user.screen.splitlines()[2], "no scrollbar covers a long text"


async def test_notes_are_added_projects_merged_and_the_wiki_compiled(projects, scratch_home):
    for folder in ("/a/git-sync", "/b/gitsync"):
        Transcript(projects, cwd=folder).prompt(f"Work in {folder}").reply("Done.").save()
    (scratch_home / "jottings").mkdir()
    (scratch_home / "jottings" / "zebu.md").write_text("# Zebu\n\nIt grazes.", encoding="utf-8")
    memory = ingested(projects)
    async with running(memory) as user:
        await pick(user, "merge the 2", "enter")
        assert [project.sessions for project in memory.library.projects()] == [2]
        await pick(user, "add notes", *"~/jottings", "enter")
        assert "Read 1 note." in user.toasts
        await pick(user, "zebu")
        assert "It grazes." in user.screen
        await pick(user, "compile", "enter")
    assert (scratch_home / "engram-wiki" / "index.md").is_file()


def test_only_namesakes_with_the_same_work_are_offered_for_merging(projects, engram):
    files = {"a": ["tariffs.py", "ferry.py"], "b": ["ferry.py", "tariffs.py"], "c": ["zoo.py"]}
    for owner, names in files.items():
        work = Transcript(projects, cwd=f"/{owner}/api").prompt(f"Work for {owner}")
        for name in (*names, "main.py", "README.md", "models.py"):
            work.edit(name)
        work.save()
    ingested(projects).close()
    listed = engram.json("projects", "list")
    names = {each["id"]: each["name"] for each in listed["projects"]}
    assert [sorted(map(names.get, group)) for group in listed["lookalikes"]] == [["api (a)", "api (b)"]]
    engram("projects", "merge", "api (a)", "api (b)", "api (c)")
    assert len(engram.json("projects", "list")["projects"]) == 1


async def test_the_first_run_reads_only_the_notes_that_are_ticked(
    memory, projects, scratch_home, monkeypatch
):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(scratch_home / ".config"))
    vault, docs = scratch_home / "vault", scratch_home / "shop" / "docs"
    for folder in (vault, docs, scratch_home / ".config" / "obsidian"):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "a.md").write_text(f"# In {folder.name}\n\nText.", encoding="utf-8")
    (folder / "obsidian.json").write_text(
        json.dumps({"vaults": {"1": {"path": str(vault)}}}), encoding="utf-8"
    )
    Transcript(projects, cwd=str(docs.parent)).prompt("Hello there").reply("Yes.").save()
    async with running(memory, (80, 24)) as user:
        assert "Obsidian" in user.screen
        await user.press("enter")
        await user.until("Read your notes too?")
        await user.press("enter")
        assert "Nothing is ticked" in user.screen
        assert not memory.library.documents("note")
        await user.press("down", "space", "enter")
        assert [note.title for note in memory.library.documents("note")] == ["In docs"]


async def test_a_theme_is_found_by_its_name(projects):
    async with running(small_history(projects)) as user:
        assert "ansi" not in await pick(user, "light")
        assert user.app.theme == "engram-light"


async def test_typing_goes_on_after_a_search_from_the_palette(projects):
    async with running(small_history(projects)) as user:
        await pick(user, "lock cure", "s")
        assert user.view.box.value == "lock cures"
        await user.press("escape", "/", "x")
        assert user.view.box.value == "x"


@pytest.mark.parametrize("heading", ["## What I did", "**What I did**"])
async def test_why_names_the_commit_and_quotes_it_readably(projects, heading):
    work = Transcript(projects).prompt("Stop the cart race").edit("cart.py").commit("Lock it", "abc1234")
    work.reply(f"{heading}\n\nA lock. " + "Safe. " * 200).save()
    async with running(ingested(projects)) as user:
        await pick(user, "abc1234")
        for text in ("abc1234 Lock it", "What I did: A lock.", "Safe…"):
            assert text in user.screen
