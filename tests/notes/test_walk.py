from pathlib import Path

import pytest

from engram_store.ingest.discover import instruction_files
from engram_store.ingest.walk import walk
from engram_store.sources.agents import is_agent_memory
from engram_store.sources.notes.files import is_note
from tests.support.notes import write_notes


def touch(root, *names):
    return write_notes(root, dict.fromkeys(names, "text"))


def listed(root, **options):
    paths = walk(root, is_note, lambda folder, error: pytest.fail(f"{folder}: {error}"), **options)
    return [path.relative_to(root).as_posix() for path in paths]


def test_hidden_folders_are_skipped_unless_named(tmp_path):
    root = touch(tmp_path / "v", "b.md", "a/z.md", "a.py", ".trash/x.md", "node_modules/m/x.md")
    touch(root / ".claude", "CLAUDE.md", "rules/style.md", "commands/x.md")
    assert listed(root) == [".claude/CLAUDE.md", ".claude/rules/style.md", "a/z.md", "b.md"]
    assert listed(root / ".trash") == ["x.md"]
    assert "commands/x.md" in listed(root / ".claude")


def test_gitignore_applies_from_the_top_of_the_repository_down(tmp_path):
    write_notes(tmp_path, {".gitignore": "kept.md", "repo/.git/HEAD": ""})
    write_notes(
        tmp_path / "repo", {".gitignore": "*.txt\n/docs/build/\n!\n", "docs/a/.gitignore": "!b.txt\n/c.md"}
    )
    docs = touch(tmp_path / "repo/docs", "kept.md", "x.txt", "build/x.md", "a/b.txt", "a/c.md", "a/d/c.md")
    assert listed(docs) == ["a/b.txt", "a/d/c.md", "kept.md"]
    assert listed(docs / "build") == ["x.md"]
    assert len(listed(docs, gitignore=False)) == 6


def test_links_are_followed_and_each_file_comes_once_by_its_own_name(tmp_path):
    root = touch(tmp_path / "v", "real/z.md")
    touch(tmp_path, "elsewhere/far.md", "beside.md")
    links = {"loop": root, "up": tmp_path, "a.md": root / "real/z.md", "alias": root / "real", "self": "self"}
    for name, target in {**links, "shared": tmp_path / "elsewhere"}.items():
        (root / name).symlink_to(target)
    assert listed(root) == ["real/z.md", "shared/far.md"]


def test_a_folder_that_cannot_be_listed_is_reported(tmp_path):
    failed = []
    assert not list(walk(tmp_path / "gone", is_note, lambda folder, _: failed.append(folder)))
    assert failed == [tmp_path / "gone"]


def test_instruction_files_are_the_users_then_each_projects(tmp_path, scratch_home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(touch(tmp_path / "claude", "CLAUDE.md")))
    touch(scratch_home, ".codex/AGENTS.md", ".claude/CLAUDE.md")
    shop = touch(tmp_path / "shop", "CLAUDE.md", "README.md", ".claude/rules/api/errors.md")
    (shop / "AGENTS.md").symlink_to("CLAUDE.md")
    assert list(instruction_files([shop, tmp_path / "gone", shop, Path()])) == [
        tmp_path / "claude/CLAUDE.md",
        scratch_home / ".codex/AGENTS.md",
        shop / "CLAUDE.md",
        shop / ".claude/rules/api/errors.md",
    ]


def test_agent_memory_is_only_the_markdown_in_a_memory_folder():
    project = Path("/h/.claude/projects/-w-shop")
    assert is_agent_memory(project / "memory/MEMORY.md")
    assert not is_agent_memory(project / "memory/scratch.txt")
    assert not is_agent_memory(project / "1234/tool-results/out.md")
