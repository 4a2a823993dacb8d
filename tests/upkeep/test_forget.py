import io
import shutil
import sys
from types import SimpleNamespace

import pytest

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Term
from tests.support.commands import files_holding
from tests.support.figures import found, stored
from tests.support.notes import write_notes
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


@pytest.mark.parametrize("allowed", ["/work/xylo", "/work/blog"])
def test_one_folder_allows_its_whole_project_and_no_other(memory, engram, projects, affair, allowed):
    Transcript(projects, "/work/diary").prompt("dear diary").save()
    memory.ingest.run()
    engram("projects", "merge", "blog", "xylo")
    for name in ("xylo", "diary"):
        engram("forget", "--project", name, "--yes")
    later = [
        Transcript(projects, f"/work/{name}").prompt("afresh").save() for name in ("xylo", "blog", "diary")
    ]
    memory.ingest.run()
    engram("projects", "allow", allowed)
    memory.ingest.run()
    assert set(found(memory, "afresh")) == {each.id for each in later[:2]}
    assert "No project" in engram.refusal("projects", "allow", "/work/blog")


def test_every_ingest_counts_the_sessions_that_it_passes_over(memory, engram, projects, affair):
    memory.ingest.run()
    engram("forget", "--project", "xylo", "--yes")
    Transcript(projects, "/work/xylo").prompt("a fresh start").save()
    memory.ingest.refresh()  # as a hook or the watcher does
    assert "Sessions: 1 unchanged, 2 forgotten" in engram("ingest").out
    engram("projects", "allow", "/work/xylo")
    assert "Sessions: 1 added, 1 unchanged, 1 forgotten" in engram("ingest").out


@pytest.mark.parametrize("name", ["quagga.md", "renamed.md"])
def test_ingest_says_that_a_note_was_forgotten(engram, vault, name):
    (note := vault / "quagga.md").write_text("The first okapi.")
    engram("ingest", note)
    engram("forget", note, "--yes")
    done = engram("ingest", note.rename(vault / name))
    assert "1 forgotten" in done.out
    assert "path and its text" in done.err
    assert "Found no" not in done.err


def test_a_forgotten_note_is_unpinned_for_good(memory, engram, vault):
    for name in ("quagga", "okapi"):
        (note := vault / f"{name}.md").write_text(f"The {name} is shy.")
        engram("pin", "add", "--file", note)
    engram("ingest", vault)
    memory.upkeep.export(export := io.BytesIO())
    assert "Removed the pin" in engram("forget", note, "--yes").err
    memory.upkeep.import_from(io.BytesIO(export.getvalue()))
    brief = engram("brief").out
    assert ("quagga" in brief, "okapi" in brief, files_holding("okapi")) == (True, False, [])


def test_yes_needs_enough_of_the_id(memory, engram, affair):
    memory.ingest.run()
    assert "8 characters" in engram.refusal("forget", affair.id[:7], "--yes")
    assert found(memory, "xylopharynx") == [affair.id]


@pytest.mark.parametrize("is_terminal", [True, False])
def test_it_names_what_it_erased_with_titles_only_on_a_terminal(
    memory, engram, affair, monkeypatch, is_terminal
):
    memory.ingest.run()
    monkeypatch.setattr(sys.stdout, "isatty", lambda: is_terminal)
    said = engram("forget", affair.id[:8], "--yes").out
    assert (affair.id in said, "Xylopharynx" in said) == (True, is_terminal)


def test_it_names_every_folder_of_a_project(memory, engram, affair):
    memory.ingest.run()
    engram("projects", "merge", "blog", "xylo")
    question = engram.refusal("forget", "--project", "/work/blog")
    report = engram("forget", "--project", "/work/blog", "--yes").err
    assert all(root in said for root in ("/work/blog", "/work/xylo") for said in (question, report))


def test_a_folder_of_notes_goes_with_its_deleted_ones(engram, vault):
    write_notes(
        vault, {"diary/a.md": "One quagga.", "diary/old/b.md": "Two quaggas.", "diary2/c.md": "Okapi."}
    )
    engram("ingest", vault)
    (vault / "diary/old/b.md").unlink()
    engram("ingest")
    assert "forget --notes" in engram.refusal("forget", vault / "diary", "--yes")
    assert len(engram.json("forget", "--notes", vault / "diary", "--yes")["forgotten"]) == 2
    assert engram.json("ingest")["notes"]["unchanged"] == 1
    assert files_holding("quagga") == []


def test_it_asks_first(memory, engram, affair):
    memory.ingest.run()
    assert "--yes" in engram.refusal("forget", affair.id)
    assert found(memory, "xylopharynx") == [affair.id]


@pytest.mark.parametrize("fork_is_read_first", [True, False])
def test_turns_added_to_a_forgotten_session_do_not_come_with_a_fork(
    memory, engram, affair, fork_is_read_first
):
    memory.ingest.run()
    engram("forget", affair.id, "--yes")
    affair.prompt("a later numbat").reply("A numbat indeed.").save()
    fork = affair.fork().on("2026-03-03").prompt("now the ocelot")
    fork.records = [record for record in fork.records if "title" not in record["type"]]
    fork.save()
    if fork_is_read_first:
        memory.ingest.refresh([fork.path])
    memory.ingest.run()
    assert (found(memory, "ocelot"), files_holding("numbat")) == ([fork.id], [])


def test_turns_added_to_a_forgotten_fork_cost_its_parent_nothing(memory, engram, affair):
    fork = affair.fork().on("2026-03-03").prompt("now the ocelot").save()
    memory.ingest.run()
    engram("forget", fork.id, "--yes")
    before = stored(memory)
    fork.prompt("a later numbat").save()
    memory.ingest.run()
    assert stored(memory) == before


def test_what_was_made_by_hand_goes_with_its_project(memory, engram, affair):
    memory.ingest.run()
    engram("decisions", "add", "Use Quokkabase instead of Redis", "--project", "xylo")
    engram("decisions", "add", "Use Hugo instead of Gatsby", "--project", "blog")
    [decision] = [each for each in engram.json("decisions")["decisions"] if "Quokka" in each["chosen"]]
    engram("decisions", "confirm", decision["id"])
    engram("pin", "add", "the quokka is shy", "--project", "xylo")
    memory.chats.say("", "is a quokka a rodent?", project_id=memory.library.project("xylo").id)
    memory.upkeep.export(export := io.BytesIO())
    engram("forget", "--project", "xylo", "--yes")
    assert files_holding("quokka") == []
    memory.upkeep.import_from(io.BytesIO(export.getvalue()))
    assert files_holding("quokka") == []
    assert "Hugo" in engram("decisions").out


@pytest.mark.parametrize(
    ("adding", "removing"),
    [
        (["pin", "add", "the zorbulon is red"], ["pin", "remove", "the zorbulon is red"]),
        (["entities", "add", "zorbulon"], ["entities", "undo", "zorbulon"]),
        (
            ["ask", "--chat", "new", "remember that the `Zorbulon` is red"],
            ["chats", "delete", "last", "--yes"],
        ),
    ],
    ids=["pin", "term", "chat"],
)
def test_a_removed_record_leaves_every_file(memory, engram, affair, adding, removing):
    memory.ingest.run()
    engram(*adding)
    engram("backup")
    assert len(files_holding("zorbulon")) >= 2
    engram(*removing)
    assert files_holding("zorbulon") == []


def test_a_stored_copy_of_the_wiki_goes_too(memory, engram, affair, tmp_path):
    with Memory(Home.at(tmp_path / "other")) as other:
        other.ingest.run()
        other.wiki_compiler.compile(tmp_path / "bundle", "okf")
    memory.ingest.run([tmp_path / "bundle"])
    assert memory.library.documents("note")
    memory.ingest.run()
    engram("forget", affair.id, "--yes")
    assert files_holding("xylopharynx") == []


@pytest.mark.parametrize("writer", ["ingest", "pin", "forget"])
def test_a_full_disk_only_delays_the_erasure(memory, engram, affair, tmp_path, monkeypatch, writer):
    memory.ingest.run()
    engram("compile", wiki := tmp_path / "wiki")
    with monkeypatch.context() as full_disk:
        full_disk.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
        assert "space" in engram.refusal("forget", affair.id, "--yes")
    assert "xylo" in text_under(wiki)
    assert erasure_checks(engram, ok=False) == ["fault"]
    arguments = {"ingest": [], "pin": ["add", "a fact"], "forget": [affair.id, "--yes"]}
    engram(writer, *arguments[writer], ok=writer != "forget")
    assert (files_holding("xylo"), "xylo" in text_under(wiki)) == ([], False)
    assert erasure_checks(engram) == []


def test_a_wiki_out_of_reach_is_refreshed_when_it_is_back(memory, engram, affair, tmp_path):
    memory.ingest.run()
    engram("compile", wiki := tmp_path / "drive" / "wiki")
    wiki.parent.rename(tmp_path / "unmounted")
    assert "was not refreshed" in engram("forget", affair.id, "--yes").err
    assert erasure_checks(engram) == ["warning"]
    (tmp_path / "unmounted").rename(wiki.parent)
    engram("ingest")
    assert ("xylo" in text_under(wiki), erasure_checks(engram)) == (False, [])


def test_a_moved_wiki_is_named_until_it_is_compiled(memory, engram, affair, tmp_path):
    memory.ingest.run()
    engram("compile", wiki := tmp_path / "wiki")
    moved = wiki.rename(tmp_path / "moved")
    assert str(wiki) in engram("forget", affair.id, "--yes").err
    engram("compile", tmp_path / "another")
    assert erasure_checks(engram) == ["warning"]
    engram("compile", moved)
    assert ("xylo" in text_under(moved), erasure_checks(engram)) == (False, [])


def test_a_deleted_wiki_is_named_until_it_is_dropped(memory, engram, affair, tmp_path):
    memory.ingest.run()
    engram("compile", wiki := tmp_path / "wiki")
    shutil.rmtree(wiki)
    assert "--drop" in engram("forget", affair.id, "--yes").err
    engram("compile", "--drop", wiki)
    assert (wiki.exists(), erasure_checks(engram)) == (False, [])
    assert "No wiki" in engram.refusal("compile", "--drop", wiki)


def text_under(folder):
    return "".join(page.read_text().lower() for page in folder.rglob("*") if page.is_file())


def erasure_checks(engram, ok=True):
    return [each["status"] for each in engram.json("doctor", ok=ok)["checks"] if each["name"] == "erasure"]
