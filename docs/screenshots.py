"""Make the manual's screenshots from the demo: `python docs/screenshots.py`."""

import asyncio
import re
from pathlib import Path

from textual.events import Paste
from textual.pilot import Pilot

from engram_store.memory import Memory
from engram_tui.app import EngramApp
from engram_tui.demo import sample_home
from engram_tui.widgets.panel import finish_loads

IMAGES = Path(__file__).resolve().with_name("images")
SIZE = (140, 38)
WIDE = {"ask": (170, 40)}  # room for the whole overview beside the chat

# Each is taken after these keys, in an app that has just opened.
SHOTS: dict[str, list[str | Paste]] = {
    "overview": [],
    "ask": [
        "c",
        Paste("why do we store money as cents?"),
        "enter",
        Paste("which pull requests did I open in the last 7 days?"),
        "enter",
    ],
    "palette": ["ctrl+p", Paste("webhook")],
    "search": ["/", Paste("webhook")],
    "reader": [
        "/",
        Paste("tripled"),
        "enter",
        "z",
        "g",
        "c",
        Paste("where are rate limits counted?"),
        "enter",
    ],
    "decisions": ["5", *"jjjj"],
}

_REMOTE = re.compile(r"@font-face \{.*?\}|<!--.*?-->", re.DOTALL)


async def screenshot(memory: Memory, keys: list[str | Paste], size: tuple[int, int]) -> str:
    app = EngramApp(memory)
    async with app.run_test(size=size) as pilot:
        await _settle(pilot)
        for key in keys:
            if isinstance(key, Paste):
                app.post_message(key)
            else:
                await pilot.press(key)
            await _settle(pilot)
        return _self_contained(app.export_screenshot(simplify=True))


async def _settle(pilot: Pilot[None]) -> None:
    calm = 0
    while calm < 3:
        await pilot.pause(0.03)
        calm = calm + 1 if all(worker.is_finished for worker in pilot.app.workers) else 0


def _self_contained(svg: str) -> str:
    """With the viewer's own fonts, so that looking at it fetches nothing."""
    svg = _REMOTE.sub("", svg).replace("Fira Code, ", "Fira Code, Menlo, Consolas, DejaVu Sans Mono, ")
    svg = svg.replace("font-variant-east-asian", "font-variant-ligatures: none; font-variant-east-asian")
    svg = svg.replace("font-size: 20px", "font-size: 19.82px")  # fits Fira Code to the cells in any viewer
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


def main() -> None:
    IMAGES.mkdir(exist_ok=True)
    for name, keys in SHOTS.items():
        with sample_home(), Memory() as memory:
            svg = asyncio.run(screenshot(memory, keys, WIDE.get(name, SIZE)))
            finish_loads()
        (IMAGES / f"{name}.svg").write_text(svg, encoding="utf-8")


if __name__ == "__main__":
    main()
