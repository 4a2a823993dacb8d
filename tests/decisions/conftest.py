import pytest

from engram_store.model.records import Scope
from tests.support.transcripts import Transcript


class History:
    """Sessions on disk, and the decisions that an ingest makes of them."""

    def __init__(self, memory, folder):
        self.memory, self.folder = memory, folder

    def session(self, day="2026-03-02", cwd="/work/shop"):
        return Transcript(self.folder, cwd, day)

    def say(self, prompt, day="2026-03-02", cwd="/work/shop"):
        return self.session(day, cwd).prompt(prompt).reply("Done.").save()

    def decisions(self):
        """Oldest first."""
        self.memory.ingest.run([self.folder])
        return self.memory.decisions.find(Scope(), dismissed=True)[::-1]


@pytest.fixture
def history(memory, projects):
    return History(memory, projects)
