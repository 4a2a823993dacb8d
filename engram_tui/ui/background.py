"""Find out whether the terminal has a light background, before the app takes it over."""

import os
import re
import select
import sys
import time

# OSC 11 asks for the background colour. Nearly every terminal answers the second question, for its
# device attributes, so one that ignores the first is not waited for.
_QUESTIONS = b"\x1b]11;?\x1b\\\x1b[c"
_COLOUR = re.compile(rb"\x1b\]11;rgba?:([0-9a-f]{1,4})/([0-9a-f]{1,4})/([0-9a-f]{1,4})", re.IGNORECASE)
_ATTRIBUTES = re.compile(rb"\x1b\[\?[0-9;]*c")
PATIENCE_SECONDS = 1.0  # enough for a slow link: an answer that came later would be read as keys
_LUMA_WEIGHTS = (0.299, 0.587, 0.114)
_LIGHT_ANSI_COLOURS = ("7", "15")


def has_light_background() -> bool:
    """By the terminal's own answer, else by `COLORFGBG`."""
    if colour := _COLOUR.search(_ask_terminal()):
        channels = [int(digits, 16) / (16 ** len(digits) - 1) for digits in colour.groups()]
        return sum(weight * float(each) for weight, each in zip(_LUMA_WEIGHTS, channels, strict=True)) > 0.5
    return os.environ.get("COLORFGBG", "").rpartition(";")[2] in _LIGHT_ANSI_COLOURS


def _ask_terminal() -> bytes:
    """Nothing is asked if keys were typed ahead, since reading the answer would swallow them."""
    if sys.platform == "win32":
        return b""
    import termios
    import tty

    keyboard, answer = sys.stdin.fileno(), b""
    mode = termios.tcgetattr(keyboard)
    deadline = time.monotonic() + PATIENCE_SECONDS
    try:
        tty.setcbreak(keyboard, termios.TCSANOW)
        if _has_input(keyboard, 0):
            return b""
        os.write(sys.stdout.fileno(), _QUESTIONS)
        while not _ATTRIBUTES.search(answer) and time.monotonic() < deadline:
            if _has_input(keyboard, deadline - time.monotonic()):
                answer += os.read(keyboard, 1)
    finally:
        termios.tcsetattr(keyboard, termios.TCSANOW, mode)
    return answer


def _has_input(descriptor: int, seconds: float) -> bool:
    return bool(select.select([descriptor], [], [], max(seconds, 0))[0])
