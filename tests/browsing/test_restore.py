"""A deleted session comes back, in its own agent or another."""

import json
import shutil

import pytest

from engram_store.queries import retelling
from engram_store.sources.agents.claude.writer import _folder_name
from tests.support.app import ingested
from tests.support.transcripts import Transcript

KEEP_FILE = "import shutil; shutil.copy(sys.argv[-1], {!r}) if os.path.exists(sys.argv[-1]) else None"


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


def deleted(session):
    session.save()
    memory = ingested(session.folder)
    session.path.unlink()
    return memory


def worked_on(projects, shop):
    session = Transcript(projects, str(shop)).prompt("Speed up the cart").edit("cart.py")
    return session.command("pytest", "1 failed", failed=True).reply("Totals are cached.")


def texts(memory, session_id):
    return [each.text for each in retelling.retell(memory.library, memory.library.find(session_id)).messages]


def test_it_asks_and_then_writes_a_new_transcript_each_time(projects, shop, programs, engram):
    session = worked_on(projects, shop)
    deleted(session)
    programs.install("claude")
    assert "has deleted this session's transcript. Restore it" in engram.refusal("resume", session.id)
    assert list(projects.rglob("*.jsonl")) == []
    engram("resume", session.id, "--yes")
    engram("resume", session.id, "--yes")
    written = {path.stem: path for path in session.path.parent.iterdir()}
    assert written.keys() == {call["arguments"][1] for call in programs.calls}
    assert len(written) == 2
    assert "[Edited cart.py]\\n\\n[Ran: pytest (failed): 1 failed]" in written.popitem()[1].read_text("utf-8")


@pytest.mark.parametrize("agent", ["claude", "codex", "gemini", "opencode"])
def test_restored_turns_are_not_read_again(agent, projects, shop, programs, engram, scratch_home):
    session = worked_on(projects, shop)
    memory = deleted(session)
    kept = scratch_home / ("kept.json" if agent == "opencode" else "kept.jsonl")
    programs.install(agent, then=KEEP_FILE.format(str(kept)))
    engram("resume", session.id, "--with", agent, "--yes")
    [written] = scratch_home.rglob("*.json*")
    assert "Totals are cached." in written.read_text("utf-8")
    assert memory.ingest.run([written]).skipped == []
    assert [(each.id, each.prompts) for each in memory.library.documents("session")] == [(session.id, 1)]


def test_a_restored_session_goes_on_from_the_first_and_can_be_restored_too(projects, shop, programs, engram):
    first = worked_on(projects, shop)
    deleted(first)
    programs.install("claude")
    engram("resume", first.id, "--yes")
    second = Transcript(projects, str(shop), "2026-05-01", session_id=programs.calls[0]["arguments"][1])
    second.records = list(map(json.loads, second.path.read_bytes().splitlines()))
    memory = deleted(second.prompt("Now the tax").reply("Taxed."))
    assert (memory.library.find(second.id).forked_from, memory.library.find(second.id).prompts) == (
        first.id,
        1,
    )
    assert texts(memory, second.id)[::2] == ["Speed up the cart", "Now the tax"]


def test_a_fork_comes_back_with_what_it_copied_and_no_more(projects, shop):
    parent = worked_on(projects, shop)
    fork = parent.fork().prompt("Try a join").reply("Joined.")
    parent.prompt("Try a cache").reply("Cached.").save()
    assert texts(deleted(fork), fork.id)[::2] == ["Speed up the cart", "Try a join"]


def test_a_long_session_keeps_its_start_its_recaps_and_its_end(projects, shop, programs, engram, monkeypatch):
    monkeypatch.setattr(retelling, "BUDGET", 3000)
    session = Transcript(projects, str(shop))
    for number in range(40):
        session.prompt(f"request {number}.").reply("很长的回答。" * 20)
        if number == 9:
            session.compaction("Ten requests are done.")
    told = "\n".join(texts(deleted(session), session.id))
    assert all(
        part in told for part in ("request 0.", "Ten requests", "left out", "request 38.", "request 39.")
    )
    assert len(told.encode()) < 3200
    programs.install("claude")
    assert "8 of 40 turns" in engram("resume", session.id, "--yes").err


@pytest.mark.parametrize("is_deleted", [False, True])
def test_a_second_account_keeps_its_session(is_deleted, scratch_home, shop, programs, engram):
    account = scratch_home / ".claude-work"
    session = worked_on(account / "projects", shop).save()
    ingested(account / "projects")
    if is_deleted:
        shutil.rmtree(account / "projects")
    programs.install("claude", then=f"sys.exit(os.environ['CLAUDE_CONFIG_DIR'] != {str(account)!r})")
    assert str(account) in engram("resume", session.id, "--yes").err
    assert [path.stem for path in account.rglob("*.jsonl")] == programs.calls[0]["arguments"][1:]


def test_the_usual_account_is_not_named(projects, shop, programs, engram, monkeypatch, tmp_path):
    session = worked_on(projects, shop).save()
    ingested(projects)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    programs.install("claude", then="sys.exit('CLAUDE_CONFIG_DIR' in os.environ)")
    assert engram("resume", session.id).status == 0


def test_nothing_is_written_for_an_agent_that_cannot_take_it(projects, shop, programs, engram, scratch_home):
    session = worked_on(projects, shop)
    deleted(session)
    assert "claude, codex, gemini, opencode" in engram.refusal(
        "resume", session.id, "--with", "aider", "--yes"
    )
    assert "not installed" in engram("resume", session.id, "--with", "codex", "--yes", ok=False).err
    programs.install("opencode", then="sys.exit('no room')")
    assert "no room" in engram.refusal("resume", session.id, "--with", "opencode", "--yes")
    assert list(scratch_home.rglob("*.json*")) == []


def test_folder_names_are_those_that_claude_code_gives():
    assert _folder_name("/w/my shop_é😀") == "-w-my-shop----"
