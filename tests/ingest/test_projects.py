import shutil
import subprocess

import pytest

from engram_store.errors import EngramError
from engram_store.git.repository import canonical
from engram_store.model.paths import project_path
from tests.support.commands import files_holding
from tests.support.transcripts import Transcript

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def repository(folder, remote=None):
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", f"Start {folder}")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    return folder


def work_in(memory, projects, *folders):
    for folder in folders:
        Transcript(projects, str(folder)).prompt("work").edit("src/app.py").save()
    memory.ingest.run()
    return {project.name: project.sessions for project in memory.library.projects()}


@needs_git
def test_worktrees_and_clones_are_one_project(memory, projects, tmp_path):
    main = repository(tmp_path / "shop", "https://me:hunter2secret@example.com/team/shop.git")
    git(main, "worktree", "add", tmp_path / "elsewhere")
    clone = repository(tmp_path / "copy", "git@example.com:team/shop.git")
    assert work_in(memory, projects, main, tmp_path / "elsewhere", clone) == {"shop": 3}
    assert [(spot.path, spot.edits) for spot in memory.browse().overview.hotspots(0)] == [("src/app.py", 3)]
    assert memory.library.project_at(tmp_path / "elsewhere").name == "shop"
    assert memory.library.project(str(main / "src")).name == "shop"
    assert files_holding("hunter2secret") == []


@needs_git
def test_a_moved_repository_stays_one_project(memory, projects, tmp_path):
    work_in(memory, projects, repository(tmp_path / "old" / "shop"))
    (tmp_path / "old").rename(tmp_path / "new")
    assert work_in(memory, projects, tmp_path / "new" / "shop") == {"shop": 2}


@needs_git
def test_a_repository_within_another_is_its_own_project(memory, projects, tmp_path):
    outer, inner = repository(tmp_path / "outer"), repository(tmp_path / "outer" / "inner")
    assert work_in(memory, projects, outer, outer / "src", inner) == {"outer": 2, "inner": 1}


def test_folders_that_are_gone_fold_by_their_names(memory, projects):
    folders = ("/w/shop", "/w/shop/.claude/worktrees/fix", "/w/shop-worktrees/two", "/w/shop/packages/ui")
    assert work_in(memory, projects, *folders) == {"shop": 4}


def test_a_worktree_that_is_gone_folds_into_the_checkout_that_its_transcript_names(memory, projects):
    Transcript(projects, "/work/shop").prompt("hello").edit("cart.py").save()
    told = {"originalCwd": "/work/shop", "worktreePath": "/scratch/fix"}
    session = Transcript(projects, "/scratch/fix").bare(type="worktree-state", worktreeSession=told)
    session.prompt("hello again").edit("cart.py").save()
    memory.ingest.run()
    assert [(each.name, each.sessions) for each in memory.library.projects()] == [("shop", 2)]
    assert [(each.path, each.edits) for each in memory.browse().overview.hotspots(5)] == [("cart.py", 2)]


def test_the_home_folder_swallows_nothing(memory, projects):
    assert work_in(memory, projects, "/home/kim", "/home/kim/shop") == {"kim": 1, "shop": 1}


def test_unrelated_folders_of_one_name_stay_apart_until_merged(memory, projects, engram):
    assert work_in(memory, projects, "/job/api", "/hobby/api") == {"api (job)": 1, "api (hobby)": 1}
    with pytest.raises(EngramError, match="could be"):
        memory.library.project("api")
    engram("projects", "merge", "/hobby/api", "api (job)")
    engram("projects", "rename", "api", "gateway")
    engram("reindex")
    [project] = engram.json("projects", "list")["projects"]
    assert (project["name"], project["sessions"]) == ("gateway", 2)
    assert engram.json("stats", "--project", "gateway")["hotspots"][0]["edits"] == 2


def test_brackets_in_a_folder_name_are_part_of_the_name(memory, projects, engram):
    work_in(memory, projects, "/job/api (old)", "/job/web")
    with pytest.raises(EngramError, match="no project"):
        memory.library.project("api")
    engram("projects", "merge", "web", "api (old)")
    assert [project.name for project in memory.library.projects()] == ["api (old)"]


def test_a_windows_project_is_understood_anywhere(memory, projects):
    for cwd, file in (
        ("C:\\code\\shop", "C:\\code\\shop\\src\\app.py"),
        ("c:\\Code\\shop", "c:/code/shop/src/app.py"),
        ("C:\\code\\shop", "/c/code/shop/src/app.py"),
    ):
        arguments = {"file_path": file, "old_string": "a", "new_string": "b"}
        Transcript(projects, cwd).prompt("work").tool("Edit", arguments).save()
    assert work_in(memory, projects) == {"shop": 3}
    assert [(spot.path, spot.edits) for spot in memory.browse().overview.hotspots(0)] == [("src/app.py", 3)]


def test_a_shared_folder_above_does_not_spoil_a_name(memory, projects):
    assert work_in(memory, projects, "/job/x/job/api", "/job/x/fun/api") == {"api (job)": 1, "api (fun)": 1}


def test_an_excluded_or_forgotten_project_takes_its_subfolders_along(memory, projects, engram):
    work_in(memory, projects, "/w/diary")
    engram("forget", "diary", "--yes")
    engram("config", "set", "exclude.projects", "Payroll")
    assert work_in(memory, projects, "/w/payroll/tax", "/w/diary/2026", "/w/shop") == {"shop": 1}


@pytest.mark.parametrize(
    "remote",
    [
        "git@example.com:Team/shop.git",
        "ssh://git@example.com:22/team/shop",
        "https://user:p@ss@example.com/team/shop.git/",
        "https://example.com/team/shop?token=abc",
        "example.com/team/shop",
    ],
)
def test_one_spelling_for_a_remote(remote):
    assert canonical(remote) == "example.com/team/shop"


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/w/shop/src/../a.py", "a.py"),
        ("/w/shop/.claude/worktrees/x/src/a.py", "src/a.py"),
        ("/w/shopping/a.py", "/w/shopping/a.py"),
    ],
)
def test_a_file_is_named_within_its_project(path, expected):
    assert project_path(path, ["/w/shop"]) == expected
