import gzip
import io
import json
import os
import re
import shutil
import subprocess
import sys

import pytest

from engram_store.archive.tombstones import tombstone
from engram_store.errors import EngramError
from engram_store.home import Home, replacing
from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_store.model.records import Term
from engram_store.model.refs import Ref
from engram_store.text.checksum import checksum
from tests.support.commands import files_holding, start
from tests.support.figures import found, graphed, stored
from tests.support.transcripts import Transcript


@pytest.fixture
def session(memory, projects, vault):
    first = Transcript(projects).prompt("Why is `LoginForm` slow for ACME-4471?").edit("login.py").save()
    first.fork().on("2026-03-04").prompt("try an index").edit("schema.sql").save()
    for text in ("# Login\n\nFirst draft for ACME-4471.", "# Login\n\n`LoginForm` is slow."):
        (vault / "login.md").write_text(text)
        memory.ingest.run([projects, vault])
    with memory.ingest.writing():
        memory.authored.put(Term(key="acme", name="ACME-4471 contract", taught=True))
    return first


@pytest.fixture
def other(tmp_path):
    with Memory(Home.at(tmp_path / "other")) as opened:
        yield opened


def exported(memory):
    stream = io.BytesIO()
    memory.upkeep.export(stream)
    return stream.getvalue()


def merge(memory, export):
    return memory.upkeep.import_from(io.BytesIO(export))[0]


def test_an_import_equals_the_original_and_twice_is_once(memory, other, session):
    assert merge(other, exported(memory)).sessions.added == 2
    assert not merge(other, exported(memory)).changed
    assert not merge(memory, exported(other)).changed
    assert (stored(other), graphed(other)) == (stored(memory), graphed(memory))
    assert other.authored.all(Term) == memory.authored.all(Term)
    [note] = other.library.documents("note")
    assert other.library.versions(note) == memory.library.versions(memory.library.get(note.id))


def test_an_older_export_undoes_nothing(memory, session, vault):
    old = exported(memory)
    (vault / "login.md").write_text("# Login\n\nMended at last.")
    memory.authored.remove(Term, "acme")
    memory.ingest.run()
    assert not merge(memory, old).changed
    assert found(memory, "mended")
    assert memory.authored.all(Term) == []


@pytest.fixture
def forgotten_there(memory, other, session, vault, tmp_path):
    """An export from a machine that forgot or deleted one of everything, and learnt something new."""
    memory.pins.add("keep the lemur")
    merge(other, exported(memory))
    other.upkeep.forget([other.library.find(session.id), *other.library.documents("note")])
    other.pins.remove(other.pins.find("keep the lemur"))
    other.pins.add("feed the tapir")
    (tmp_path / "there.gz").write_bytes(exported(other))
    (vault / "login.md").write_text("# Login\n\nNew work on the axolotl.")
    memory.ingest.run()
    return tmp_path / "there.gz"


def test_without_consent_an_import_erases_nothing(memory, engram, session, forgotten_there, vault, tmp_path):
    before = stored(memory)
    done = engram("import", forgotten_there, "--json")
    assert sorted(each["kind"] for each in json.loads(done.out)["held_back"]) == ["note", "pin", "session"]
    assert all(words in done.err for words in ("login.md", "keep the lemur", "--yes"))
    assert [each.text for each in memory.pins.all()] == ["keep the lemur", "feed the tapir"]
    with Memory(Home.at(tmp_path / "restored")) as restored:
        merge(restored, exported(memory))
        assert stored(restored) == stored(memory) == before
    (vault / "login.md").write_text("# Login\n\nAnd then the newt.")
    memory.ingest.run()
    assert found(memory, "newt")


def test_with_consent_it_erases_what_was_forgotten_there(memory, engram, forgotten_there):
    report = engram.json("import", forgotten_there, "--yes")
    assert (report["sessions"]["removed"], report["notes"]["removed"], report["held_back"]) == (1, 1, [])
    memory.ingest.run()
    assert files_holding("axolotl") == files_holding("lemur") == files_holding("LoginForm") == []
    assert found(memory, "index")
    assert engram.json("import", forgotten_there)["held_back"] == []


def test_a_tombstone_that_erases_nothing_needs_no_consent(memory, other, session, projects):
    memory.upkeep.forget([memory.library.find(session.id)])
    assert other.upkeep.import_from(io.BytesIO(exported(memory)))[1].items == []
    other.ingest.run([projects])
    assert other.library.get(session.id) is None


@pytest.mark.parametrize("keeps_its_tombstone", [False, True], ids=["version 2", "version 1"])
def test_forgetting_a_copy_spares_the_original(memory, other, vault, keeps_its_tombstone):
    for name in ("runbook.md", "copy.md"):
        (vault / name).write_text(text := "Run the wombat script.")
    memory.ingest.run([vault])
    memory.upkeep.forget([memory.library.find(str(vault / "copy.md"))])
    export = gzip.decompress(exported(memory))
    if keeps_its_tombstone:
        line = json.dumps({"type": "tombstone", "checksum": tombstone("note", checksum(text))})
        export = export.replace(b"\n", f"\n{line}\n".encode(), 1)
    merge(other, export)
    (vault / "runbook.md").rename(vault / "deploy.md")
    for each in (memory, other):
        assert len(found(each, "wombat")) == 1
        each.ingest.run([vault])
        assert [note.path for note in each.library.documents("note")] == [str(vault / "deploy.md")]


def test_an_empty_memory_does_not_overwrite_an_export(engram, memory, session, tmp_path, monkeypatch):
    engram("export", tmp_path / "saved")
    before = (tmp_path / "saved").read_bytes()
    monkeypatch.setenv("ENGRAM_HOME", str(tmp_path / "mistyped"))
    assert "is empty" in engram.refusal("export", tmp_path / "saved")
    assert (tmp_path / "saved").read_bytes() == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs O_TMPFILE")
def test_an_export_has_no_name_until_it_is_complete(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    with replacing(folder / "saved") as file:
        file.write(b"half")
        assert list(folder.iterdir()) == []
    assert [(each.name, each.stat().st_mode & 0o777) for each in folder.iterdir()] == [("saved", 0o600)]


def test_an_export_removes_what_a_killed_one_left(engram, session, tmp_path):
    (leftover := tmp_path / ".saved.0123abcd.tmp").write_text("half")
    engram("export", tmp_path / "saved")
    assert not leftover.exists()


def test_a_pipe_joins_two_machines(memory, other, session, monkeypatch):
    sender = start("export", "-")
    monkeypatch.setenv("ENGRAM_HOME", str(other.home.data))
    receiver = start("import", "-", stdin=sender.stdout, stdout=subprocess.DEVNULL)
    assert (receiver.wait(), sender.wait()) == (0, 0)
    assert other.library.get(session.id).host == memory.library.get(session.id).host != ""


def test_an_export_that_was_cut_short_says_so(memory, other, session):
    with pytest.raises(EngramError, match="ends too early"):
        other.upkeep.import_from(io.BytesIO(gzip.compress(gzip.decompress(exported(memory))[:-15])))
    assert found(other, "ACME") == [session.id]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "not an engram export"),
        (b"hello\n", "not an engram export"),
        (b"\x1f\x8bnonsense", "not an engram export"),
        (json.dumps({"type": "header", "format": "engram-export", "version": 99}).encode(), "newer version"),
    ],
)
def test_what_is_no_export_is_refused(engram, tmp_path, content, message):
    (tmp_path / "file").write_bytes(content)
    assert message in engram.refusal("import", tmp_path / "file")


def test_reindex_needs_no_source_and_keeps_citations(memory, session, projects, vault):
    before, ref = (stored(memory), graphed(memory)), memory.search("index").hits[0].passage.ref
    shutil.rmtree(projects)
    shutil.rmtree(vault)
    assert memory.upkeep.reindex() == 0
    assert (stored(memory), graphed(memory)) == before
    assert memory.library.cite(Ref.parse(ref)).text == "try an index"


def test_reindex_applies_a_new_pattern_to_all_that_is_stored(memory, session):
    change_setting(memory.home, "redaction.patterns", [r"ACME-\d+"])
    assert memory.upkeep.reindex() == 3
    assert files_holding("ACME-4471") == []
    assert found(memory, "4471") == []


def test_an_export_replaces_only_an_earlier_export(engram, memory, session, vault, tmp_path):
    for _ in range(2):
        assert engram.json("export", tmp_path / "backup")["sessions"] == 2
    for precious in (vault / "login.md", session.path, vault, f"{memory.home.archive}-wal"):
        assert "Name another file" in engram.refusal("export", precious)
    assert "slow" in (vault / "login.md").read_text()


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_an_export_goes_through_a_named_pipe(other, session, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    sender = start("export", pipe)
    with pipe.open("rb") as stream:
        assert other.upkeep.import_from(stream)[0].sessions.added == 2
    sender.communicate()
    assert pipe.is_fifo()


def test_an_imported_note_is_not_taken_for_deleted(memory, other, session, vault):
    from_laptop = re.sub(rb'"host":"[^"]*"', b'"host":"laptop"', gzip.decompress(exported(memory)))
    (vault / "login.md").unlink()
    (vault / "desk.md").write_text("Written here.")
    other.upkeep.import_from(io.BytesIO(from_laptop))
    assert other.ingest.run([vault]).notes.removed == 0
    assert len(other.library.documents("note")) == 2


def test_a_note_that_was_renamed_there_is_not_doubled_here(memory, other, session, vault):
    (vault / "login.md").rename(vault / "auth.md")
    memory.ingest.run()
    other.ingest.run([vault])
    merge(other, exported(memory))
    assert len(other.library.documents("note")) == 1


def test_absurd_values_in_an_export_poison_nothing(memory, other, session):
    text = gzip.decompress(exported(memory)).replace(b'"output":10', b'"output":1' + b"0" * 30)
    with pytest.raises(EngramError, match="damaged Term record"):
        other.upkeep.import_from(io.BytesIO(text.replace(b'"body":{', b'"body":{"sources":3,')))
    assert other.library.get(session.id).output_tokens == 0


def test_reindex_redacts_the_compiled_wiki_too(engram, session, tmp_path):
    def pages_with_it():
        return [page for page in (tmp_path / "wiki").rglob("*.md") if "4471" in page.read_text()]

    engram("compile", tmp_path / "wiki")
    assert pages_with_it()
    engram("config", "set", "redaction.patterns", r"ACME-\d+")
    engram("reindex")
    assert pages_with_it() == []


def test_importing_sessions_is_consent(engram, memory, session, tmp_path, monkeypatch):
    (tmp_path / "all.gz").write_bytes(exported(memory))
    monkeypatch.setenv("ENGRAM_HOME", str(tmp_path / "fresh"))
    assert "Turned on sessions.ingest and sessions.retrieval" in engram("import", tmp_path / "all.gz").err
    assert engram.json("config", "get", "sessions.retrieval")["value"] is True
    assert engram.json("import", tmp_path / "all.gz")["switched_on"] == []


def test_importing_only_notes_is_no_consent(memory, other, vault):
    (vault / "login.md").write_text("# Login")
    memory.ingest.run([vault])
    assert merge(other, exported(memory)).notes.added == 1
    assert other.settings.sessions.ingest is None
