import io
import lzma
import os
import sqlite3
from contextlib import closing

import pytest

from engram_store.archive import Archive
from engram_store.errors import NotFoundError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_store.model.records import NoteVersion
from engram_store.model.refs import Ref
from tests.compatibility.contents import FORMAT_1


@pytest.fixture
def other(tmp_path):
    with Memory(Home.at(tmp_path / "other")) as opened:
        yield opened


def ingested(memory, path, text, at):
    """The ref of the note's last word."""
    path.write_text(text)
    os.utime(path, (at, at))
    memory.ingest.run([path.parent])
    return Ref.parse(memory.search(text.split()[-1]).hits[0].passage.ref)


def transfer(source, target):
    stream = io.BytesIO()
    source.upkeep.export(stream)
    return target.upkeep.import_from(io.BytesIO(stream.getvalue()))[0]


def test_refs_of_two_machines_open_their_own_words_on_both(memory, other, vault):
    monday = ingested(memory, vault / "plan.md", "# Plan\n\nDeploy on Monday", 2e9)
    friday = ingested(other, vault / "plan.md", "# Plan\n\nNever deploy on Fridays", 1e9)
    transfer(other, memory)
    transfer(memory, other)
    for each in (memory, other):
        assert each.library.cite(monday).text == "Deploy on Monday"
        assert each.library.cite(friday).text == "Never deploy on Fridays"
        assert each.search("Monday").hits
    assert not transfer(other, memory).changed


def test_a_ref_opens_when_the_note_has_another_id_here(memory, other, vault):
    ref = ingested(other, vault / "draft.md", "Deploy on Monday", 1e9)
    (vault / "draft.md").rename(vault / "plan.md")
    other.ingest.run()
    ingested(memory, vault / "plan.md", "Deploy on Friday", 2e9)
    transfer(other, memory)
    assert memory.library.cite(ref).text == "Deploy on Monday"


def test_a_ref_outlives_new_redaction(memory, other, vault):
    ref = ingested(memory, vault / "plan.md", "Client ACME-4471\n\n# When\n\nDeploy on Monday", 1e9)
    change_setting(memory.home, "redaction.patterns", [r"ACME-\d+"])
    memory.upkeep.reindex()
    transfer(memory, other)
    for each in (memory, other):
        citation = each.library.cite(ref)
        assert citation.text == "Deploy on Monday"
        assert "4471" not in citation.version.text


def test_a_number_names_no_version_that_was_stored_since_the_first_release(memory, vault):
    ref = ingested(memory, vault / "plan.md", "Deploy on Monday", 1e9)
    with pytest.raises(NotFoundError):
        memory.library.cite(Ref(ref.document, "v1", 0, 6))


def test_of_two_first_versions_the_span_picks_its_own():
    here = NoteVersion(1, 0, "# Plan\n\nDeploy on Monday morning.\n", ("aaaaaaaa", "v1"))
    imported = NoteVersion(2, 0, "# Plan\n\nNever on Fridays.\n", ("bbbbbbbb", "v1"))
    for version in (here, imported):
        assert Ref("note-1", "v1", 8, len(version.text) - 1).version_among([here, imported]) is version


def test_an_upgrade_reads_every_note_again(tmp_path):
    home = Home.at(tmp_path / "old")
    home.create()
    home.archive.write_bytes(lzma.decompress((FORMAT_1 / "archive.sqlite.xz").read_bytes()))
    with closing(sqlite3.connect(home.archive)) as old, old:
        old.execute("INSERT INTO cursors VALUES ('read', '9:9', 'note-1', x''), ('empty', '0:9', '', x'')")
    with closing(Archive(home)) as upgraded:
        cursors = upgraded.cursors.all()
    assert len(cursors) > 2
    assert {file for file, cursor in cursors.items() if not cursor.stamp} == {"read", "empty"}
