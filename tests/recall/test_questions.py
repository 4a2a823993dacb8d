from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.recall.periods import Period, find_period
from engram_store.recall.question import MOST_WORDS, read_question

WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Yesterday", "2026-03-10", "2026-03-10"),
        ("this week", "2026-03-09", "2026-03-11"),
        ("last week", "2026-03-02", "2026-03-11"),
        ("two weeks ago", "2026-02-21", "2026-03-01"),
        ("in February", "2026-02-01", "2026-02-28"),
        ("in May", "2025-05-01", "2025-05-31"),
        ("december 2024", "2024-12-01", "2024-12-31"),
        ("on 2026-01-05", "2026-01-05", "2026-01-05"),
    ],
)
def test_periods(text, first, last):
    period, rest = find_period(f"the outage {text}", WEDNESDAY)
    assert period == Period(date.fromisoformat(first), date.fromisoformat(last))
    assert [word.key for word in read_question(rest, WEDNESDAY).words] == ["outage"]


@pytest.mark.parametrize("text", ["it may fail", "2026-13-45", "the last weekday"])
def test_what_only_looks_like_a_period(text):
    assert find_period(text, WEDNESDAY) == (None, text)


def test_a_capital_marks_a_name_but_not_at_the_start():
    words = read_question("Wombats in Tasmania? Numbats too. GDPR applies", WEDNESDAY).words
    assert [word.text for word in words if word.is_name] == ["Tasmania", "GDPR"]


@given(st.text())
def test_any_text_is_a_question(text):
    question = read_question(text, WEDNESDAY)
    assert len(question.words) <= MOST_WORDS
    assert {word.key for word in question.words} <= set(question.tokens)
