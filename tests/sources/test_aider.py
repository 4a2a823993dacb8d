"""Aider's Markdown history."""

import pytest

from engram_store.model.records import Usage
from tests.support.reading import read
from tests.support.stored import ingested, only_session, prompts, sessions
from tests.support.transcripts import Transcript

HISTORY = """
# aider chat started at 2026-05-01 09:30:00

> Model: m1 with diff edit format\x20\x20

#### round the total\x20\x20
#### to cents\x20\x20

<thinking-content-7bbeb8e1>Hmm.</thinking-content-7bbeb8e1>
I will round it.

cart.py
```python
<<<<<<< SEARCH
return total
=======
#### not a prompt\x20\x20
return round(total, 2)
>>>>>>> REPLACE
```

> Tokens: 2.5k sent, 1k cache hit, 40 received.\x20\x20
> Applied edit to cart.py\x20\x20
> Commit 1a2b3c4 fix: Round the total\x20\x20

#### /run pytest\x20\x20
"""


@pytest.fixture
def history(tmp_path):
    path = tmp_path / "shop/.aider.chat.history.md"
    path.parent.mkdir()
    path.write_text(HISTORY)
    return path


def test_prompts_edits_commits_and_tokens(history):
    reading = read(history)
    edit, commit, run = reading.actions
    assert reading.texts("prompt") == ["round the total\nto cents"]
    assert reading.texts("reply")[0].startswith("I will round it.")
    assert (edit.target, edit.added, edit.removed) == (str(history.with_name("cart.py")), 2, 1)
    assert (commit.commit, commit.subject, run.target) == ("1a2b3c4", "fix: Round the total", "pytest")
    assert [event.usage for event in reading.of("usage")] == [Usage("m1", 1500, 40, 1000)]


def test_an_edit_that_was_not_applied_does_not_count(history):
    history.write_text(HISTORY.replace("Applied edit to", "Did not apply edit to"))
    assert "edit" not in [action.kind for action in read(history).actions]


@pytest.mark.parametrize(
    "saved",
    [
        HISTORY.replace("\n", "\r\n").encode(),
        HISTORY.encode("utf-8-sig"),
        HISTORY.encode("utf-16"),
        HISTORY.replace("  \n", "\n").encode(),
        HISTORY.replace("#### ", "####\N{NO-BREAK SPACE}").encode(),
    ],
    ids=["crlf", "bom", "utf-16", "trimmed", "no-break space"],
)
def test_a_file_that_an_editor_saved_reads_the_same(history, saved):
    clean = read(history)
    history.write_bytes(saved)
    reading = read(history)
    assert (reading.session, reading.texts("prompt")) == (clean.session, clean.texts("prompt"))
    assert [action.target for action in reading.actions] == [action.target for action in clean.actions]


def test_undo_takes_back_the_turn(history, memory):
    history.write_text(f"{HISTORY}\n#### /undo  \n\n> Removed: 1a2b3c4 fix: Round the total  \n")
    ingested(memory, history)
    assert prompts(memory, only_session(memory)) == ["round the total\nto cents (undone)"]


def test_it_is_found_in_a_known_project_and_is_no_note(history, projects, memory):
    history.write_text(f"{HISTORY}\n# aider chat started at 2026-05-02 10:00:00\n\n#### add tax  \n\nDone.\n")
    Transcript(projects, str(history.parent)).prompt("hello").save()
    ingested(memory)
    ingested(memory)
    assert sorted(each.agent for each in sessions(memory).values()) == ["aider", "aider", "claude"]
    assert len(memory.library.by_number()) == 3
