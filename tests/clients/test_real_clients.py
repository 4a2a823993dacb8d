"""Set-up, capture and restore in the real agents, against a model on loopback.

Opt in by naming a folder that holds your own copies of them, with `node`, and `bash` for Gemini's hooks:

    ENGRAM_TEST_CLIENTS=/tmp/clients/bin pytest tests/clients
"""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agent_model import AgentModel
from tests.support.commands import eventually
from tests.support.transcripts import Transcript

CLIENTS = os.environ.get("ENGRAM_TEST_CLIENTS", "")
PROMPT = "and now the narwhal"
# For each agent, the words before and after any arguments that make it answer one prompt and exit.
HEADLESS = {
    "claude": ([], ["-p", PROMPT]),
    "codex": (["exec", "--skip-git-repo-check", "--dangerously-bypass-hook-trust"], [PROMPT]),
    "gemini": (["-m", "gemini-2.5-pro"], ["-p", PROMPT]),
    "opencode": (["run"], [PROMPT]),
}
WRAPPER = """#!{python}
import os, sys
words = sys.argv[1:] if sys.argv[1:2] == ["import"] else {before} + sys.argv[1:] + {after}
os.execv({program!r}, [{program!r}, *words])
"""

pytestmark = [
    pytest.mark.skipif(not CLIENTS, reason="ENGRAM_TEST_CLIENTS is not set"),
    pytest.mark.parametrize("agent", HEADLESS),
]


def _settings(url):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{url}/v1"}, "models": {"m": {}}}
    gemini = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return {
        ".codex/config.toml": f'model_provider = "m"\n[model_providers.m]\nname = "m"\nbase_url = "{url}"\n',
        ".gemini/settings.json": json.dumps(gemini),
        ".config/opencode/opencode.json": json.dumps({"model": "mock/m", "provider": {"mock": provider}}),
    }


def _environment(url):
    return {
        **{name: os.environ[name] for name in ("HOME", "ENGRAM_HOME")},
        **dict.fromkeys(("ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL", "HTTPS_PROXY"), url),
        **dict.fromkeys(("ANTHROPIC_API_KEY", "GEMINI_API_KEY"), "made-up"),
        **dict.fromkeys(("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "OPENCODE_DISABLE_MODELS_FETCH"), "1"),
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
        "NO_PROXY": "127.0.0.1,localhost",
        "npm_config_offline": "true",
    }


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "my shop_é").mkdir()
    return tmp_path / "my shop_é"


@pytest.fixture
def ask(agent, scratch_home, tmp_path, shop):
    """Runs a command that starts the agent, and gives the largest request that held the prompt."""
    before, after = HEADLESS[agent]
    wrapper = tmp_path / "bin" / agent
    wrapper.parent.mkdir()
    wrapper.write_text(
        WRAPPER.format(python=sys.executable, before=before, after=after, program=f"{CLIENTS}/{agent}")
    )
    wrapper.chmod(0o755)

    def run(*command):
        environment = _environment(model.url) | {"PATH": f"{wrapper.parent}:{CLIENTS}", "PWD": str(shop)}
        done = subprocess.run(command, cwd=shop, env=environment, input="", capture_output=True, text=True)
        assert done.returncode == 0, done
        return max((request for request in model.requests if PROMPT in request), key=len)

    with AgentModel() as model:
        for name, text in _settings(model.url).items():
            Path(scratch_home, name).parent.mkdir(parents=True)
            Path(scratch_home, name).write_text(text, "utf-8")
        yield run


def test_the_brief_reaches_the_model_and_the_session_is_captured(agent, ask, engram, memory):
    memory.pins.add(f"Prices are {'whole and ' * 900}integer cents")
    engram("setup", agent, "--yes", "--no-instruction")
    request = ask(agent)
    assert request.count("whole and ") == 900
    assert ("mcp__engram" if agent == "codex" else "next_concepts") in request  # Codex names only the server
    eventually(lambda: memory.library.documents("session"))
    [session] = memory.library.documents("session")
    assert (session.agent, session.prompts, session.asked) == (agent, 1, f"{PROMPT}.")
    assert not memory.search("cents").hits


def test_a_restored_history_reaches_the_model_and_is_counted_once(agent, ask, projects, shop, memory):
    session = Transcript(projects, str(shop))
    for number in range(3):
        session.prompt(f"step {number} for the quokka").edit("a.py").reply(f"Finished part {number}.")
    session.save()
    memory.ingest.run()
    session.path.unlink()
    request = ask(sys.executable, "-m", "engram_tui", "resume", session.id, "--with", agent, "--yes")
    assert all(f"step {n} for" in request and f"Finished part {n}." in request for n in range(3))
    assert "restored the conversation" in request
    assert not memory.ingest.run().skipped
    sessions = {
        (each.agent, each.prompts, each.messages, each.forked_from)
        for each in memory.library.documents("session")
    }
    assert sessions == {("claude", 3, 6, ""), (agent, 1, 2, session.id)}
