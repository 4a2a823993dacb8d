import json

import pytest

from engram_store.model.commands import CommandRun, ErrorSeen
from engram_store.model.commits import Commit
from engram_store.model.exclusions import Exclusions
from tests.support.transcripts import Transcript


@pytest.fixture
def linked(tmp_path):
    """A real folder with `private` in it, and a link to the folder."""
    real, link = tmp_path / "real", tmp_path / "link"
    (real / "private").mkdir(parents=True)
    link.symlink_to(real)
    return real, link


@pytest.mark.parametrize("entry", ["private", "private/", "priv*", "*/diary.md"])
def test_links_are_followed_in_entries_and_in_paths(linked, entry):
    for written in linked:
        exclusions = Exclusions.of([], [f"{written}/{entry}"])
        for folder in linked:
            assert exclusions.covers_path(folder / "private" / "diary.md")
            assert not exclusions.covers_path(folder / "open.md")


def test_a_project_is_excluded_through_a_link(linked):
    real, link = linked
    assert Exclusions.of([str(link)], []).covers_project(str(real / "private"))
    assert Exclusions.of([str(real)], []).covers_project(str(link / "private"))
    assert Exclusions.of(["REAL"], []).covers_project(str(link))


def test_an_empty_entry_excludes_nothing():
    assert not Exclusions.of([""], ["", " "])


@pytest.mark.parametrize(
    ("key", "entry"),
    [("projects", "Payroll"), ("projects", "/work/hr"), ("paths", "/work/hr"), ("paths", "pay*")],
)
def test_the_scope_hides_what_is_stored_and_excluded(engram, memory, projects, key, entry):
    shop = Transcript(projects).prompt("cart totals").save()
    payroll = Transcript(projects, "/work/hr/payroll").prompt("the pangolin bonus").save()
    engram("ingest")
    engram("config", "set", f"exclude.{key}", json.dumps([entry]))
    scope, hidden = memory.scope(), memory.library.get(payroll.id)
    assert [each.id for each in memory.library.documents("session") if scope.admits(each)] == [shop.id]
    assert scope.hides_project(hidden.project_id)
    assert scope.hides_path("/work/hr/payroll/bonus.py")
    assert not scope.hides_path("/work/shop/cart.py")
    engram("config", "unset", f"exclude.{key}")
    assert memory.scope().admits(hidden)


def test_a_folder_excluded_through_a_link_is_not_read(engram, memory, linked):
    real, link = linked
    (real / "private" / "diary.md").write_text("a numbat")
    (real / "open.md").write_text("a bilby")
    (real / "shortcut.md").symlink_to(real / "private" / "diary.md")
    engram("config", "set", "exclude.paths", json.dumps([str(link / "private")]))
    engram("ingest", link)
    assert [each.title for each in memory.library.documents("note")] == ["open"]


def test_a_session_in_an_excluded_folder_of_a_repository_is_not_read(engram, memory, projects, linked):
    real, link = linked
    (real / ".git").mkdir()
    Transcript(projects, str(link / "private")).prompt("a numbat").save()
    kept = Transcript(projects, str(link)).prompt("a bilby").save()
    engram("config", "set", "exclude.paths", json.dumps([str(real / "private")]))
    engram("ingest")
    assert [each.id for each in memory.library.documents("session")] == [kept.id]


def quoted_outputs(memory, session):
    """What each way into a session's commands gives."""
    scoped = memory.within(memory.scope())
    document = scoped.library.get(session.id)
    return [
        " ".join(hit.passage.text for hit in scoped.recall("numbat", 50).hits),
        " ".join(hit.passage.text for hit in scoped.search("numbat", 50, messages=True).hits),
        " ".join(passage.text for passage in scoped.library.passages(document)),
        " ".join(event.action.output for event in scoped.library.events(document) if event.action),
    ]


@pytest.mark.parametrize(
    "entry", ["~/notes/diary", "diary", "dia*", "*iary", "~/notes/*/d.md", "~/notes/d*/*"]
)
def test_a_command_that_names_an_excluded_path_is_hidden(engram, memory, projects, scratch_home, entry):
    session = Transcript(projects, str(scratch_home / "notes")).prompt("look around")
    for command in (
        f"cat {scratch_home}/notes/diary/d.md",
        "cat ~/notes/diary/d.md | head",
        'cat "$HOME/notes/diary/d.md"',
        "sed -n 1,9p diary/d.md",
        "cd ~ && cat notes/diary/d.md",
        "bash -lc 'wc < ./diary/d.md'",
        "python - <<EOF\nprint(open('diary/d.md').read())\nEOF",
    ):
        session.command(command, "a sad numbat\n" * 600)
    session.command("grep -rn a .", "./diary/d.md:1:a sad numbat")
    session.tool("Grep", {"pattern": "a"}, "diary/d.md:1:a sad numbat")
    session.command("git commit -m 'Drop the diary page'", "a glad numbat").save()
    engram("ingest")
    assert all("sad" in text for text in quoted_outputs(memory, session)[2:])
    engram("config", "set", "exclude.paths", entry)
    for text in quoted_outputs(memory, session):
        assert "glad" in text
        assert "sad" not in text


@pytest.mark.parametrize("name", ["My Diary", "Дневник", "日记", "café", ".env"])
def test_a_command_is_hidden_whatever_the_name_of_the_file(engram, memory, projects, name):
    session = Transcript(projects).prompt("look around").command(f"cat '{name}'", "a sad numbat").save()
    engram("ingest")
    engram("config", "set", "exclude.paths", f"/work/shop/{name}")
    assert not any("sad" in text for text in quoted_outputs(memory, session))


def test_what_is_derived_from_a_hidden_command_is_hidden(engram, memory, projects):
    session = Transcript(projects).prompt("check it")
    session.command("python /work/hr/pay.py", "ValueError: the numbat earns too much", failed=True)
    session.command("git -C /work/hr commit -m 'Pay the numbat'", "[main 4f2a9c1] Pay the numbat").save()
    engram("ingest")
    engram("config", "set", "exclude.paths", "/work/hr")
    for row_type in (CommandRun, ErrorSeen, Commit):
        assert memory.browse().fact_rows(row_type)
        assert memory.within(memory.scope()).fact_rows(row_type) == []


@pytest.mark.parametrize(
    "change", [("rename", "hr", "people"), ("merge", "hr", "blog"), ("merge", "blog", "hr")]
)
def test_an_exclusion_by_name_outlasts_the_name(engram, memory, projects, change):
    shop = Transcript(projects).prompt("cart totals").save()
    Transcript(projects, "/work/blog").prompt("the footer").save()
    Transcript(projects, "/work/payroll").prompt("the pangolin bonus is 91000").save()
    engram("ingest")
    engram("projects", "rename", "payroll", "hr")
    engram("config", "set", "exclude.projects", "hr")
    engram("projects", *change)
    later = Transcript(projects, "/work/payroll").prompt("another bonus").save()
    engram("ingest")
    assert "91000" not in engram("ask", "what is the pangolin bonus?").out
    assert memory.library.get(later.id) is None
    assert memory.scope().admits(memory.library.get(shop.id))
    engram("config", "unset", "exclude.projects")
    assert "91000" in engram("ask", "what is the pangolin bonus?").out


@pytest.mark.parametrize("entry", ["$WORK/hr", "${WORK}/hr", "%WORK%/hr"])
def test_a_variable_in_an_entry_is_expanded(engram, memory, monkeypatch, entry):
    monkeypatch.setenv("WORK", "/work")
    assert Exclusions.of([], [entry]).covers_path("/work/hr/pay.py")
    engram("config", "set", "exclude.paths", json.dumps([entry, "$RECYCLE.BIN"]))
    assert memory.settings.exclude.paths == ["/work/hr", "$RECYCLE.BIN"]


def test_setting_an_exclusion_says_what_it_hides(engram, projects):
    Transcript(projects, "/work/payroll").prompt("the pangolin bonus").save()
    engram("ingest")
    count, unmatched = engram("config", "set", "exclude.projects", '["payroll", "blgo"]').err.splitlines()
    assert "hides 1 stored document." in count
    assert "'blgo' matches no stored" in unmatched
