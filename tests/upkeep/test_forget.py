import io

import pytest

from engram_store.model.records import Term
from tests.support.commands import files_holding
from tests.support.figures import found
from tests.support.transcripts import Transcript


@pytest.fixture
def affair(projects):
    Transcript(projects, "/work/blog").prompt("the jaguar job").reply("Done.").save()
    session = Transcript(projects, "/work/xylo").prompt(
        "Let's use `Xylopharynx` instead of Redis, because it is small."
    )
    return session.edit("xylopharynx.py").title("Xylopharynx affair").save()


def test_a_forgotten_session_leaves_every_file_and_stays_away(memory, engram, affair):
    memory.ingest.run()
    memory.authored.put(Term(key="k", name="Xylopharynx", sources=(affair.id,)))
    memory.browse().overview.counts()
    backup = io.BytesIO()
    memory.upkeep.export(backup)
    assert engram.json("forget", affair.id[:8], "--yes")["forgotten"] == [affair.id]
    assert files_holding("xylo") == files_holding(affair.id) == []
    affair.prompt("more on Xylopharynx").save()
    memory.ingest.run()
    memory.upkeep.import_from(io.BytesIO(backup.getvalue()))
    assert files_holding("xylo") == []
    assert len(found(memory, "jaguar")) == 1


@pytest.mark.parametrize("fork_is_known", [True, False])
def test_it_does_not_return_through_a_fork(memory, engram, affair, fork_is_known):
    fork = affair.fork().on("2026-03-03").prompt("now the ocelot")
    fork.records = [record for record in fork.records if "title" not in record["type"]]
    if fork_is_known:
        fork.save()
    memory.ingest.run()
    engram("forget", affair.id, "--yes")
    memory.ingest.run([fork.save().path])
    assert found(memory, "ocelot") == [fork.id]
    assert files_holding("xylopharynx") == []


def test_forgetting_a_fork_leaves_its_parent_whole(memory, engram, affair):
    fork = affair.fork().on("2026-03-03").prompt("now the ocelot").save()
    memory.ingest.run()
    engram("forget", fork.id, "--yes")
    assert (found(memory, "xylopharynx redis"), files_holding("ocelot")) == ([affair.id], [])


def test_a_forgotten_note_goes_with_its_versions_and_its_name(memory, engram, vault):
    note = vault / "quagga.md"
    for text in ("# Quagga\n\nThe first okapi.", "# Quagga\n\nThe second try."):
        note.write_text(text)
        memory.ingest.run([vault])
    engram("forget", note, "--yes")
    memory.ingest.run()
    note.rename(vault / "renamed.md")
    memory.ingest.run()
    assert files_holding("okapi") == files_holding("quagga") == []


def test_a_forgotten_project_is_not_read_until_it_is_allowed(memory, engram, projects, affair):
    memory.ingest.run()
    engram("forget", "--project", "xylo", "--yes")
    later = Transcript(projects, "/work/xylo").prompt("a fresh start").save()
    memory.ingest.run()
    assert files_holding("xylo") == []
    engram("projects", "allow", "/work/xylo")
    memory.ingest.run()
    assert (found(memory, "fresh"), found(memory, "xylopharynx")) == ([later.id], [])


def test_it_asks_first(memory, engram, affair):
    memory.ingest.run()
    assert "--yes" in engram.refusal("forget", affair.id)
    assert found(memory, "xylopharynx") == [affair.id]
