"""The notes that agents keep for themselves: instruction files and auto memory."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from engram_store.ingest.walk import walk

_PROJECT_FILES = ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md", "GEMINI.md", ".claude/CLAUDE.md")


def instruction_files(project_roots: Iterable[Path]) -> Iterator[Path]:
    """The user's own instruction files, then each project's; each real file once."""
    seen: set[str] = set()
    for path in _candidates(project_roots):
        if _is_file(path) and (real := os.path.realpath(path)) not in seen:
            seen.add(real)
            yield path


def is_agent_memory(path: Path) -> bool:
    """Whether this is a Markdown file under Claude Code's projects/<folder>/memory/."""
    folders = path.parts[:-1]
    return _is_markdown(path) and ("projects", "memory") in zip(folders, folders[2:], strict=False)


def _candidates(project_roots: Iterable[Path]) -> Iterator[Path]:
    claude = _folder("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    yield claude / "CLAUDE.md"
    yield from _rules(claude)
    yield _folder("CODEX_HOME", Path.home() / ".codex") / "AGENTS.md"
    yield _folder("GEMINI_CLI_HOME", Path.home()) / ".gemini" / "GEMINI.md"
    for root in project_roots:
        if root.is_absolute() and os.access(root, os.F_OK):  # not so for a project of another machine
            yield from (root / name for name in _PROJECT_FILES)
            yield from _rules(root / ".claude")


def _rules(claude: Path) -> Iterator[Path]:
    return walk(claude / "rules", _is_markdown, lambda _folder, _error: None, gitignore=False)


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _is_markdown(path: Path) -> bool:
    return path.suffix.lower() == ".md"


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
