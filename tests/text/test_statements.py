import pytest

from engram_store.text.statements import gist, statements


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ("Perfect! Use `2**16` in __init__, not Vec<T>.", "Use 2**16 in __init__, not Vec<T>."),
        ("**1. Set the token. Then retry** today", "Set the token. Then retry today"),
        ("[Image #1] rename <user_id> in the route", "rename <user_id> in the route"),
        ("<user_query>fix the cart</user_query>", "fix the cart"),
        ("ok.py fails on --force", "ok.py fails on --force"),
        ("```\nls\n```", "ls"),
    ],
)
def test_gist(message, expected):
    assert gist(message, 200) == expected


def test_only_what_asserts_something_is_a_statement():
    reply = (
        "## The result of it all.\nGreat, **the queue stays in `jobs.db` for now.** Is that fine with you?\n"
        "Let me run the tests again.\n```\nThis line is only output.\n```\n"
        "To empty the queue, run:\n```sh\nmake drain\n```"
    )
    assert statements(reply) == [
        "the queue stays in `jobs.db` for now.",
        "To empty the queue, run: `make drain`",
    ]
