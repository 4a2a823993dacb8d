"""How quick the app is on the memory in ENGRAM_HOME. Needs Unix, and `app.watch = false` there.

ENGRAM_HOME=... python -m benchmarks.app [start] [typing] [reading] [first-ingest]
"""

import asyncio
import os
import pty
import random
import re
import select
import signal
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path

from textual import events

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Document
from engram_tui.app import tune_collector
from engram_tui.ui.navigation import OpenDocument
from tests.support.app import User, running
from tests.support.transcripts import Transcript

COLUMNS, ROWS = 160, 48
STARTS, QUERIES, MESSAGES, SCROLLS = 5, 25, 5000, 100
PATIENCE_SECONDS = 60
STYLE_CODES = re.compile(r"\x1b\[[0-9;]*m")


def report(name: str, seconds: Sequence[float]) -> None:
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    print(f"{name:30} median {statistics.median(seconds) * 1000:6.0f} ms   p95 {slow * 1000:6.0f} ms")


def title_words(session: Document) -> list[str]:
    return re.findall(r"\b[a-z]{4,}\b", session.title.lower())


class Terminal:
    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._output = descriptor, ""
        self._began = time.perf_counter()

    def send(self, keys: str) -> None:
        os.write(self._descriptor, keys.encode())

    def seconds_until(self, *patterns: str) -> float:
        """From the start of the command until each of these has been drawn."""
        while not all(re.search(pattern, self._output) for pattern in patterns):
            left = self._began + PATIENCE_SECONDS - time.perf_counter()
            if left < 0 or not select.select([self._descriptor], [], [], left)[0]:
                raise SystemExit(f"The screen never showed {patterns}.")
            drawn = os.read(self._descriptor, 1 << 20).decode(errors="ignore")
            if "\x1b[c" in drawn:  # the app waits for the terminal's attributes
                self.send("\x1b[?62c")
            self._output += STYLE_CODES.sub("", drawn)
        return time.perf_counter() - self._began


@contextmanager
def launched(**environment: str) -> Iterator[Terminal]:
    """The real command in a pseudo-terminal, outside any project."""
    ours, its = pty.openpty()
    termios.tcsetwinsize(its, (ROWS, COLUMNS))
    terminal, command = Terminal(ours), [sys.executable, "-m", "engram_tui"]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), its)
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | environment  # an installed copy is compiled
    app = subprocess.Popen(command, cwd="/", env=environment, process_group=0, **streams)
    try:
        yield terminal
    finally:
        os.killpg(app.pid, signal.SIGKILL)
        app.wait()
        os.close(ours)
        os.close(its)


def start(memory: Memory) -> None:
    """The overview is filled once each of its slow panes shows its first item. One start warms up."""
    overview, frames, overviews = memory.browse().overview, [], []
    texts = [Path(spot.path).name[-12:] for spot in overview.hotspots(1)]
    texts += [*(entity.name[:20] for entity in overview.entities(1)), "Mon", "24 hours"]
    for _ in range(1 + STARTS):
        with launched() as terminal:
            frames.append(terminal.seconds_until("Overview"))
            overviews.append(terminal.seconds_until(*map(re.escape, texts)))
    report("first frame", frames[1:])
    report("filled overview", overviews[1:])


def first_ingest(memory: Memory) -> None:
    """The same Claude Code transcripts into an empty memory, with a search for a word of the newest."""
    paths = {Path(each.path): each for each in memory.library.documents("session") if each.agent == "claude"}
    folders = memory.ingest.folders()
    kept = [
        path for path in paths if path.is_file() and title_words(paths[path]) and {*path.parents} & {*folders}
    ]
    if not kept:
        print("first ingest: not measured, since it needs this memory's Claude Code transcripts")
        return
    newest, seconds = max(kept, key=lambda path: path.stat().st_mtime), []
    transcripts = next(folder for folder in newest.parents if folder in folders)
    for _ in range(STARTS):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            Path(folder, "projects").symlink_to(transcripts)
            homes = dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"), folder)
            with launched(ENGRAM_HOME=f"{folder}/engram", **homes) as terminal:
                consented = terminal.seconds_until("Read them")
                terminal.send("\r")
                terminal.seconds_until("Sessions so far")
                terminal.send("/" + max(title_words(paths[newest]), key=len))
                seconds.append(terminal.seconds_until(r"\d results? ·") - consented)
    report("consent to the first result", seconds)


@asynccontextmanager
async def in_process(memory: Memory) -> AsyncIterator[User]:
    """With the work of a real terminal's driver, which a headless app leaves out."""
    async with running(memory, (COLUMNS, ROWS)) as user:
        app = user.app
        tune_collector()
        app._display = lambda screen, update: update and update.render_segments(app.console)
        await asyncio.sleep(2)  # for what the app loads once the overview is up
        yield user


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


async def typing(memory: Memory) -> None:
    """Pairs of words from the titles of sessions, letter by letter."""
    pairs = [" ".join(title_words(each)[:2]) for each in memory.library.documents("session")]
    seconds = []
    async with in_process(memory) as user:
        await user.press("/")
        for query in random.Random(1).choices([*filter(None, pairs)] or ["the code"], k=QUERIES):
            await user.press("ctrl+u")
            seconds += [await keystroke(user, letter) for letter in query]
    report("keystroke to results", seconds)


def long_session(folder: Path) -> Memory:
    session = Transcript(folder / "projects")
    for turn in range(MESSAGES // 2):
        session.prompt(f"Step {turn}: why does `checkout` retry?").edit(f"src/part{turn % 40}.py")
        session.reply(f"It **retries** on a timeout.\n\n- once\n- twice\n\n```python\nlimit = {turn}\n```")
    session.save()
    memory = Memory(Home.at(folder / "home"))
    memory.ingest.run([folder / "projects"])
    return memory


async def reading() -> None:
    """A made-up session, in a memory of its own."""
    with tempfile.TemporaryDirectory() as folder, long_session(Path(folder)) as memory:
        async with in_process(memory) as user:
            (session,), overview = memory.library.documents("session"), user.view

            def is_open() -> bool:
                return user.view is not overview and any(each.window for each in user.view.query("Pager"))

            async def opening() -> float:
                await user.press("escape")
                return await painted(user, lambda: user.shell.post_message(OpenDocument(session)), is_open)

            async def scroll() -> float:
                pager, key = user.app.focused, events.Key("pagedown", None)
                before = pager.scroll_y
                return await painted(
                    user, lambda: user.app.post_message(key), lambda: pager.scroll_y != before
                )

            opens, scrolls = (
                [await opening() for _ in range(STARTS)],
                [await scroll() for _ in range(SCROLLS)],
            )
    report(f"open {MESSAGES:,} messages", opens)
    report("scroll a page", scrolls)


PARTS: dict[str, Callable[[Memory], None]] = {
    "start": start,
    "typing": lambda memory: asyncio.run(typing(memory)),
    "reading": lambda memory: asyncio.run(reading()),
    "first-ingest": first_ingest,
}


def main() -> None:
    names = sys.argv[1:] or [*PARTS]
    if not set(names) <= PARTS.keys():
        raise SystemExit(__doc__)
    with Memory() as memory:
        if not (sessions := memory.library.documents("session")):
            raise SystemExit("There are no sessions in ENGRAM_HOME to measure on.")
        if memory.settings.app.watch:
            raise SystemExit("A watcher would change what is measured: `engram config set app.watch false`.")
        print(f"{len(sessions):,} sessions, {COLUMNS}x{ROWS}")
        for name in names:
            PARTS[name](memory)


if __name__ == "__main__":
    main()
