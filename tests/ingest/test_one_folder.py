"""A folder that goes by two paths is one project, and its files are counted once."""

import pytest

from engram_store.queries.handover import edited_files
from tests.support.stored import ingested, sessions
from tests.support.transcripts import Transcript


@pytest.mark.parametrize(
    ("main", "other", "branch", "is_one"),
    [
        ("/w/shop", "/w/shop/.worktrees/feature/login", "feature/login", True),
        ("/w/shop", "/w/shop/.claude/worktrees/me/fix/tax", "me/fix/tax", True),
        ("/w/shop", "/w/shop/worktrees/login", "login", True),
        ("/w/shop", "/w/shop-feature-login", "feature/login", True),
        ("/w/shop", "/w/shop-api", "api", False),
        ("C:\\code\\Elm", "/mnt/c/code/elm", "main", True),
        ("/home/me/elm", "\\\\wsl.localhost\\Ubuntu\\home\\me\\elm", "main", True),
        ("C:\\code\\Elm", "/mnt/d/code/Elm", "main", False),
    ],
)
def test_two_paths(projects, memory, main, other, branch, is_one):
    Transcript(projects, main).prompt("add a cart").edit("src/cart.py").save()
    Transcript(projects, other, branch=branch).prompt("guard it").edit("src/cart.py").save()
    ingested(memory)
    found = sessions(memory).values()
    assert (len({each.project_id for each in found}) == 1) == is_one
    assert {path for each in found for path in edited_files(each, memory.library.events(each))} == {
        "src/cart.py"
    }
