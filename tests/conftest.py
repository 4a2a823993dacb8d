import os
import time

import pytest
from hypothesis import settings

from engram_store.memory import Memory
from tests.support.commands import Commands

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

INHERITED = (
    *("AIDER_", "AMP_", "CLAUDE_", "CLINE_", "CODEX_", "COPILOT_", "CURSOR_", "FACTORY_", "GEMINI_"),
    *("KILO_", "OPENCODE_", "PI_", "QWEN_", "OPENAI_", "ENGRAM_", "XDG_", "APPDATA"),
    *("NO_COLOR", "EDITOR", "VISUAL"),
)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees the real home folder, its agents, or a key in the environment."""
    home = tmp_path / "home"
    home.mkdir()
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("ENGRAM_HOME", str(tmp_path / "engram"))
    monkeypatch.setenv("TZ", "UTC")
    if hasattr(time, "tzset"):
        time.tzset()
    monkeypatch.chdir(home)
    return home


@pytest.fixture
def projects(scratch_home):
    """Claude Code's usual folder."""
    folder = scratch_home / ".claude" / "projects"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def vault(tmp_path):
    """A folder for notes."""
    folder = tmp_path / "vault"
    folder.mkdir(exist_ok=True)
    return folder


@pytest.fixture
def memory():
    with Memory() as opened:
        yield opened


@pytest.fixture
def engram(capsys, monkeypatch):
    return Commands(capsys, monkeypatch)
