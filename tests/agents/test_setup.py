import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from engram_store.home import Home
from engram_tui.agents.health import hook_checks
from engram_tui.agents.setup.claude import ClaudeSetup
from engram_tui.cli import run

MINE = {
    "model": "opus",
    "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say 'engram hook done'"}]}]},
    "note": "é",
}


@pytest.fixture
def settings(projects):
    return projects.parent / "settings.json"


def read(path):
    return json.loads(path.read_text("utf-8"))


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".engram-backup")
    return {path: path.read_bytes() for path in files}


def test_it_merges_repeats_and_is_undone_to_the_byte(engram, scratch_home, settings):
    settings.write_text(json.dumps(MINE, indent="\t", ensure_ascii=False), "utf-8")
    (scratch_home / ".claude.json").write_text(
        json.dumps({"history": "cut \ud83d"}, indent=2) + "\n", "utf-8"
    )
    settings.with_name("CLAUDE.md").write_bytes(b"Be brief.\r\nNo newline at the end")
    before = contents(scratch_home)
    assert "hook session-start" in engram("setup", "claude", "--yes").err
    assert read(settings)["hooks"]["Stop"][0] == MINE["hooks"]["Stop"][0]
    assert read(scratch_home / ".claude.json")["mcpServers"]["engram"]["args"][-1] == "mcp"
    assert "find_related_code_sessions" in settings.with_name("CLAUDE.md").read_text("utf-8")
    assert engram.json("setup", "claude", "--yes")["changed"] == []
    assert settings.with_name("settings.json.engram-backup").read_bytes() == before[settings]
    engram("setup", "claude", "--remove", "--yes")
    assert contents(scratch_home) == before


@pytest.mark.slow
def test_the_installed_hook_runs_with_no_path_and_no_engram_home(engram, memory, settings):
    memory.pins.add("Answer briefly")
    engram("setup", "claude", "--yes")
    [group] = read(settings)["hooks"]["SessionStart"]
    [hook] = group["hooks"]
    words = [hook["command"], *hook["args"]] if "args" in hook else shlex.split(hook["command"])
    environment = {name: value for name, value in os.environ.items() if name not in ("PATH", "ENGRAM_HOME")}
    assert Path(words[0]).is_absolute()
    assert (
        b"Answer briefly" in subprocess.run(words, input=b"{}", capture_output=True, env=environment).stdout
    )


def test_nothing_is_written_without_a_yes(engram, scratch_home):
    assert "--yes" in engram("setup", "claude", ok=False).err
    assert list(scratch_home.iterdir()) == []


def test_the_instruction_is_a_question_of_its_own(engram, settings, monkeypatch):
    answers = iter([True, True, False, True])
    monkeypatch.setattr("typer.confirm", lambda *_, **__: next(answers))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert run(["setup", "claude"]) == 0
    assert settings.exists()
    assert not settings.with_name("CLAUDE.md").exists()
    assert engram.json("setup", "claude", "--no-instruction")["changed"] == []


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".claude/settings.json", b'{"model": "opus",}'),
        (".claude/settings.json", b"[]"),
        (".claude/settings.json", b'{"hooks": {"Stop": "mine"}}'),
        (".claude/settings.json", b"\xff\xfe{\x00"),
        (".claude.json", b'{"mcpServers": [1]}'),
        (".claude.json", b'{"mcpServers": {"engram": {"command": "npx", "args": ["other"]}}}'),
    ],
)
def test_a_file_that_is_not_understood_stops_it_all(engram, scratch_home, settings, name, content):
    (scratch_home / name).write_bytes(content)
    assert Path(name).name in engram.refusal("setup", "claude", "--yes")
    assert contents(scratch_home) == {scratch_home / name: content}


def test_claude_config_dir_holds_everything(engram, scratch_home, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "work"))
    engram("setup", "claude", "--yes")
    assert {path.name for path in contents(tmp_path / "work")} == {
        "settings.json",
        ".claude.json",
        "CLAUDE.md",
    }
    assert contents(scratch_home) == {}


@pytest.mark.skipif(os.name != "posix", reason="needs links and modes")
def test_a_linked_file_stays_linked_and_keeps_its_mode(engram, settings, vault):
    (real := vault / "settings.json").write_text("{}", "utf-8")
    real.chmod(0o664)
    settings.symlink_to(real)
    engram("setup", "claude", "--yes")
    assert "hooks" in read(real)
    assert (settings.is_symlink(), real.stat().st_mode & 0o777) == (True, 0o664)


def test_what_the_agent_wrote_while_the_person_was_asked_is_kept(scratch_home):
    changes = ClaudeSetup().pending_changes()
    (scratch_home / ".claude.json").write_text('{"numStartups": 7}', "utf-8")
    for change in changes:
        change.apply()
    assert read(scratch_home / ".claude.json").keys() == {"numStartups", "mcpServers"}


def test_doctor_finds_a_moved_command_and_setup_mends_it(engram, settings):
    hook = {"type": "command", "command": "'/old place/engram' hook stop", "timeout": 99}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [hook]}]}}), "utf-8")
    [check] = hook_checks(Home.locate())
    assert (check.status, "/old place/engram" in check.detail) == ("fault", True)
    engram("setup", "claude", "--yes")
    [group] = read(settings)["hooks"]["Stop"]
    assert group["hooks"][0]["timeout"] == 99
    assert [check.status for check in hook_checks(Home.locate())] == ["ok"]


def test_yes_is_consent_to_read_and_the_instruction_is_not_read_back(engram, memory):
    assert engram.json("setup", "claude", "--yes")["switched_on"] == ["sessions.ingest", "sessions.retrieval"]
    assert memory.settings.sessions.ingest is True
    memory.ingest.run()
    assert memory.search("find_related_code_sessions").hits == []


def test_consent_can_be_withheld(memory, monkeypatch, capsys):
    monkeypatch.setattr("typer.confirm", lambda question, **_: "sessions" not in question)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert run(["setup", "claude"]) == 0
    assert memory.settings.sessions.ingest is None
    assert "save no session" in capsys.readouterr().err


def test_yes_does_not_overrule_a_switch_that_is_off(engram, memory):
    engram("config", "set", "sessions.ingest", "false")
    assert "save no session" in engram("setup", "claude", "--yes").err
    assert memory.settings.sessions.ingest is False


def test_a_path_that_needs_quotes_is_passed_without_a_shell(engram, settings, tmp_path, monkeypatch):
    home = tmp_path / "José's memory"
    monkeypatch.setenv("ENGRAM_HOME", str(home))
    released = {"type": "command", "command": "'/old place/engram' hook stop --home '/a b'", "timeout": 99}
    settings.write_text(json.dumps({"hooks": {"Stop": [{"hooks": [released]}]}}), "utf-8")
    engram("setup", "claude", "--yes")
    [group] = read(settings)["hooks"]["Stop"]
    [hook] = group["hooks"]
    assert Path(hook["command"]).is_file()
    assert (hook["args"][-4:], hook["timeout"]) == (["hook", "stop", "--home", home.as_posix()], 99)
    assert engram.json("setup", "claude", "--yes")["changed"] == []
    assert [check.status for check in hook_checks(Home.locate())] == ["ok"]
    engram("setup", "claude", "--remove", "--yes")
    assert "hooks" not in read(settings)


def test_a_file_in_a_layout_of_its_own_comes_back_to_the_byte(engram, settings):
    mine = b'\xef\xbb\xbf{"allow": ["a", "b"], "limit": 1e3,\r\n "hooks": {"Stop": []}}'
    settings.write_bytes(mine)
    engram("setup", "claude", "--yes")
    engram("setup", "claude", "--remove", "--yes")
    assert settings.read_bytes() == mine


def test_removing_keeps_what_was_set_since(engram, settings):
    settings.write_text('{"model": "opus"}', "utf-8")
    engram("setup", "claude", "--yes")
    settings.write_text(json.dumps(read(settings) | {"model": "haiku"}), "utf-8")
    engram("setup", "claude", "--remove", "--yes")
    assert read(settings) == {"model": "haiku"}


@pytest.mark.parametrize("command", ["engram hook stop && say done", "backup; engram hook stop"])
def test_a_command_built_around_the_hook_is_neither_doubled_nor_lost(engram, settings, command):
    mine = [{"hooks": [{"type": "command", "command": command}]}]
    settings.write_text(json.dumps({"hooks": {"Stop": mine}}), "utf-8")
    engram("setup", "claude", "--yes")
    assert read(settings)["hooks"]["Stop"] == mine
    assert "still runs engram" in engram("setup", "claude", "--remove", "--yes").err
    assert read(settings) == {"hooks": {"Stop": mine}}


def test_it_says_when_claude_code_will_run_no_hook(engram, settings):
    settings.write_text('{"disableAllHooks": true}', "utf-8")
    assert "disableAllHooks" in engram("setup", "claude", "--yes").err
    assert [check.status for check in hook_checks(Home.locate())] == ["warning"]
