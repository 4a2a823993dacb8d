"""How times, counts and lists are written for people."""

from collections.abc import Sequence
from datetime import datetime


def iso(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")


def day(at: float) -> str:
    return iso(at)[:10]


def clock_time(at: float) -> str:
    return f"{datetime.fromtimestamp(at):%H:%M}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def listed(names: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    *first, last = names
    return f"{', '.join(first)} {conjunction} {last}" if first else last
