import gc
import os
import time

import pytest
from hypothesis import settings

from engram_store.memory import Memory
from tests.support.built_graphs import publish_once_read, reusing_engine
from tests.support.commands import Commands
from tests.support.programs import without_agents
from tests.support.transcripts import ID_SOURCE

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

INHERITED = (
    *("AIDER_", "AMP_", "CLAUDE_", "CLINE_", "CODEX_", "COPILOT_", "CURSOR_", "FACTORY_", "GEMINI_"),
    *("KILO_", "OPENCODE_", "PI_", "QWEN_", "OPENAI_", "ENGRAM_", "XDG_", "APPDATA"),
    *("NO_COLOR", "EDITOR", "VISUAL"),
)
SELDOM_READ_THE_GRAPH = {
    *("agents", "audit", "chat", "cli", "clients", "code_history"),
    *("decisions", "derive", "llm", "search", "wiki", "work"),
}


def pytest_collection_finish():
    """At Python's defaults, the garbage collector walks the modules and collected tests again and again."""
    gc.freeze()
    gc.set_threshold(50_000, 5, 5)


def move_home(folder, monkeypatch):
    home = folder / "home"
    home.mkdir()
    for name in [name for name in os.environ if name.startswith(INHERITED)]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.setenv("ENGRAM_HOME", str(folder / "engram"))
    monkeypatch.setenv("TZ", "UTC")
    if hasattr(time, "tzset"):
        time.tzset()
    monkeypatch.chdir(home)
    return home


@pytest.fixture(scope="session", autouse=True)
def scratch_machine(tmp_path_factory):
    """Shared fixtures are made before any `scratch_home`. No test sees the agents that are installed."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        move_home(tmp_path_factory.mktemp("shared"), monkeypatch)
        monkeypatch.setenv("PATH", without_agents(tmp_path_factory.mktemp("programs")))
        yield


@pytest.fixture(autouse=True)
def scratch_home(tmp_path, monkeypatch):
    """No test sees the real home folder, its agents, or a key in the environment."""
    return move_home(tmp_path, monkeypatch)


@pytest.fixture(scope="session")
def graph_shelf(tmp_path_factory):
    return tmp_path_factory.mktemp("graphs")


@pytest.fixture(autouse=True)
def cheap_graphs(request, graph_shelf, monkeypatch):
    """See `built_graphs`. A module that looks for leaked text needs the graph's files to be there."""
    ID_SOURCE.seed(0)
    subject = request.path.parent.name
    if subject != "graph":
        monkeypatch.setattr("engram_store.graph.publish.Engine", reusing_engine(graph_shelf))
    needs_files = request.node.get_closest_marker("published") or hasattr(request.module, "files_holding")
    if subject in SELDOM_READ_THE_GRAPH and not needs_files:
        monkeypatch.setattr("engram_store.graph.Graph.publish", publish_once_read)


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
