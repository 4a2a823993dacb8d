import pytest

from tests.support.commands import files_holding
from tests.support.transcripts import Transcript


@pytest.fixture
def session(engram, projects):
    Transcript(projects).prompt("another gecko").reply("Yes.").save()
    marked = Transcript(projects).title("Agent's title").prompt("ship the gecko").reply("Shipped.").save()
    engram("ingest")
    return marked


def found(engram, query):
    return [hit["id"] for hit in engram.json("search", query)["hits"]]


def title(engram, session):
    return engram.json("show", session.id)["title"]


def test_marks_survive_appends_reindex_and_export(engram, session, tmp_path, monkeypatch):
    engram("tag", "add", session.id[:8], "#Keeper", "q3")
    engram("rename", session.id, "The [big] quokka")
    session.prompt("again").title("Later title", custom=True).reply("Done.").save()
    engram("ingest")
    engram("reindex")
    engram("export", tmp_path / "first")
    engram("rename", session.id, "")
    assert title(engram, session) == "Later title"
    assert not found(engram, "quokka")
    engram("export", tmp_path / "second")

    monkeypatch.setenv("ENGRAM_HOME", str(tmp_path / "other"))
    engram("import", tmp_path / "first")
    assert title(engram, session) == "The [big] quokka"
    assert found(engram, "gecko tag:keeper") == found(engram, "quokka") == [session.id]
    engram("import", tmp_path / "second", "--yes")
    assert title(engram, session) == "Later title"


def test_a_running_search_follows_tags(engram, memory, session):
    def hits(query):
        return {hit.document.id for hit in memory.search(query).hits}

    assert not hits("gecko tag:keep")
    engram("tag", "add", session.id, "keeper")
    assert hits("gecko tag:keep") == hits("gecko") - hits("gecko -tag:keeper") == {session.id}
    engram("tag", "remove", session.id, "KEEPER")
    assert not hits("gecko tag:keeper")
    assert engram.json("tag", "list")["tags"] == []


def test_a_notes_own_tags_count(engram, vault):
    (vault / "a.md").write_text("---\ntags: [Billing]\n---\n# Refunds\n\nThey take a week.\n")
    (vault / "b.md").write_text("# Billing\n\nIt takes a week.\n")
    engram("ingest", vault)
    assert [hit["title"] for hit in engram.json("search", "week tag:billing")["hits"]] == ["Refunds"]
    assert "only a session" in engram.refusal("rename", vault / "a.md", "New")


def test_forget_erases_marks(engram, session):
    engram("tag", "add", session.id, "numbat")
    engram("rename", session.id, "The quokka")
    engram("forget", session.id, "--yes")
    assert not files_holding("numbat") + files_holding("quokka")


def test_mistakes_get_one_line(engram, session):
    assert "is not a valid tag" in engram.refusal("tag", "add", session.id, "two words")
    assert "has no tag" in engram.refusal("tag", "remove", session.id, "absent")
    assert "at most" in engram.refusal("rename", session.id, "x" * 300)
    assert "No document" in engram.refusal("rename", "nope", "Title")
