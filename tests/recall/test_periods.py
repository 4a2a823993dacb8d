from contextlib import suppress
from datetime import date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.errors import EngramError
from engram_store.model.periods import Period, find_period, parse_period

NOW = datetime(2026, 3, 11, 15, 30)
WEDNESDAY = NOW.date()


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("Yesterday", "2026-03-10", "2026-03-10"),
        ("the day before yesterday", "2026-03-09", "2026-03-09"),
        ("this week", "2026-03-09", "2026-03-11"),
        ("last week", "2026-03-02", "2026-03-08"),
        ("the week before last", "2026-02-23", "2026-03-01"),
        ("the past week", "2026-03-04", "2026-03-11"),
        ("the last 3 days", "2026-03-08", "2026-03-11"),
        ("last month", "2026-02-01", "2026-02-28"),
        ("last quarter", "2025-10-01", "2025-12-31"),
        ("last year", "2025-01-01", "2025-12-31"),
        ("last weekend", "2026-03-07", "2026-03-08"),
        ("Monday", "2026-03-09", "2026-03-09"),
        ("last Wednesday", "2026-03-04", "2026-03-04"),
        ("Monday last week", "2026-03-02", "2026-03-02"),
        ("two weeks ago", "2026-02-21", "2026-03-01"),
        ("February", "2026-02-01", "2026-02-28"),
        ("May", "2025-05-01", "2025-05-31"),
        ("late Feb", "2026-02-21", "2026-02-28"),
        ("december 2024", "2024-12-01", "2024-12-31"),
        ("June 16", "2025-06-16", "2025-06-16"),
        ("the 3rd of March", "2026-03-03", "2026-03-03"),
        ("Jan 5-9, 2024", "2024-01-05", "2024-01-09"),
        ("2026-01-05", "2026-01-05", "2026-01-05"),
        ("2026-01", "2026-01-01", "2026-01-31"),
        ("2025", "2025-01-01", "2025-12-31"),
        ("since February", "2026-02-01", "2026-03-11"),
        ("between Jan 5 and February 2", "2026-01-05", "2026-02-02"),
    ],
)
def test_periods(text, first, last):
    period, rest = find_period(f"the outage in {text}?", WEDNESDAY)
    assert (str(period.first), str(period.last)) == (first, last)
    assert rest.split() == ["the", "outage", "in", "?"]
    assert parse_period(text, NOW) == period


@pytest.mark.parametrize(
    "text",
    ["it may fail", "2026-13-45", "the last weekday", "port 2024", "dec the counter", "logs/2026-01-05.txt"],
)
def test_what_only_looks_like_a_period(text):
    assert find_period(text, WEDNESDAY) == (None, text)


def test_an_age_and_a_time_of_day_are_instants():
    at = datetime(2026, 3, 11, 13, 30).timestamp()
    assert parse_period("2h", NOW) == parse_period("2026-03-11t13:30", NOW) == Period(at, at)


def test_a_value_needs_no_spaces():
    assert parse_period("last-week", NOW) == Period.of_days(date(2026, 3, 2), date(2026, 3, 8))


@pytest.mark.parametrize("text", ["lastwek", "", "2026-02-30", "yesterday or so", "7", "2026-05-01T99"])
def test_a_value_that_is_no_time_is_refused(text):
    with pytest.raises(EngramError, match="is not a time"):
        parse_period(text, NOW)


@given(
    st.lists(st.sampled_from(["last", "may", "31", "0", "weeks", "ago", "2026-02", "since", "to", "ſept"]))
)
def test_any_words_give_a_period_or_a_refusal(words):
    with suppress(EngramError):
        period = parse_period(" ".join(words), NOW)
        assert period.start <= period.end
