"""A preview of the document under a list's cursor, at the passage that matched."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

from msgspec import Struct
from textual.content import Content
from textual.strip import Strip

from engram_store.model.labels import clock_time
from engram_store.model.records import Document, Passage
from engram_store.model.refs import Ref
from engram_store.model.speakers import speaker_heading
from engram_store.recall.highlight import Highlighter
from engram_store.text.markdown import styled_runs
from engram_store.text.plain import one_line
from engram_tui.widgets.canvas import Canvas
from engram_tui.widgets.documents import ListEntry, facts_of
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.text import (
    FAINT,
    MUTED,
    RUN_STYLES,
    SPEAKER_COLOURS,
    fit,
    line,
    long_moment,
    marked,
    plain,
    tail,
)

_FOLLOWING = 12
_LONGEST_PASSAGE = 1200
_ROOM_FOR_CONTEXT = 16  # rows


class PreviewContent(Struct, frozen=True):
    document: Document
    highlighter: Highlighter
    asked: Passage | None  # the prompt that led to the match
    passages: list[Passage]  # the match first, if there is one
    matched: bool


def _read_preview(
    read: Callable[[Document], list[Passage]], entry: ListEntry, words: Sequence[str]
) -> PreviewContent:
    passages = [each for each in read(entry.document) if each.kind != "title"]
    match = _holding(passages, Ref.parse(entry.ref))
    story = sorted((each for each in passages if each.origin != "tool" or each is match), key=lambda p: p.at)
    start = story.index(match) if match else 0
    prompts = [each for each in story[: start + 1] if each.kind == "prompt"]
    asked = prompts[-1] if prompts and prompts[-1] is not match and match else None
    return PreviewContent(
        entry.document, Highlighter(words), asked, story[start : start + _FOLLOWING], bool(match)
    )


def _holding(passages: list[Passage], ref: Ref | None) -> Passage | None:
    """The passage that a span of evidence starts in."""
    if ref is None:
        return None
    own = ((each, Ref.parse(each.ref)) for each in passages if f"@{ref.anchor}:" in each.ref)
    starts = {span.start: each for each, span in own if span and span.start <= ref.start}
    return starts[max(starts)] if starts else None


def _lightly_styled(text: str) -> Content:
    """Markdown's commonest marks become styles. The reader renders the rest."""
    return Content.assemble(*((run.text, RUN_STYLES[run.style]) for run in styled_runs(text)))


class _Page(Canvas):
    DEFAULT_CSS = "_Page { height: 1fr; margin: 0 1; }"

    def __init__(self) -> None:
        super().__init__()
        self.preview: PreviewContent | None = None
        self._lines: list[Strip] = []

    def show(self, preview: PreviewContent | None) -> None:
        self.preview, self._lines = preview, []
        for block in self._blocks(preview) if preview and self.size.width > 4 else ():
            self._lines += [self.painted(each, self.size.width) for each in (*block, Content(""))]
            if len(self._lines) >= self.size.height - 1:  # a heading alone on the last line says nothing
                break
        self.refresh()

    def on_resize(self) -> None:
        self.show(self.preview)

    def notify_style_update(self) -> None:
        super().notify_style_update()
        self.call_later(self.on_resize)

    def line_at(self, y: int, width: int) -> Strip | None:
        return self._lines[y] if y < len(self._lines) else None

    def _blocks(self, preview: PreviewContent) -> Iterator[list[Content]]:
        document, roomy = preview.document, self.size.height >= _ROOM_FOR_CONTEXT
        if roomy:
            yield self._wrapped(line(document.title, "bold"))[:3] + _about(document, self.size.width)
        if not preview.matched and document.kind == "session" and document.summary:
            parts = ((label, line(text).plain) for label, text in document.summary_parts.items())
            summary = (f"**{label}:** {text}" if label else text for label, text in parts)
            yield self._wrapped(_lightly_styled("\n".join(summary)))
        if preview.asked and roomy:
            yield self._quoted(preview.asked, one_line(preview.asked.text, 2 * self.size.width - 12), False)
        for index, passage in enumerate(preview.passages):
            is_match = preview.matched and index == 0
            yield self._quoted(
                passage, passage.text if is_match else passage.text[:_LONGEST_PASSAGE], is_match
            )

    def _quoted(self, passage: Passage, text: str, is_match: bool) -> list[Content]:
        name = speaker_heading(passage.kind)
        colour = SPEAKER_COLOURS.get(passage.kind, MUTED)
        heading = line(passage.heading if passage.origin == "note" else name, f"bold {colour}")
        if passage.origin != "note":
            heading += Content.styled(f"  {clock_time(passage.at)}", FAINT)
        gap = "\n\n" if self.size.height >= _ROOM_FOR_CONTEXT else "\n"
        safe = re.sub(r"\n\s*\n", gap, plain(text).plain.strip())
        if passage.kind == "question":  # it is stored as a title, as a question and with its answer
            asked, _, rest = safe.partition("\n")
            safe = f"{asked}\n{rest.replace(asked, '').lstrip()}".replace("\n →", "\n→")
        body = Content(safe) if passage.origin == "tool" else _lightly_styled(safe)
        highlighter = self.preview.highlighter if self.preview else Highlighter(())
        lines = self._wrapped(marked(body, highlighter.spans(body.plain)), indent=2)
        if is_match:
            lines = _from_match(lines, highlighter, self.size.height // 4)
        rule = Content.styled("┃ ", "$accent") if is_match else Content.styled("│ ", "$foreground 15%")
        return [rule + each for each in ([fit(heading, self.size.width - 2)] if heading else []) + lines]

    def _wrapped(self, content: Content, indent: int = 0) -> list[Content]:
        return content.wrap(self.size.width - indent)


def _from_match(lines: list[Content], highlighter: Highlighter, lead: int) -> list[Content]:
    """Starting a little above the line that has most of the words."""

    def variety(index: int) -> int:
        text = lines[index].plain
        return len({text[start:end].lower() for start, end in highlighter.spans(text)})

    start = max(range(len(lines)), key=variety, default=0) - lead
    return [Content.styled("…", MUTED), *lines[start + 1 :]] if start > 0 else lines


def _about(document: Document, width: int) -> list[Content]:
    place = document.branch if document.kind == "session" else tail(document.path, width - 26)
    when = " · ".join(filter(None, (long_moment(document.ended), place)))
    return [fit(facts_of(document), width), fit(line(when, MUTED), width)]


class Preview(Pane):
    def __init__(self, title: str = "Preview") -> None:
        self._page = _Page()
        super().__init__(self._page, title=title)
        # While someone types, the best hit seldom changes.
        self._passages = lru_cache(4)(lambda document: self.memory.library.passages(document))

    def follow(self, entry: ListEntry | None, words: Sequence[str] = ()) -> None:
        self.load(
            partial(_read_preview, self._passages, entry, words) if entry else lambda: None, self._page.show
        )
