"""Stored text made safe to show, and figures made short. Never hand a widget a stored `str`: it is markup."""

from collections.abc import Iterable
from datetime import date, datetime
from pathlib import Path

from textual.content import Content, Span

from engram_store.model.labels import clock_time
from engram_store.text.plain import strip_controls

MUTED = "$foreground 65%"
FAINT = "$foreground 46%"
KEY = "bold $text-accent"
RUN_STYLES = {"text": "", "strong": "bold", "code": "$text-secondary", "block": "$text-secondary"}
SPEAKER_COLOURS = {"prompt": "$text-primary", "reply": "$text-secondary"}
MATCH = "bold underline $text-accent on $accent 15%"


def plain(text: str, style: str = "") -> Content:
    """Any number of lines."""
    return Content.styled(strip_controls(text).expandtabs(4), style)


def line(text: str, style: str = "") -> Content:
    return Content.styled(" ".join(strip_controls(text).split()), style)


def marked(content: Content, spans: Iterable[tuple[int, int]]) -> Content:
    """With matches highlighted: `marked(content, highlighter.spans(content.plain))`."""
    return content.add_spans([Span(start, end, MATCH) for start, end in spans])


def hint(text: str, style: str = MUTED) -> Content:
    """Quiet advice, in which `backticks` mark keys and commands."""
    parts = enumerate(text.split("`"))
    return Content("").join(plain(part, KEY if index % 2 else style) for index, part in parts)


def fit(content: Content, width: int) -> Content:
    """Cut or padded to exactly this many cells."""
    return content.truncate(width, ellipsis=True, pad=True) if width > 0 else Content("")


def spread(left: Content, right: Content, width: int) -> Content:
    """One line with `right` at its far end. `left` is cut if both do not fit."""
    return fit(left, width - right.cell_length - 1) + " " + right if right else fit(left, width)


def section(title: str, width: int, aside: Content | None = None) -> Content:
    """A title, and a rule from it to the end of the line."""
    left = line(title, f"bold {MUTED}") + " "
    right = " " + aside if aside else Content()
    return (
        left + Content.styled("─" * (width - left.cell_length - right.cell_length), "$foreground 12%") + right
    )


def tail(path: str, width: int) -> str:
    """A path cut at its start, between two folders where it can be, since the end says more."""
    if len(path) <= width:
        return path
    end = path[len(path) - width + 1 :]
    return "…" + end[max(end.find("/"), 0) :]


def elided(name: str, width: int) -> str:
    """A name cut in its middle, since names that begin alike differ at their end."""
    if len(name) <= width:
        return name
    start = width // 2
    return name[:start] + "…" + name[len(name) - (width - start - 1) :]


def home_path(path: Path | str) -> str:
    """With ~ for the home folder."""
    at_home = Path(path).is_relative_to(Path.home())
    return str(Path("~", Path(path).relative_to(Path.home())) if at_home else path)


def dim_folder(path: str, style: str = "$foreground 50%") -> Content:
    """A path in which the file's name stands out."""
    content = line(path)
    return content.stylize(style, 0, content.plain.rfind("/") + 1)


def day_and_month(day: date) -> str:
    """Such as "3 Mar"."""
    return f"{day.day} {day:%b}"


def short_date(at: float) -> str:
    """The time if it was today, else the day, or the month if it was in another year."""
    moment = datetime.fromtimestamp(at)
    if moment.date() == date.today():
        return clock_time(at)
    return day_and_month(moment) if moment.year == date.today().year else f"{moment:%b %Y}"


def short_moment(at: float) -> str:
    """Such as "3 Mar 14:05". Empty if the time is not known."""
    return f"{day_and_month(date.fromtimestamp(at))} {clock_time(at)}" if at > 0 else ""


def relative_date(at: float) -> str:
    """Such as "yesterday" or "3 days ago"; after a week, the date."""
    days = (date.today() - date.fromtimestamp(at)).days
    if 1 < days < 7:
        return f"{days} days ago"
    return {0: f"today {short_date(at)}", 1: "yesterday"}.get(days) or short_date(at)


def long_date(day: date) -> str:
    return f"{day:%a} {day.day} {day:%b %Y}"


def long_moment(at: float) -> str:
    """Such as "Tue 3 Mar 2026, 14:05"."""
    return f"{long_date(date.fromtimestamp(at))}, {clock_time(at)}"


def short_count(count: int) -> str:
    for size, suffix in ((10**9, "B"), (10**6, "M"), (10**3, "k")):
        if count >= size * 0.9995:
            decimals = 1 if count < size * 9.95 else 0
            return f"{count / size:.{decimals}f}{suffix}"
    return str(count)
