import json

import pytest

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
