import pytest

from engram_store.model.audit_settings import AuditSettings
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

DECISIONS = [
    "Let's use Redis for the job queue.",
    "Switch the job queue from Redis to SQLite because one process is enough.",
    "We decided to use pnpm instead of npm.",
    "Let's use a 15 minute session timeout instead of 30 minutes.",
]


@pytest.fixture
def stale(tmp_path, projects, memory):
    shop = write_notes(tmp_path / "shop", {".git/HEAD": ""})
    for day, said in enumerate(DECISIONS, 1):
        Transcript(projects, shop.as_posix(), f"2026-03-0{day}").prompt(said).reply("Done.").save()
    memory.ingest.run([projects])

    def find(text, folder=shop / "docs"):
        findings = memory.audit.run(write_notes(folder, {"map.md": text}), AuditSettings()).findings
        return [each for each in findings if each.rule == "stale"]

    return find


def test_it_gives_the_line_and_the_words_that_overturned_it(stale):
    [found] = stale("# Map\n\nThe job queue runs on Redis.\n")
    assert (found.line, found.other_evidence) == (3, DECISIONS[1])
    assert "2026-03-02" in found.message


def test_each_way_of_stating_the_old_choice(stale):
    lines = ["- We use npm.", "- The session timeout is 30 minutes.", "## Job queue", "Backed by Redis."]
    assert [each.line for each in stale("# Map\n" + "\n".join(lines))] == [2, 3, 5]


@pytest.mark.parametrize(
    "text",
    [
        "Sessions are cached in Redis.\n\nThe library is published to npm.\n\nA deploy takes 30 minutes.",
        "The job queue used to run on Redis.\n\nThe job queue doesn't need Redis.",
        "Is the job queue on Redis?",
        "The job queue ran on Redis at first. It is in SQLite now.",
        "## Alternatives\n\nRedis holds the job queue.",
        "---\ndate: 2026-05-01\n---\nThe job queue runs on Redis.",
        "Status: superseded\n\nThe job queue runs on Redis.",
    ],
)
def test_what_is_still_true_is_left_alone(stale, text):
    assert stale(text) == []


def test_a_note_outside_the_project_is_not_judged(stale, folder):
    assert stale("The job queue runs on Redis.", folder) == []
