import os
import pty
import sys
import threading

import pytest

from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_tui.app import EngramApp
from engram_tui.ui import background

ATTRIBUTES = b"\x1b[?62;4c"


@pytest.fixture
def terminal(monkeypatch):
    """A pseudo-terminal's two ends. The app's end stands in for stdin and stdout."""
    ours, its = pty.openpty()
    monkeypatch.setattr(background, "PATIENCE_SECONDS", 60)
    with os.fdopen(its, "rb", buffering=0) as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        yield ours, stream
    os.close(ours)


@pytest.mark.parametrize(
    ("answer", "variable", "is_light"),
    [
        (b"\x1b]11;rgb:ffff/ffff/dddd\x1b\\", "15;0", True),
        (b"\x1b]11;rgb:1e/1e/2e\x07", "0;15", False),
        (b"", "0;default;15", True),
        (b"", "", False),
    ],
)
def test_the_terminals_answer_comes_before_the_variable(terminal, monkeypatch, answer, variable, is_light):
    ours, stream = terminal
    monkeypatch.setenv("COLORFGBG", variable)
    threading.Thread(target=lambda: (os.read(ours, 99), os.write(ours, answer + ATTRIBUTES))).start()
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", stream)
        assert background.has_light_background() is is_light


def test_only_an_unset_theme_follows_the_terminal():
    with Memory() as memory:
        assert EngramApp(memory, light_terminal=True).theme == "engram-light"
        change_setting(memory.home, "app.theme", "engram")
        assert EngramApp(memory, light_terminal=True).theme == "engram"
