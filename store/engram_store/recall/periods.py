"""The times that a question names: "yesterday", "last week", "3 days ago", "in April", 2026-05-01."""

import re
from contextlib import suppress
from datetime import date, timedelta

from msgspec import Struct

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_DAYS = {"day": 1, "week": 7, "month": 30, "year": 365}
_COUNTS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "a few": 3}
_UNIT = f"(?P<unit>{'|'.join(_DAYS)})"
_MONTH = "|".join(month for month in _MONTHS if month != "may")
_NEAR = re.compile(r"\b(?:today|this morning|(?P<before>yesterday|last night))\b", re.IGNORECASE)
_RECENT = re.compile(rf"\b(?P<which>this|last|past) {_UNIT}\b", re.IGNORECASE)
_AGO = re.compile(rf"\b(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)}) {_UNIT}s? ago\b", re.IGNORECASE)
_NAMED = re.compile(rf"\b(?P<month>{_MONTH}|(?<=in )may)(?: (?P<year>20\d\d))?\b", re.IGNORECASE)
_ISO = re.compile(r"\b20\d\d-\d\d-\d\d\b")


class Period(Struct, frozen=True):
    """Local days, the last included."""

    first: date
    last: date


def find_period(text: str, today: date) -> tuple[Period | None, str]:
    """The first period named, and the text without it. The bounds are generous, as memory is."""
    for pattern, read in ((_ISO, _day), (_AGO, _ago), (_RECENT, _recent), (_NEAR, _near), (_NAMED, _month)):
        if match := pattern.search(text):
            with suppress(ValueError, LookupError, OverflowError):
                return read(match, today), f"{text[: match.start()]} {text[match.end() :]}"
    return None, text


def _day(match: re.Match[str], today: date) -> Period:
    day = date.fromisoformat(match[0])
    return Period(day, day)


def _near(match: re.Match[str], today: date) -> Period:
    day = today - timedelta(bool(match["before"]))
    return Period(day, day)


def _ago(match: re.Match[str], today: date) -> Period:
    count, unit = _COUNTS.get(match["count"].lower()) or int(match["count"]), _DAYS[match["unit"].lower()]
    day, doubt = today - timedelta(count * unit), timedelta(max(unit // 2, count * unit // 3))
    return Period(day - doubt, day + doubt)


def _recent(match: re.Match[str], today: date) -> Period:
    """Last week may be the last seven days or the calendar week before this one, so it takes in both."""
    unit = match["unit"].lower()
    begun = {"day": 0, "week": today.weekday(), "month": today.day - 1, "year": today.timetuple().tm_yday - 1}
    return Period(today - timedelta(begun[unit] + _DAYS[unit] * (match["which"].lower() != "this")), today)


def _month(match: re.Match[str], today: date) -> Period:
    month = _MONTHS.index(match["month"].lower()) + 1
    first = date(int(match["year"] or today.year - (month > today.month)), month, 1)
    return Period(first, (first + timedelta(31)).replace(day=1) - timedelta(1))
