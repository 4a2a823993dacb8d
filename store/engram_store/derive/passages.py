"""Cut events and notes into passages."""

from collections.abc import Iterator

from engram_store.model.chats import Recollection
from engram_store.model.events import event_text
from engram_store.model.records import Event, NoteVersion, Origin, Outline, Passage
from engram_store.model.refs import LANE_SHIFT, MAX_PIECES, PIECE_BITS, TITLE_ANCHOR, Lane, first_id

PROSE_SIZE = 1200
TOOL_SIZE = 4000

_BREAKS = ("\n\n", "\n", ". ", " ")
_SPEAKERS: dict[str, Origin] = {
    "prompt": "person",
    "reply": "assistant",
    "brief": "assistant",
    "recap": "assistant",
}
_SPOKEN_ACTIONS: dict[str, Origin] = {"plan": "assistant", "delegate": "assistant", "question": "person"}
_INDEXED_NOTICES = {"task", "pull-request"}


def spans(text: str, size: int, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """Pieces of about `size` characters that end at the strongest break in reach."""
    end = len(text) if end is None else end
    while end - start > size * 5 // 4:
        earliest, latest = start + size // 2, start + size
        found = ((text.rfind(mark, earliest, latest), mark) for mark in _BREAKS)
        cut = next((at + len(mark) for at, mark in found if at >= 0), latest)
        if text.endswith("-\n", start, cut):  # a hyphenated word is indexed whole only within one passage
            cut = text.rfind(" ", earliest, cut) + 1 or cut
        yield start, cut
        start = cut
    if start < end:
        yield start, end


def event_passages(session_id: str, event_id: int, event: Event) -> list[Passage]:
    origin = _origin(event)
    if origin is None:
        return []
    text = event_text(event)
    lane, size = (Lane.TOOL, TOOL_SIZE) if origin == "tool" else (Lane.PROSE, PROSE_SIZE)
    base, kind = event_id | lane << LANE_SHIFT, event.action.kind if event.action else event.kind
    anchor = f"{session_id}@{event.key}"
    if 0 < len(text) <= size:
        return [Passage(base, f"{anchor}:0-{len(text)}", origin, kind, event.at, "", text)]
    pieces = spans(text, max(size, 2 * len(text) // MAX_PIECES + 2))
    return [
        Passage(base + piece, f"{anchor}:{start}-{end}", origin, kind, event.at, "", text[start:end])
        for piece, (start, end) in enumerate(pieces)
    ]


def _origin(event: Event) -> Origin | None:
    if event.action:
        return _SPOKEN_ACTIONS.get(event.action.kind, "tool")
    if event.kind == "notice":
        return "tool" if event.label in _INDEXED_NOTICES else None
    return _SPEAKERS.get(event.kind)


def note_passages(
    number: int, note_id: str, version: NoteVersion, outline: Outline, at: float
) -> list[Passage]:
    base, text = first_id(number, Lane.PROSE), version.text
    pieces = (
        (" › ".join(dict.fromkeys((outline.title, *section.headings))), start, end)
        for section in outline.sections
        for start, end in spans(text, PROSE_SIZE, section.start, section.end)
    )
    return [
        Passage(
            base + index,
            f"{note_id}@{version.anchor}:{start}-{end}",
            "note",
            "section",
            at,
            heading,
            text[start:end],
        )
        for index, (heading, start, end) in enumerate(pieces)
    ]


def chat_passages(number: int, recollections: list[Recollection]) -> list[Passage]:
    base = first_id(number, Lane.PROSE)
    return [
        Passage(base + (index << PIECE_BITS), each.ref, each.origin, "recollection", each.at, "", each.text)
        for index, each in enumerate(recollections)
    ]


def title_passage(number: int, document_id: str, origin: Origin, at: float, text: str) -> Passage:
    return Passage(
        first_id(number), f"{document_id}@{TITLE_ANCHOR}:0-{len(text)}", origin, "title", at, "", text
    )
