"""How times, ids and counts are written for people."""

from datetime import datetime


def iso(at: float) -> str:
    return datetime.fromtimestamp(at).astimezone().isoformat(timespec="seconds")


def day(at: float) -> str:
    return iso(at)[:10]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
