import pytest

from engram_store.ingest.report import Tally
from engram_store.model.refs import Ref
from tests.support.commands import files_holding
from tests.support.figures import found
from tests.support.transcripts import Transcript


@pytest.fixture
def note(memory, vault):
    (vault / "other.md").write_text("# Other\n\nUnrelated.")
    path = vault / "plan.md"
    path.write_text(
        "---\ntags: [ops]\naliases: [Roadmap]\n---\n# Plan\n\nShip the alpaca.\n\n## Risks\n\nRain."
    )
    memory.ingest.run([vault])
    return path


def test_a_note_is_found_by_all_its_names(memory, note):
    note_id = memory.library.find(str(note)).id
    assert all(found(memory, query) == [note_id] for query in ("alpaca", "roadmap", "#ops", "risks rain"))
    assert memory.search("rain").hits[0].passage.heading == "Plan › Risks"


def test_an_edit_makes_a_version_and_old_refs_still_open(memory, note):
    ref = Ref.parse(memory.search("alpaca").hits[0].passage.ref)
    note.write_text("# Plan\n\nShip the badger.")
    assert memory.ingest.run().notes.updated == 1
    assert (len(found(memory, "badger")), found(memory, "alpaca")) == (1, [])
    assert [version.number for version in memory.library.versions(memory.library.find(str(note)))] == [1, 2]
    assert "alpaca" in memory.library.cite(ref).text


def test_saving_without_a_change_makes_no_version(memory, note):
    note.write_bytes(note.read_bytes().replace(b"\n", b"\r\n"))
    assert not memory.ingest.run().changed


def test_a_renamed_note_keeps_its_id(memory, note, vault):
    before = found(memory, "alpaca")
    note.rename(vault / "renamed.md")
    report = memory.ingest.run().notes
    assert (report.added, report.updated, report.removed) == (0, 1, 0)
    note.write_text("A new note under the old name, on cheetahs.")
    memory.ingest.run()
    assert found(memory, "alpaca") == before != found(memory, "cheetahs")


def test_a_deleted_note_leaves_search_and_can_return(memory, note, tmp_path):
    before = found(memory, "alpaca")
    note.rename(tmp_path / "bin")
    assert memory.ingest.run().notes.removed == 1
    assert found(memory, "alpaca") == []
    assert "alpaca" in memory.library.versions(memory.library.find(str(note)))[0].text
    (tmp_path / "bin").rename(note)
    memory.ingest.run()
    assert found(memory, "alpaca") == before


@pytest.mark.parametrize("leaves_mount_point", [False, True])
def test_an_unreachable_folder_removes_nothing(memory, note, vault, tmp_path, leaves_mount_point):
    vault.rename(tmp_path / "unmounted")
    if leaves_mount_point:
        vault.mkdir()
    assert [skip.path for skip in memory.ingest.run().skipped] == [str(vault)]
    assert found(memory, "alpaca")


def test_a_removed_source_takes_its_notes_out_of_search(memory, note, vault, engram):
    assert engram.json("sources", "list")["sources"][0]["documents"] == 2
    assert engram.json("sources", "remove", vault)["notes"] == 2
    memory.ingest.run()
    assert (found(memory, "alpaca"), memory.ingest.sources()) == ([], [])


def test_an_unreadable_note_is_reported_when_its_folder_is_named_again(memory, vault):
    (vault / "photo.md").write_bytes(bytes(range(256)) * 9)
    assert "binary" in memory.ingest.run([vault]).skipped[0].reason
    assert memory.ingest.run().skipped == []
    assert len(memory.ingest.run([vault]).skipped) == 1


def test_a_later_note_links_to_earlier_sessions_by_its_title(memory, projects, vault):
    session = Transcript(projects).prompt("Follow the Release checklist for tonight").reply("Will do.").save()
    memory.ingest.run()
    (vault / "release.md").write_text("# Release checklist\n\nTag, then build.")
    memory.ingest.run([vault])
    assert [
        each.document.title for each in memory.browse().relations.of(memory.library.find(session.id))
    ] == ["Release checklist"]


def test_the_agents_own_notes_are_read_into_their_project(memory, projects, tmp_path):
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "CLAUDE.md").write_text("Always feed the gecko.")
    session = Transcript(projects, str(folder)).prompt("hello").save()
    for name in ("memory/facts.md", f"{session.id}/tool-results/spill.txt"):
        (session.path.parent / name).parent.mkdir(parents=True)
        (session.path.parent / name).write_text(f"A gecko in {name}")
    memory.ingest.run()
    notes = memory.library.documents("note")
    assert {(note.path.rpartition("/")[2], note.project) for note in notes} == {
        ("CLAUDE.md", "shop"),
        ("facts.md", "shop"),
    }


def test_a_secret_in_a_name_is_not_stored_and_the_note_still_mirrors_its_file(memory, vault):
    tokens = ["ghp" + f"_{letter}7Qz" + "k3Vx9Lp2" * 4 for letter in "ab"]
    first, second = (vault / f"key {token}.md" for token in tokens)
    first.write_text("The first.")
    second.write_text("The second.")
    assert memory.ingest.run([vault]).notes == Tally(added=2)
    assert memory.ingest.run([vault]).notes == Tally(unchanged=2)
    first.write_text("Edited.")
    second.unlink()
    assert memory.ingest.run([vault]).notes == Tally(updated=1, removed=1)
    assert files_holding("k3Vx9Lp2") == []


def test_a_named_file_of_no_known_kind_is_reported(memory, vault):
    (vault / "plan.docx").write_bytes(b"PK")
    [skip] = memory.ingest.run([vault / "plan.docx"]).skipped
    assert ".md" in skip.reason


def test_notes_keep_their_ids_when_their_folder_is_moved(memory, note, vault, tmp_path):
    before = {each.id for each in memory.library.documents("note")}
    memory.ingest.run([vault.rename(tmp_path / "moved")])
    assert {each.id for each in memory.library.documents("note")} == before
    assert memory.library.find(str(tmp_path / "moved" / note.name))


def test_a_folder_with_only_litter_keeps_its_notes(memory, note, vault):
    for path in list(vault.iterdir()):
        path.unlink()
    (vault / ".DS_Store").write_bytes(b"\0")
    assert "unmounted" in memory.ingest.run().skipped[0].reason
    assert found(memory, "alpaca")


@pytest.mark.parametrize("names_folder", [True, False])
def test_a_newly_ignored_note_goes_unless_another_source_holds_it(memory, vault, names_folder):
    (vault / "drafts").mkdir()
    for name in ("open", "ignored", "named", "drafts/plan"):
        (vault / f"{name}.md").write_text(f"about {name}")
    memory.ingest.run([vault, vault / "named.md", vault / "drafts"])
    (vault / ".gitignore").write_text("ignored.md\nnamed.md\ndrafts/\n")
    assert memory.ingest.run([vault] if names_folder else []).notes.removed == 1
    assert {each.title for each in memory.library.documents("note")} == {"open", "named", "plan"}
