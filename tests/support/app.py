"""Drive the app as a person would.

async with running(ingested(folder)) as user:
    await user.press("/", *"wombat", "enter")
    assert "wombat" in user.screen
"""

import asyncio
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

from textual.events import Key
from textual.widgets import Input

from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_tui.app import EngramApp
from engram_tui.widgets.panel import finish_loads
from tests.support.transcripts import Transcript


def ingested(*paths):
    memory = Memory()
    memory.ingest.run([Path(path) for path in paths])
    return memory


class User:
    def __init__(self, pilot):
        self.pilot = pilot
        self.app = pilot.app
        self.shell = pilot.app.shell

    @property
    def view(self):
        return self.shell.view

    @property
    def screen(self):
        """All visible text, a line a row."""
        with self.app._context():
            update = self.app.screen._compositor.render_update(True, self.app._background_screens)
            return "\n".join("".join(strip.text for strip in row) for row in update.strips)

    @property
    def toasts(self):
        return [notification.message for notification in self.app._notifications]

    async def idle(self):
        """Until every message is handled, every worker has ended and the screen is drawn."""
        async with asyncio.timeout(60):
            calm = 0
            while calm < 2:
                while self._is_working():  # cheaper than a pause, which sends every widget a message
                    await asyncio.sleep(0.005)
                await self.pilot.pause(0.001)
                calm = 0 if self._is_busy() else calm + 1

    def _is_working(self):
        return self.app.is_running and any(not worker.is_finished for worker in self.app.workers)

    def _is_busy(self):
        screen = self.app.screen
        nodes = [
            self.app,
            *(node for each in self.app.screen_stack for node in each.walk_children(with_self=True)),
        ]
        return self.app.is_running and (
            self._is_working()
            or any(node.message_queue_size or node._next_callbacks for node in nodes)
            or screen._callbacks
            or screen._layout_required
            or screen._dirty_widgets
        )

    async def until(self, text):
        """For what another process brings about."""
        async with asyncio.timeout(60):
            while text not in self.screen:
                await self.pilot.pause(0.05)
        await self.idle()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.idle()

    async def type(self, text):
        """Into a box, the keys come all at once: Pilot would wait for the screen after each."""
        if isinstance(self.app.focused, Input):
            for character in text:
                self.app.post_message(Key(character, character))
        else:
            await self.pilot.press(*text)
        await self.idle()

    async def search(self, text):
        """In place of what the box holds, if it has the focus already."""
        await self.press("ctrl+u" if isinstance(self.app.focused, Input) else "/")
        await self.type(text)

    async def click(self, text):
        """On the first place where the screen shows this."""
        row, line = next((row, line) for row, line in enumerate(self.screen.splitlines()) if text in line)
        await self.pilot.click(offset=(line.index(text), row))
        await self.idle()

    async def go(self, message):
        self.shell.post_message(message)
        await self.idle()

    def save_png(self, path):
        """Needs rsvg-convert."""
        svg = self.app.export_screenshot().replace("<svg ", '<svg xml:space="preserve" ', 1)
        subprocess.run(["rsvg-convert", "-o", str(path)], input=svg.encode(), check=True)


@asynccontextmanager
async def running(memory, size=(120, 40), watch=False):
    if memory.settings.app.watch != watch:
        change_setting(memory.home, "app.watch", watch)
    app = EngramApp(memory)
    app.NOTIFICATION_TIMEOUT = 600  # so that what a test sees does not depend on its pace
    async with app.run_test(size=size, notifications=True) as pilot:
        user = User(pilot)
        await user.idle()
        yield user
    finish_loads()
    memory.close()  # an open graph holds about 80 MB, and the closed app still refers to it


def small_history(projects):
    """Three sessions in two projects, one of them more than sixteen weeks before the others."""
    cart = Transcript(projects, day="2026-03-04").prompt("Fix the cart race").edit("src/cart.py")
    cart.reply("A wombat lock in `CartStore` cures it.", tokens=900).prompt("Is `CartStore` safe now?").save()
    queue = Transcript(projects, day="2025-09-01").prompt("Design the wombat queue")
    queue.reply("The wombat queue stays in `CartStore`.", model="claude-old-1").save()
    blog = Transcript(projects, cwd="/work/blog", day="2026-03-02").prompt("Write about pangolins")
    blog.reply("A pangolin is no wombat.").save()
    return ingested(projects)
