"""The examples in the docs run as they are printed."""

import re
from pathlib import Path

import pytest

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory

ROOT = Path(__file__).parents[2]


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def note():
    Path("notes").mkdir()
    Path("notes/queue.md").write_text("# Job queue\n\nThe queue lives in SQLite.\n", encoding="utf-8")
    return Path("notes/queue.md").resolve()


def test_the_example_of_the_api(note, capsys):
    exec(examples("docs/python-api.md")[0], {})
    found, recalled = capsys.readouterr().out.splitlines()
    assert found.startswith("Job queue ")
    assert recalled.startswith("True ")
    assert "lives in SQLite" in recalled


def test_the_public_names(note, tmp_path):
    memory = Memory(home=Home.at(tmp_path / "elsewhere"))
    report = memory.ingest.run(paths=[note])
    assert (report.notes.added, report.notes.updated, report.sessions.unchanged) == (1, 0, 0)
    results = memory.search(text="sqlite", limit=1)
    recalled = memory.recall(question="sqlite", scope=memory.scope(kind=None), limit=1)
    assert (results.match, recalled.found) == ("exact", True)
    for hit in results.hits[0], recalled.hits[0]:
        assert (hit.document.kind, hit.document.title, hit.document.path) == ("note", "Job queue", str(note))
        assert hit.passage.ref.startswith(hit.document.id)
        assert "SQLite" in hit.passage.text
    with pytest.raises(EngramError):
        memory.ingest.run([tmp_path / "absent"])
    memory.close()
