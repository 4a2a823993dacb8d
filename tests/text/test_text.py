from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.text.plain import fold, one_line, sentences, strip_controls


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("plain\ttext\né 👩‍💻", "plain\ttext\né 👩‍💻"),
        ("\x1b[1;31mred\x1b[0m\x1b(B", "red"),
        ("\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x07", "link"),
        ("a\r\nb\rc", "a\nb\nc"),
        ("a\x00b\x9bc\u202ed\ud83de\x1b", "abcde"),
    ],
    ids=ascii,
)
def test_strip_controls(text, expected):
    assert strip_controls(text) == expected


@given(st.text("\x1b[]0m;\x07\r\n\\a\x9b"))
def test_only_printable_text_is_left(text):
    assert strip_controls(text).replace("\n", "").isprintable()


def test_one_line_cuts_at_a_word():
    assert one_line(" fix\n the  cart ", 20) == "fix the cart"
    assert one_line("fix the cart, then the queue", 16) == "fix the cart…"
    assert one_line("x" * 30, 5) == "xxxx…"


@given(st.text("ab \n"), st.integers(0, 12))
def test_one_line_keeps_its_limit(text, limit):
    assert len(one_line(text, limit)) <= limit


def test_fold():
    assert fold("Łódź CAFÉ Straße 한글 が") == "lodz cafe strasse 한글 が"


def split(text):
    return [text[start:end] for start, end in sentences(text)]


def test_sentences_of_markdown():
    text = "# Plan\nUse v1.2, e.g. in a.py. Why not?\n\n- one\n2. two\n```sh\nls. ls\n```\n---\n好。是"
    assert split(text) == ["Plan", "Use v1.2, e.g. in a.py.", "Why not?", "one", "two", "好。", "是"]


def test_wrapped_lines_join_and_short_ones_do_not():
    wrapped = "This line runs on until it reaches the margin of the\npage."
    assert split(f"{wrapped}\nfix it\nthen push") == [wrapped, "fix it", "then push"]


@given(st.text("a .\n`-#>|!"))
def test_sentences_are_in_order_and_trimmed(text):
    assert all(first[1] <= second[0] for first, second in pairwise(sentences(text)))
    assert all(sentence and sentence == sentence.strip() for sentence in split(text))
