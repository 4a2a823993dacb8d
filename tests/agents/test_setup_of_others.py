"""`engram setup` for Codex, Gemini CLI and OpenCode, and for all at once."""

import json
import sys
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.home import Home
from engram_store.text.jsonc import patched, plain_json
from engram_tui.agents.health import hook_checks
from engram_tui.cli import run

COMMENTED = '// mine\n{\n  "url": "http://a//b", // why\n  /* later */ "mcp": {"x": {},},\n}\n'
SETTINGS = [
    ("codex", ".codex/config.toml", '# mine\nmodel = "m"  # why\n'),
    (
        "codex",
        ".codex/config.toml",
        '[mcp_servers.x]\r\ncommand = "x"\r\n[tui]\r\n[mcp_servers.y]\r\nurl = "y"',
    ),
    ("codex", ".codex/config.toml", 'mcp_servers = { x = { command = "x" } }\n'),
    ("gemini", ".gemini/settings.json", '{"ui": {"theme": "Dracula"}}'),
    ("gemini", ".gemini/settings.json", COMMENTED),
    ("opencode", ".config/opencode/opencode.json", '{"theme": "system"}'),
    ("opencode", ".config/opencode/opencode.jsonc", COMMENTED.replace("\n", "\r\n")),
]


@pytest.fixture(autouse=True)
def no_programs(monkeypatch):
    monkeypatch.setenv("PATH", "")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def read(path):
    text = path.read_text("utf-8")
    return tomllib.loads(text) if path.suffix == ".toml" else json.loads(plain_json(text))


@pytest.mark.parametrize(("agent", "name", "mine"), SETTINGS)
def test_settings_are_merged_once_and_come_back_to_the_byte(engram, scratch_home, agent, name, mine):
    path = write(scratch_home / name, mine)
    assert "+ MCP server engram" in engram("setup", agent, "--yes").err
    [entry] = [each["engram"] for each in read(path).values() if isinstance(each, dict) and "engram" in each]
    assert Home.locate().data.as_posix() in json.dumps(entry)
    assert ("why" in path.read_text("utf-8")) == ("why" in mine)
    assert engram.json("setup", agent, "--yes")["changed"] == []
    [check] = hook_checks(Home.locate())
    assert (check.status, "none installed" in check.detail) == (
        "warning" if agent == "codex" else "ok",
        False,
    )
    engram("setup", agent, "--remove", "--yes")
    assert path.read_bytes() == mine.encode()
    left = [each for each in scratch_home.rglob("*.*") if each.is_file() and each.suffix != ".engram-backup"]
    assert not [each for each in left if "engram" in each.read_text("utf-8")]


def test_removing_keeps_what_codex_wrote_since(engram, scratch_home):
    path = write(scratch_home / ".codex/config.toml", "# mine\n")
    assert "trust" in engram("setup", "codex", "--yes").err
    write(
        path, path.read_text("utf-8") + '\n[hooks.state."hooks.json:session_start:0:0"]\ntrusted_hash = "a"\n'
    )
    assert [check.status for check in hook_checks(Home.locate())] == ["ok"]
    engram("setup", "codex", "--remove", "--yes")
    assert read(path) == {"hooks": {"state": {"hooks.json:session_start:0:0": {"trusted_hash": "a"}}}}
    assert "# mine" in path.read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (".codex/config.toml", "[a]\nb = 1\n[a.b]"),
        (".config/opencode/plugins/engram.js", "// another engram's"),
    ],
)
def test_a_file_that_is_not_understood_stops_it_all(engram, scratch_home, projects, name, content):
    path = write(scratch_home / name, content)
    assert path.name in engram.refusal("setup", "--yes")
    assert [each for each in scratch_home.rglob("*") if each.is_file()] == [path]


def test_plain_setup_asks_about_each_agent_that_it_finds(engram, scratch_home, projects, monkeypatch):
    (scratch_home / ".gemini").mkdir()
    monkeypatch.setattr("typer.confirm", lambda question, **_: "Claude" not in question)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert run(["setup", "--no-allow"]) == 0
    written = {
        path.relative_to(scratch_home).as_posix() for path in scratch_home.rglob("*") if path.is_file()
    }
    assert written == {".gemini/settings.json", ".gemini/GEMINI.md"}


def test_plain_setup_says_when_it_finds_none(engram):
    assert "claude, codex, gemini, opencode" in engram.refusal("setup")


def test_only_tools_that_read_are_allowed(engram, scratch_home, projects):
    (scratch_home / ".gemini").mkdir()
    engram("setup", "--yes")
    [rule] = read(scratch_home / ".gemini/policies/engram.toml")["rule"]
    assert "search_memory" in rule["toolName"]
    assert "save_note" not in rule["toolName"]
    allowed = read(scratch_home / ".claude/settings.json")["permissions"]["allow"]
    assert allowed == [f"mcp__engram__{tool}" for tool in rule["toolName"]]


def test_gemini_gets_the_brief_as_json(engram, memory):
    memory.pins.add("Answer briefly")
    answer = json.loads(engram("hook", "session-start", "--agent=gemini", stdin="{}").out)[
        "hookSpecificOutput"
    ]
    assert (answer["hookEventName"], "Answer briefly" in answer["additionalContext"]) == (
        "SessionStart",
        True,
    )


KEYS = st.sampled_from(["a", "b", "//", '"', "é,}"])
OBJECTS = st.dictionaries(
    KEYS, st.recursive(KEYS, lambda inner: st.dictionaries(KEYS, inner) | st.lists(inner))
)


@given(OBJECTS, OBJECTS, st.sampled_from([" // note\n", " /* note */ ", "\n// note\n"]))
def test_patching_json_with_comments_gives_the_wanted_object(present, wanted, line_end):
    text = f"{json.dumps(present, indent=1)}\n".replace("\n", line_end)
    written = patched(text, wanted)
    assert json.loads(plain_json(written)) == wanted
    assert written.endswith(line_end)
