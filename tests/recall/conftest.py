import pytest

from tests.support.transcripts import Transcript


@pytest.fixture
def session(projects):
    def write(prompt, reply="Done.", **where):
        transcript = Transcript(projects, **where).prompt(prompt).reply(reply)
        transcript.save()
        return transcript

    return write


@pytest.fixture
def load(memory, projects, vault, session):
    """Ingest what the test wrote, among sessions on other things."""
    for topic in ("avatars", "sitemap", "newsletter", "footer", "favicon", "breadcrumbs"):
        session(f"restyle the {topic}", f"The {topic} is done.")
    return lambda: memory.ingest.run([projects, vault])


@pytest.fixture
def ask(memory):
    return lambda question, limit=10, **scope: memory.recall(question, memory.scope(**scope), limit)


@pytest.fixture
def ids(ask):
    """The documents recalled, best first."""
    return lambda question, **scope: list(
        dict.fromkeys(hit.document.id for hit in ask(question, **scope).hits)
    )
