"""Spans of time, and the one parser of the times that people type: in a question, a filter or an option."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from typing import Self

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.patterns import regex

DAY_SECONDS = 24 * 3600

_MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAYS_IN = {"day": 1, "week": 7, "fortnight": 14, "month": 30, "quarter": 91, "year": 365}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_HOURS_IN = {"h": 1, "d": 24, "w": 24 * 7, "m": 24 * 30, "y": 24 * 365}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {"a couple of": 2, "couple of": 2, "a few": 3, "few": 3, "several": 4, "a": 1} | {
    word: count for count, word in enumerate(_NUMBERS, 1)
}
_PARTS_OF_MONTH = {
    **dict.fromkeys(("early", "start of", "beginning of"), (1, 10)),
    **dict.fromkeys(("mid", "middle of"), (11, 20)),
    **dict.fromkeys(("late", "end of"), (21, 31)),
    "first half of": (1, 15),
    "second half of": (16, 31),
    "first week of": (1, 7),
    "second week of": (8, 14),
    "third week of": (15, 21),
    "last week of": (22, 31),
}

_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(_COUNTS)})"
_UNIT = f"(?P<unit>{'|'.join(_DAYS_IN)})"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)}|sept|{'|'.join(month[:3] for month in _MONTHS)})"
_ORDINAL = "(?:st|nd|rd|th)"
_DAY = rf"(?P<day>\d\d?){_ORDINAL}?"
_YEAR = r"(?:,? (?P<year>20\d\d))?"
_PREPOSITION = regex(
    r"\b(?:in|during|since|until|till|before|after|between|from|of|last|this) $", re.IGNORECASE
)
# "What was I up to yesterday?" asks about that day alone.
_OPEN_ENDED = regex(
    r"\b(since|after|before|until|till|(?<!\bi )(?<!\bwe )(?<!\byou )(?<!been )(?<!\bg[eo]t )up to)"
    r" (?:the )?$",
    re.IGNORECASE,
)
_WEEK_OF = regex(r"\bweek of $", re.IGNORECASE)
_RANGE_START = regex(r"\b(?:between|from) $", re.IGNORECASE)
_RANGE_MIDDLE = regex(r" ?(?:and|to|until|till|through|[–-]|\.\.) ?", re.IGNORECASE)
_AGE = regex(r"(\d{1,5})([hdwmy])", re.IGNORECASE)
_DATE_AND_TIME = regex(r"\d{4}-?\d\d-?\d\d[T ]\d.*", re.IGNORECASE)
_IMPOSSIBLE_DATE = (ValueError, LookupError, OverflowError, OSError)


class _NoSuchDayError(ValueError):
    """A day past the end of its month."""


class Period(Struct, frozen=True):
    """Seconds since the epoch, the end excluded. An age such as `7d` is an instant: start equals end."""

    start: float
    end: float

    @classmethod
    def of_days(cls, first: date, last: date) -> Self:
        """Whole local days, the last included."""
        return cls(midnight(first), midnight(last + timedelta(1)))

    @property
    def first(self) -> date:
        return date.fromtimestamp(self.start)

    @property
    def last(self) -> date:
        return date.fromtimestamp(max(self.end - 1, self.start))

    def holds(self, at: float) -> bool:
        return self.start <= at < self.end

    def overlaps(self, started: float, ended: float) -> bool:
        return ended >= self.start and started < self.end


def parse_period(text: str, now: datetime | None = None) -> Period:
    """The value of a filter or an option. `since` takes the period's start, and `until` its end."""
    now, value = now or datetime.now(), text.strip()
    with suppress(*_IMPOSSIBLE_DATE):
        if age := _AGE.fullmatch(value):
            at = now.timestamp() - int(age[1]) * _HOURS_IN[age[2].lower()] * 3600
            return Period(at, at)
        if _DATE_AND_TIME.fullmatch(value):
            at = datetime.fromisoformat(value.upper()).timestamp()
            return Period(at, at)
    # "in" lets a bare "may" or "2025" count as a time, and last-week needs no quotes.
    period, rest = find_period("in " + re.sub(r"(?<=[^\W\d])[-_]", " ", value), now.date())
    if period is None or rest.strip() != "in":
        raise EngramError(f"{text!r} is not a time. Write one like 7d, yesterday, 2026-05 or 2026-05-01.")
    return period


def parse_bounds(since: str, until: str) -> tuple[float | None, float | None]:
    """The values of --since and --until. One that is empty sets no bound."""
    now = datetime.now()
    start = parse_period(since, now).start if since else None
    end = parse_period(until, now).end if until else None
    if start is not None and end is not None and start > end:
        raise EngramError(f"The period ends ({until}) before it starts ({since}).")
    return start, end


def find_period(text: str, today: date) -> tuple[Period | None, str]:
    """The first period that a sentence names, and the sentence without it."""
    named = sorted(_named_periods(text, today), key=lambda each: (each[0], -each[1]))
    if named and (slip := impossible_day(text, today)):  # "February 30" is not February
        named = [each for each in named if each[1] <= slip.start() or each[0] >= slip.end()]
    if not named:
        return None, text
    start, end, period = named[0]
    following = next((each for each in named if each[0] >= end), None)
    if following and _RANGE_MIDDLE.fullmatch(text, end, following[0]):
        end, other = following[1:]
        period = _range(period, other)
        start = opening.start() if (opening := _RANGE_START.search(text, 0, start)) else start
    elif opening := _WEEK_OF.search(text, 0, start) if period.first == period.last else None:
        monday = monday_of(period.first)
        start = opening.start()
        period = Period.of_days(monday, monday + timedelta(6))
    elif opening := _OPEN_ENDED.search(text, 0, start):
        start = opening.start()
        period = _open_ended(opening[1].lower(), period, today)
    return period, f"{text[:start]} {text[end:]}"


def impossible_day(text: str, today: date) -> re.Match[str] | None:
    """The first date in a sentence that lies past the end of its month."""
    for pattern, read in _FORMS:
        for match in _matches(pattern, text) if read in (_iso, _day_of_month) else ():
            with suppress(*_IMPOSSIBLE_DATE):
                try:
                    read(match, today)
                except _NoSuchDayError:
                    return match
    return None


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![\w/.])(?:{pattern})(?![\w/]|\.\w)", text, re.IGNORECASE)


def _named_periods(text: str, today: date) -> Iterator[tuple[int, int, Period]]:
    for pattern, read in _FORMS:
        for match in _matches(pattern, text):
            with suppress(*_IMPOSSIBLE_DATE):
                if days := read(match, today):
                    yield *match.span(), Period.of_days(*days)


def _range(one: Period, other: Period) -> Period:
    return Period(min(one.start, other.start), max(one.end, other.end))


def _open_ended(preposition: str, period: Period, today: date) -> Period:
    if preposition in ("since", "after"):
        start = period.start if preposition == "since" else period.end
        return Period(start, max(start, midnight(today + timedelta(1))))
    return Period(0, period.start if preposition == "before" else period.end)


def monday_of(day: date) -> date:
    return day - timedelta(day.weekday())


def midnight(day: date) -> float:
    """The local time at which the day starts."""
    return datetime.combine(day, time.min).timestamp()


Days = tuple[date, date]  # the first and the last


def _months(year: int, month: int, count: int = 1) -> Days:
    """`month` may lie outside 1 to 12, and then moves the year."""

    def first_of(number: int) -> date:
        return date(year + (number - 1) // 12, (number - 1) % 12 + 1, 1)

    return first_of(month), first_of(month + count) - timedelta(1)


def _date(year: int, month: int, day: int) -> date:
    if 1 <= month <= 12 and _months(year, month)[1].day < day <= 31:
        raise _NoSuchDayError
    return date(year, month, day)


def _count(match: re.Match[str]) -> int:
    word = (match["count"] or "one").lower()
    return _COUNTS.get(word) or int(word)


def _month_number(match: re.Match[str]) -> int:
    return [month[:3] for month in _MONTHS].index(match["month"][:3].lower()) + 1


def _iso(match: re.Match[str], today: date) -> Days:
    year, month = int(match["year"]), int(match["month"])
    day = _date(year, month, int(match["day"] or 1))
    return (day, day) if match["day"] else _months(year, month)


def _days_back(count: int) -> Callable[[re.Match[str], date], Days]:
    return lambda match, today: (today - timedelta(count), today - timedelta(count))


def _ago(match: re.Match[str], today: date) -> Days:
    """People remember an age roughly, so the period reaches a third of it to either side."""
    count, unit = _count(match), _DAYS_IN[match["unit"].lower()]
    day = today - timedelta(count * unit)
    margin = timedelta(max(unit // 2, count * unit // 3))
    return day - margin, min(day + margin, today)


def _up_to_today(match: re.Match[str], today: date) -> Days:
    return today - timedelta(_count(match) * _DAYS_IN[match["unit"].lower()]), today


def _calendar_unit(match: re.Match[str], today: date) -> Days:
    """Weeks start on Monday. "Last week" ends before this one starts."""
    unit = match["unit"].lower()
    back = {"this": 0, "last": 1, "previous": 1}.get(match["which"].lower(), 2)
    if size := _MONTHS_IN.get(unit):
        first, last = _months(today.year, today.month - (today.month - 1) % size - back * size, size)
    else:
        first = monday_of(today) - timedelta(weeks=back)
        last = first + timedelta(6)
    return first, min(last, today)


def _weekend(match: re.Match[str], today: date) -> Days:
    saturday = today - timedelta((today.weekday() - 5) % 7)
    if match[0].lower().startswith("last") and today.weekday() >= 5:
        saturday -= timedelta(7)
    return saturday, min(saturday + timedelta(1), today)


def _weekday(match: re.Match[str], today: date) -> Days:
    weekday = _WEEKDAYS.index(match["weekday"].lower())
    back = (today.weekday() - weekday) % 7
    if "week" in match[0].lower():
        back = today.weekday() - weekday + 7
    elif "last" in match[0].lower():
        back = back or 7
    return today - timedelta(back), today - timedelta(back)


def _day_of_month(match: re.Match[str], today: date) -> Days:
    """With no year, the latest such day that is not in the future."""
    month, day = _month_number(match), int(match["day"])
    year = int(match["year"] or today.year - ((month, day) > (today.month, today.day)))
    if (month, day) == (2, 29) and not match["year"]:
        year -= year % 4
    first, to = _date(year, month, day), int(match.groupdict().get("to") or 0)
    return first, min(first + timedelta(max(to - day, 0)), _months(year, month)[1])


def _day_alone(match: re.Match[str], today: date) -> Days:
    number = int(match["day"])
    day = _months(today.year, today.month - (number > today.day))[0].replace(day=number)
    return day, day


def _whole_month(match: re.Match[str], today: date) -> Days | None:
    """Names such as "may" and "dec" are also words, so they need a year or a preposition."""
    month, which = _month_number(match), (match["which"] or "").lower()
    is_marked = which or match["year"] or _PREPOSITION.search(match.string, 0, match.start())
    if not is_marked and match["month"].lower() not in set(_MONTHS) - {"may"}:
        return None
    is_past_year = month >= today.month if which == "last" else month > today.month
    first, last = _months(int(match["year"] or today.year - is_past_year), month)
    begin, end = _PARTS_OF_MONTH.get(which, (1, 31))
    return first.replace(day=begin), last.replace(day=min(end, last.day))


def _quarter(match: re.Match[str], today: date) -> Days:
    month = 3 * int(match["quarter"]) - 2
    return _months(int(match["year"] or today.year - (month > today.month)), month, 3)


def _whole_year(match: re.Match[str], today: date) -> Days | None:
    is_marked = _PREPOSITION.search(match.string, 0, match.start()) and int(match[0]) <= today.year
    return _months(int(match[0]), 1, 12) if is_marked else None


_FORMS: tuple[tuple[str, Callable[[re.Match[str], date], Days | None]], ...] = (
    (r"(?P<year>(?:19|20)\d\d)[-/](?P<month>\d\d?)(?:[-/](?P<day>\d\d?))?(?!-\d)", _iso),
    (r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)", _iso),
    (r"today|tonight|this (?:morning|afternoon|evening)", _days_back(0)),
    (r"yesterday|last night", _days_back(1)),
    (r"(?:the )?day before yesterday", _days_back(2)),
    (rf"{_COUNT} {_UNIT}s? (?:ago|back)", _ago),
    (rf"(?:the last|(?:the |this )?past) (?:{_COUNT} )?{_UNIT}s?(?! of)", _up_to_today),
    (rf"last {_COUNT} {_UNIT}s?", _up_to_today),
    (r"(?P<which>this|last|previous) (?P<unit>week|month|quarter|year)", _calendar_unit),
    (r"(?:the )?(?P<unit>week|month|quarter|year) (?P<which>before) last", _calendar_unit),
    (r"(?:last|this|(?:over|at|on) the) weekend", _weekend),
    (rf"(?:last |this )?(?P<weekday>{'|'.join(_WEEKDAYS)})(?: (?:of )?last week)?", _weekday),
    (
        rf"{_MONTH}\.? (?:the )?{_DAY}(?:(?: ?[–-] ?| to | and )(?P<to>\d\d?){_ORDINAL}?)?{_YEAR}",
        _day_of_month,
    ),
    (rf"(?:the )?{_DAY} (?:of )?{_MONTH}{_YEAR}", _day_of_month),
    (rf"on the (?P<day>\d\d?){_ORDINAL}(?! \w)", _day_alone),
    (rf"(?:(?:the )?(?P<which>{'|'.join(_PARTS_OF_MONTH)}|last)[ -])?{_MONTH}{_YEAR}", _whole_month),
    (rf"(?:(?<=in )|(?<=during ))Q(?P<quarter>[1-4]){_YEAR}", _quarter),
    (r"20\d\d(?!-)", _whole_year),
)
