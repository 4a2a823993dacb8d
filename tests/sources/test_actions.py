import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.sources.actions import absolute, other_action
from engram_store.sources.shell import git_operations, runs_engram


@pytest.mark.parametrize(
    ("command", "verbs", "subject"),
    [
        ("git status", ("status",), ""),
        ("cd web && git -C .. -c a=b add . ; git push 2>&1 | tail", ("add", "push"), ""),
        ("GIT_EDITOR=true /usr/bin/git --no-pager rebase main", ("rebase",), ""),
        ("for b in $(git branch); do git log $b; done", ("branch", "log"), ""),
        (r'git commit -am "Say \"hi\" && go" -m Body', ("commit",), 'Say "hi" && go'),
        ("git commit \\\n  --message='Fix it\n\nBecause'", ("commit",), "Fix it"),
        (
            'git commit -m "$(cat <<\'EOF\'\nFix "it\n\ngit reset\nEOF\n)" && git push',
            ("commit", "push"),
            'Fix "it',
        ),
        ("git commit -F - <<EOF\nFrom stdin\nEOF", ("commit",), "From stdin"),
        ('git commit -m "$MESSAGE"', ("commit",), ""),
        ("git commit --amend --no-edit", ("commit",), ""),
        ('grep "git commit" notes.md # then; git push', (), ""),
        ("cat > run.sh <<'END'\ngit push\nEND", (), ""),
        ("cd git && ls .git", (), ""),
    ],
)
def test_git_operations(command, verbs, subject):
    assert git_operations(command) == (verbs, subject)


@given(
    st.lists(
        st.sampled_from(["git ", "commit ", "-m", "<<E", "\n", "E", '"', "'", "\\", "\x000\x00", " ", "#"])
    )
)
def test_any_command_line_gives_a_subject_of_one_line(pieces):
    assert "\n" not in git_operations("".join(pieces))[1]


def test_running_engram_is_not_mentioning_it():
    running = ["engram search x", "cd a && uv run engram stats | head", "python -m engram_tui brief"]
    mentioning = ["cd engram && make", "grep engram README.md", "pytest tests/engram"]
    assert [command for command in running + mentioning if runs_engram(command)] == running


@pytest.mark.parametrize(
    ("path", "cwd", "expected"),
    [
        ("src/../a.py", "/work/shop", "/work/shop/a.py"),
        ("/etc/hosts", "/work/shop", "/etc/hosts"),
        ("src/a.py", r"C:\work\shop", r"C:\work\shop\src\a.py"),
        (r"D:\other\a.py", "/work/shop", r"D:\other\a.py"),
        ("a.py", r"\\host\share\shop", r"\\host\share\shop\a.py"),
        ("a.py", "", "a.py"),
        ("", "/work/shop", ""),
    ],
)
def test_paths_follow_the_rules_of_their_own_system(path, cwd, expected):
    assert absolute(path, cwd) == expected


def test_a_tool_is_not_described_by_its_password():
    assert other_action("mcp__db__connect", {"password": "swordfish", "host": "db1"}).target == "db1"
    assert other_action("mcp__ci__set", {"value": "swordfish", "name": "DB_PASSWORD"}).target == "DB_PASSWORD"
    assert other_action("mcp__vault__put_secret", {"value": "swordfish", "name": "db"}).target == "db"
