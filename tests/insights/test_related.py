"""Which notes go with a session, and the other way round."""

import pytest

from engram_store.model.refs import Ref
from tests.support.transcripts import Transcript

FEATURES = [f"Feature{letter}xStore" for letter in "ABCDEFGHIJKL"]


@pytest.fixture
def related(projects, tmp_path, memory):
    docs = tmp_path / "copy/shop/docs"
    docs.mkdir(parents=True)
    filler = "\n\n".join(f"## Part {number}\n\n{'Some plain words. ' * 40}" for number in range(3))
    (docs / "queue.md").write_text(
        f"# Queue\n\n{filler}\n\n## Retries\n\n`JobQueue` uses `RetryClock`. `JobQueue` waits."
    )
    (docs / "plan.md").write_text("# Plan\n\nShip by spring.")
    (docs / "style.md").write_text("# Style\n\nShort lines.")
    (docs / "log.md").write_text(
        "# Changelog\n\n" + "\n".join(f"- `{name}`" for name in [*FEATURES, "JobQueue"])
    )
    work = Transcript(projects, session_id="work").prompt("Make `JobQueue` use `RetryClock`")
    work.read("docs/style.md").edit("docs/plan.md").reply("`JobQueue` now asks `RetryClock`.").save()
    Transcript(projects, "/work/blog", session_id="other").prompt("Edit the plan").edit("docs/plan.md").save()
    memory.ingest.run([projects, docs])
    titled = {each.title: each for each in memory.library.documents("note")}
    return lambda name: memory.browse().relations.of(titled.get(name) or memory.library.find(name))


def test_notes_that_were_edited_or_read_lead_and_a_hub_is_left_out(related):
    assert [(each.document.title, each.reason) for each in related("work")] == [
        ("Plan", "edited"),
        ("Style", "read"),
        ("Queue", "JobQueue, RetryClock"),
    ]


def test_a_file_of_the_same_name_in_another_project_is_not_the_note(related):
    assert related("other") == []


def test_a_relation_opens_at_the_shared_passage_or_the_edit(related, memory):
    assert "RetryClock" in memory.library.cite(Ref.parse(related("work")[-1].ref)).text
    (session,) = related("Plan")
    assert memory.library.cite(Ref.parse(session.ref)).event.action.target.endswith("plan.md")
