import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from engram_store.errors import EngramError
from engram_store.ingest import pool
from engram_store.ingest.discover import Discovery
from engram_store.ingest.pool import run_tasks
from engram_store.ingest.tasks import Task, reading_tasks
from tests.support.transcripts import Transcript

PYTHON_API = Path(__file__).parents[2] / "docs" / "python-api.md"


def test_the_documented_example_runs_once_on_enough_notes_to_start_workers(tmp_path):
    blocks = re.findall(r"```python\n(.*?)```", PYTHON_API.read_text(), re.DOTALL)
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


def test_workers_save_checkpoints_only_for_sessions_that_are_likely_to_go_on(memory, projects):
    old, recent = Transcript(projects, day="2020-03-02"), Transcript(projects, day=time.strftime("%Y-%m-%d"))
    for session in (old, recent):
        for turn in range(40):
            session.prompt(f"Tune the queue, step {turn}").reply("Tuned.")
        session.save()
    found, archive = Discovery(), memory._archive
    found.add([projects])
    list(
        pool._run_in_processes(archive.home, memory.settings, reading_tasks([*found.transcripts.values()]), 1)
    )
    sql = "SELECT DISTINCT id FROM checkpoints JOIN documents ON number = document"
    assert archive.database.column(sql) == [recent.id]

    old.prompt("One more narwhal").save()
    memory.ingest.run([projects])
    assert set(archive.database.column(sql)) == {old.id, recent.id}
    assert {each.id: each.prompts for each in archive.documents.catalog()} == {old.id: 41, recent.id: 40}


def test_the_newest_sessions_are_read_first(projects):
    paths = [Transcript(projects).prompt("Tune the queue").save().path for _ in range(3)]
    for age, path in enumerate(paths):
        os.utime(path, (0, 1_000_000 - age))
    found = Discovery()
    found.add(reversed(paths))
    assert [
        file.path for task in reading_tasks([*found.transcripts.values()]) for file in task.files
    ] == paths


def test_events_that_are_kept_from_writing_equal_the_stored_ones(memory, projects):
    session = Transcript(projects).prompt("Tune the queue").edit("queue.py").command("make", "ok").save()
    archive = memory._archive
    with archive.events.keeping_written():
        memory.ingest.run([projects])
        session.reply("Tuned.").title("Queue tuning").save()
        memory.ingest.run([projects])
        number = archive.documents.entry(session.id).number
        kept = list(archive.events.of(number))
    assert kept == list(archive.events.of(number))
    assert {"prompt", "action", "reply", "title"} <= {event.kind for _, event in kept}
