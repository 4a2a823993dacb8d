"""Find, cite and show a session's edits and commands."""

from collections.abc import Iterable, Iterator
from contextlib import suppress

from engram_store.errors import NotFoundError
from engram_store.library.documents import Library
from engram_store.model.events import event_text
from engram_store.model.labels import counted
from engram_store.model.records import Document, Event
from engram_store.model.refs import Ref
from engram_store.queries.rendering import Line, Style, Styled, line

_DIFF_STYLES: dict[str, Style] = {"+": "green", "-": "red"}


def event_ref(session: Document, event: Event) -> str:
    return str(Ref(session.id, event.key, 0, len(event_text(event))))


def events_named(library: Library, session: Document, keys: Iterable[str]) -> Iterator[Event]:
    """Without those that the scope hides."""
    for key in keys:
        with suppress(NotFoundError):
            if event := library.cite(Ref(session.id, key, 0, 0)).event:
                yield event


def line_counts(added: int, removed: int) -> tuple[Styled, Styled]:
    return Styled(f"+{added}", "green"), Styled(f"-{removed}", "red")


def diff_lines(diff: str, indent: int, most: int | None = None) -> Iterator[Line]:
    lines = diff.split("\n") if diff else []
    for text in lines[:most]:
        yield line(" " * indent, Styled(text, _DIFF_STYLES.get(text[:1], "dim")), separator="")
    if most is not None and len(lines) > most:
        yield line(" " * indent, Styled(f"… {counted(len(lines) - most, 'more line')}", "dim"), separator="")
