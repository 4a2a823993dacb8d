import os
import signal
import subprocess
import sys
import tempfile
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from engram_store.memory import Memory
from engram_store.model.commits import PullRequest
from engram_store.model.records import Scope
from engram_store.sources.agents import usual_folders
from engram_tui.demo import sample_home, script
from engram_tui.demo.history import PROJECTS
from tests.support.app import running
from tests.support.commands import files_holding
from tests.support.programs import Programs
from tests.support.transcripts import Transcript

A_WEEK = [datetime(2026, 3, 2, 0, 30) + timedelta(days=day) for day in range(7)]


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


@pytest.mark.parametrize("now", A_WEEK, ids=lambda now: f"{now:%a}")
def test_the_stories_run_in_order_over_sixteen_weeks_up_to_now(now):
    starts = [[story.start for story in script.stories(project, now)] for project in PROJECTS]
    assert all(each == sorted(each) for each in starts)
    assert now - timedelta(weeks=16) < min(map(min, starts)) < now - timedelta(weeks=15)
    assert now - timedelta(hours=1) < max(map(max, starts)) < now
    assert max(note.written for note in script.notes(now)) < now


def test_every_view_has_something_to_show(engram):
    told = {story.title for project in PROJECTS for story in script.stories(project, datetime.now())}
    with sample_home(), Memory() as memory:
        library, decisions = memory.library, memory.decisions.find(Scope())
        sessions = library.documents("session")
        events = [event for session in sessions for event in library.events(session)]
        actions = {(event.action.kind, event.action.outcome) for event in events if event.action}

        assert {session.title for session in sessions} == told
        assert {session.project for session in sessions} == set(PROJECTS)
        assert {session.agent for session in sessions} == {"claude", "codex"}
        assert any(session.forked_from for session in sessions)
        assert any(event.thread for event in events)
        assert "unknown" not in {event.kind for event in events}
        assert {"edit", "plan", "question", "delegate"} <= {kind for kind, _ in actions}
        assert {outcome for _, outcome in actions} == {"ok", "failed", "refused"}
        assert {"SUPERSEDES", "CONTRADICTS"} <= {tie.relation for each in decisions for tie in each.ties}
        assert max(len(library.versions(note)) for note in library.documents("note")) == 3
        assert memory.pins.all()
        assert {row.merged for _, row in memory.browse().fact_rows(PullRequest)} == {True, False}
        assert engram.json("fix", "stripe.error.AuthenticationError: No API key provided")["hits"][0]["fixed"]
        assert engram.json("why", "code/ledger/scripts/reconcile.py:2")["hits"]
        assert "Replay the last webhook" in str(engram.json("todo"))
        rules = {each["rule"] for each in engram.json("audit", ".")["findings"]}
        assert {"broken-link", "unlinked-similar", "stale", "orphan"} <= rules
        assert "commit together" in engram.json("ask", "why not Redis for the job queue?")["answer"]


def test_nothing_of_the_persons_is_read_or_changed(projects, scratch_home, tmp_path, temporary, monkeypatch):
    Transcript(projects).prompt("a private zebu").save()
    (projects.parent / "CLAUDE.md").write_text("Another zebu.", encoding="utf-8")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(projects.parent))
    for variable in ("XDG_DATA_HOME", "XDG_CONFIG_HOME", "QWEN_HOME", "CLINE_DATA_DIR"):
        monkeypatch.setenv(variable, str(scratch_home))
    files, environment = set(tmp_path.rglob("*")), dict(os.environ)

    with sample_home(projects=["switchback"]) as home, Memory() as memory:
        memory.ingest.run()
        assert home.data.is_relative_to(temporary.resolve())
        assert not files_holding("zebu")
        assert all(path.is_relative_to(Path.home()) for paths in usual_folders().values() for path in paths)

    assert (set(tmp_path.rglob("*")), dict(os.environ), Path.cwd()) == (files, environment, scratch_home)


async def test_resume_hands_over_and_starts_no_agent(tmp_path, monkeypatch):
    programs = Programs(tmp_path / "bin", monkeypatch)
    for agent in ("claude", "codex", "gemini"):
        programs.install(agent)
    with sample_home(projects=["switchback"]), Memory() as memory:
        async with running(memory) as user:
            await user.press("2", "r")
            assert "The demo starts no agent" in user.screen
            await user.press("2", "y")  # into another agent
    assert not programs.calls


@pytest.mark.skipif(sys.platform == "win32", reason="Windows ends a process without a signal")
@pytest.mark.slow
def test_a_closed_terminal_leaves_nothing_behind(temporary):
    code = """
import time
from engram_tui.demo import sample_home
with sample_home(projects=["switchback"]):
    print("up", flush=True)
    while True:
        time.sleep(0.05)
"""
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as demo:
        demo.stdout.readline()
        assert list(temporary.iterdir())
        demo.send_signal(signal.SIGHUP)
        demo.wait()
    assert not list(temporary.iterdir())


def test_it_needs_a_terminal(engram, temporary):
    assert "needs a terminal" in engram.refusal("demo")
    assert not list(temporary.iterdir())
