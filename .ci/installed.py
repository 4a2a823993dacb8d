"""Try an installed engram from outside the checkout: `VENV/bin/python .ci/installed.py`."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from mcp import Client, StdioServerParameters

from engram_store.memory import Memory
from engram_tui.app import EngramApp
from engram_tui.demo import sample_home
from engram_tui.widgets.panel import finish_loads

ENGRAM = str(Path(sys.executable).with_name("engram"))


def engram(*arguments):
    return json.loads(
        subprocess.run([ENGRAM, *arguments, "--json"], check=True, stdout=subprocess.PIPE).stdout
    )


def check_ingest():
    Path("queue.md").write_text("# Job queue\n\nThe queue lives in SQLite.\n", encoding="utf-8")
    assert engram("ingest", "queue.md")["notes"]["added"] == 1


def check_ask():
    assert "SQLite" in engram("ask", "where does the queue live?")["answer"]


async def check_mcp():
    async with Client(StdioServerParameters(command=ENGRAM, args=["mcp"], env=dict(os.environ))) as client:
        answer = await client.call_tool("search_memory", {"query": "queue"})
    assert "SQLite" in answer.content[0].text


async def check_demo():
    with sample_home(), Memory() as memory:
        app = EngramApp(memory)
        async with app.run_test(size=(140, 40)) as pilot, asyncio.timeout(120):
            while "switchback" not in app.export_screenshot():
                await pilot.pause(0.1)
        finish_loads()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home, chdir(home):
        os.environ.update(HOME=home, USERPROFILE=home, ENGRAM_HOME=str(Path(home, "engram")))
        check_ingest()
        check_ask()
        asyncio.run(check_mcp())
        asyncio.run(check_demo())
    print("The installed engram ingests, answers, serves MCP and opens the demo.")
