"""How quick the app is on the memory in ENGRAM_HOME. Needs Unix, and `app.watch = false` there.

ENGRAM_HOME=... python -m benchmarks.app
"""

import asyncio
import os
import pty
import random
import re
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from pathlib import Path

from textual import events

from engram_store.home import Home
from engram_store.memory import Memory
from engram_tui.navigation import OpenDocument
from tests.support.app import User, running
from tests.support.transcripts import Transcript

COLUMNS, ROWS = 160, 48
STARTS, QUERIES, MESSAGES, SCROLLS = 5, 25, 5000, 100
STYLE_CODES = re.compile(r"\x1b\[[0-9;]*m")


def report(name: str, seconds: list[float]) -> None:
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    print(f"{name:30} median {statistics.median(seconds) * 1000:6.0f} ms   p95 {slow * 1000:6.0f} ms")


def last_to_appear(memory: Memory) -> list[str]:
    """Text that is on the screen only once each of the overview's slow panes has loaded."""
    overview = memory.overview()
    files = [Path(spot.path).name[-12:] for spot in overview.hotspots(1)]
    return [*files, *(entity.name[:20] for entity in overview.entities(1)), "Mon", " edit"]


def start_once(filled: list[str]) -> tuple[float, float]:
    """The real command in a pseudo-terminal: the seconds to its first frame, and to a filled overview."""
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, (ROWS, COLUMNS))
    command, output = [sys.executable, "-m", "engram_tui"], ""
    began = time.perf_counter()
    app = subprocess.Popen(command, stdin=its, stdout=its, stderr=its, cwd=tempfile.gettempdir())

    def seconds_until(texts: list[str]) -> float:
        nonlocal output
        while not all(text in output for text in texts):
            if not select.select([ours], [], [], 30)[0]:
                raise SystemExit(f"The screen never showed {texts}.")
            output += STYLE_CODES.sub("", os.read(ours, 1 << 20).decode(errors="ignore"))
        return time.perf_counter() - began

    try:
        return seconds_until(["Overview"]), seconds_until(filled)
    finally:
        app.kill()
        app.wait()
        os.close(ours)
        os.close(its)


async def painted(user: User, act: Callable[[], object], done: Callable[[], object]) -> float:
    """The seconds from an act until its effect has been drawn."""
    began, drawn = time.perf_counter(), asyncio.Event()
    act()
    while not done():
        await asyncio.sleep(0.001)
    user.shell.call_after_refresh(drawn.set)
    await drawn.wait()
    seconds = time.perf_counter() - began
    await user.idle()
    return seconds


async def keystroke(user: User, letter: str) -> float:
    view, key = user.view, events.Key("space" if letter == " " else letter, letter)
    typed = view.box.value + letter
    return await painted(user, lambda: user.app.post_message(key), lambda: view.shown_text == typed)


async def typing(memory: Memory) -> list[float]:
    """Pairs of words from the titles of sessions, letter by letter."""
    titles = [re.findall("[a-z]{4,}", each.title.lower()) for each in memory.library.documents("session")]
    queries = random.Random(1).choices([" ".join(words[:2]) for words in titles if words], k=QUERIES)
    seconds = []
    async with running(memory, (COLUMNS, ROWS)) as user:
        await user.press("/")
        for query in queries:
            await user.press("ctrl+u")
            seconds += [await keystroke(user, letter) for letter in query]
    return seconds


def long_session(folder: Path) -> Memory:
    session = Transcript(folder / "projects")
    for turn in range(MESSAGES // 2):
        session.prompt(f"Step {turn}: why does `checkout` retry?").edit(f"src/part{turn % 40}.py")
        session.reply(f"It **retries** on a timeout.\n\n- once\n- twice\n\n```python\nlimit = {turn}\n```")
    session.save()
    memory = Memory(Home.at(folder / "home"))
    memory.ingest.run([folder / "projects"])
    return memory


async def reading(memory: Memory) -> tuple[list[float], list[float]]:
    (session,), opens = memory.library.documents("session"), []
    async with running(memory, (COLUMNS, ROWS)) as user:
        overview = user.view

        def is_open() -> bool:
            return user.view is not overview and not user.view.stale and not user.shell.stage.is_loading

        for _ in range(STARTS):
            await user.press("escape")
            opens.append(await painted(user, lambda: user.shell.post_message(OpenDocument(session)), is_open))
        pager = user.app.focused
        await user.press("home")

        async def scroll() -> float:
            before, key = pager.scroll_y, events.Key("pagedown", None)
            return await painted(user, lambda: user.app.post_message(key), lambda: pager.scroll_y != before)

        return opens, [await scroll() for _ in range(SCROLLS)]


def main() -> None:
    with Memory() as memory, tempfile.TemporaryDirectory() as folder:
        if memory.settings.app.watch:
            raise SystemExit("A watcher would change what is measured: `engram config set app.watch false`.")
        print(f"{len(memory.library.documents('session')):,} sessions, {COLUMNS}x{ROWS}")
        filled = last_to_appear(memory)
        frames, overviews = zip(*(start_once(filled) for _ in range(STARTS)), strict=True)
        report("first frame", list(frames))
        report("filled overview", list(overviews))
        report("keystroke to results", asyncio.run(typing(memory)))
        opens, scrolls = asyncio.run(reading(long_session(Path(folder))))
        report(f"open {MESSAGES:,} messages", opens)
        report("scroll a page", scrolls)


if __name__ == "__main__":
    main()
