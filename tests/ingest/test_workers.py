import re
import subprocess
import sys
from pathlib import Path

import pytest

from engram_store.errors import EngramError
from engram_store.ingest.pool import run_tasks
from engram_store.ingest.tasks import Task

ARCHITECTURE = Path(__file__).parents[2] / "docs" / "architecture.md"


def test_the_documented_example_runs_once_on_enough_notes_to_start_workers(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", ARCHITECTURE.read_text(), re.DOTALL)
    example = next(block for block in blocks if "with Memory(" in block)
    (tmp_path / "example.py").write_text(f"open('runs', 'a').write('once')\n{example}")
    (tmp_path / "notes").mkdir()
    for number in range(420):
        (tmp_path / "notes" / f"{number}.md").write_text(f"# Note {number}\n\nThe queue lives in SQLite.\n")
    done = subprocess.run([sys.executable, "example.py"], cwd=tmp_path, capture_output=True, timeout=300)
    assert (done.returncode, done.stderr, (tmp_path / "runs").read_text()) == (0, b"", "once")
    assert done.stdout.count(b"Note ") >= 5


def test_a_workers_error_reaches_the_caller(memory):
    memory._archive.database.script("PRAGMA user_version = 99")
    with pytest.raises(EngramError, match="newer version"):
        list(run_tasks(memory._archive, memory.settings, [Task(documents=[1], files=[])] * 4))
