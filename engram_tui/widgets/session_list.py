"""A list whose rows unfold: a run of minor sessions into its sessions, a search result into its messages."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from textual.content import Content
from textual.message import Message

from engram_store.model.labels import counted
from engram_store.model.records import Document, Passage
from engram_store.model.speakers import speaker_heading
from engram_store.queries.folding import Fold, folded
from engram_store.text.markdown import plain_text
from engram_tui.ui.keys import Key, bindings
from engram_tui.widgets.documents import DocumentList, ListEntry
from engram_tui.widgets.text import FAINT, MUTED, SPEAKER_COLOURS, fit, line, short_date, short_moment, spread

_FIRST_MESSAGES = 5
_MORE_MESSAGES = 20
_SPEAKER_WIDTH = 14
_BRANCH = Content.styled("  ├ ", FAINT)
_TRUNK = Content.styled("  │ ", FAINT)
_LAST_BRANCH, _NO_TRUNK = Content.styled("  ╰ ", FAINT), Content("    ")


class FoldEntry(ListEntry, frozen=True, kw_only=True):
    """Its document is the first of the fold's sessions."""

    fold: Fold

    @property
    def key(self) -> Hashable:
        return "fold", self.fold.sessions[-1].id


class MemberEntry(ListEntry, frozen=True):
    """A session of an unfolded fold."""


class MessageEntry(ListEntry, frozen=True, kw_only=True):
    passage: Passage

    @property
    def key(self) -> Hashable:
        return self.ref


class MoreEntry(ListEntry, frozen=True, kw_only=True):
    """Stands for the matching messages that are not listed yet."""

    listed: int
    total: int

    @property
    def key(self) -> Hashable:
        return "more", self.document.id, self.listed


def folded_entries(sessions: Sequence[Document]) -> list[ListEntry]:
    return [
        FoldEntry(row.sessions[0], fold=row) if isinstance(row, Fold) else ListEntry(row)
        for row in folded(sessions)
    ]


def message_entries(document: Document, passages: Sequence[Passage], total: int) -> list[ListEntry]:
    entries: list[ListEntry] = [
        MessageEntry(document, each.text, each.ref, passage=each) for each in passages
    ]
    if total > len(passages):
        entries.append(MoreEntry(document, listed=len(passages), total=total))
    return entries


class SessionList(DocumentList):
    BINDINGS = bindings(
        "Sessions",
        Key("right,l", "unfold", "Unfold the row into its messages or sessions", footer="unfold"),
        Key("left,h", "fold", "Fold the row", footer="fold"),
    )

    @dataclass
    class MessagesWanted(Message):
        """Answer it with `unfold`."""

        entry: ListEntry
        limit: int

    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[ListEntry] = ()  # the rows that lie in no other
        self._unfolded: dict[Hashable, Sequence[ListEntry]] = {}

    @property
    def document(self) -> Document | None:
        return None if isinstance(self.current, FoldEntry) else super().document

    def show(self, items: Sequence[ListEntry], keep_cursor: bool = True) -> None:
        """With a kept cursor, what was unfolded stays so."""
        self.entries = [each for each in items if not _is_nested(each)]
        if not keep_cursor:
            self._unfolded = {}
        self._refill_folds(self.document if keep_cursor else None)
        rows = [row for entry in self.entries for row in (entry, *self._unfolded.get(entry.key, ()))]
        starts_afresh = not (keep_cursor and self.items)
        super().show(rows, keep_cursor)
        if starts_afresh:  # on the latest real work
            self.move_to(next((at for at, row in enumerate(rows) if not isinstance(row, FoldEntry)), 0))

    def unfold(self, entry: ListEntry, rows: Sequence[ListEntry]) -> None:
        """The cursor goes to the first new row, if it has not left meanwhile."""
        follows = self._outer_entry == entry
        known = self._unfolded.get(entry.key, ())
        self._unfolded[entry.key] = rows
        self.show(self.entries)
        if follows and rows:
            place = self.items.index(entry)
            self.reveal(place + len(rows))
            self.move_to(place + max(len(known), 1), announce=True)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        parent = self._outer_entry
        if action == "fold":
            return parent is not None and parent.key in self._unfolded
        if action == "unfold":
            return parent is not None and parent.key not in self._unfolded and self._unfolds(parent)
        return super().check_action(action, parameters)

    def action_unfold(self) -> None:
        if isinstance(entry := self._outer_entry, FoldEntry):
            self.unfold(entry, _members(entry))
        elif entry:
            self.post_message(self.MessagesWanted(entry, _FIRST_MESSAGES))

    def action_fold(self) -> None:
        if entry := self._outer_entry:
            self.move_to(self.items.index(entry))
            self._unfolded.pop(entry.key, None)
            self.show(self.entries)
            self.refresh_bindings()

    def action_open(self) -> None:
        entry, parent = self.current, self._outer_entry
        if isinstance(entry, MoreEntry) and parent:
            self.post_message(self.MessagesWanted(parent, entry.listed + _MORE_MESSAGES))
        elif not isinstance(entry, FoldEntry):
            super().action_open()
        elif entry.key in self._unfolded:
            self.action_fold()
        else:
            self.action_unfold()

    def draw(self, entry: ListEntry, width: int) -> list[Content]:
        if _is_nested(entry):
            is_last = any(rows and rows[-1] == entry for rows in self._unfolded.values())
            margins = (_LAST_BRANCH, _NO_TRUNK) if is_last else (_BRANCH, _TRUNK)
            rows = self._nested(entry, width - _BRANCH.cell_length)
            return [margin + row for margin, row in zip(margins, rows, strict=False)]
        sign = "▾ " if entry.key in self._unfolded else "▸ "
        if isinstance(entry, FoldEntry):
            return _fold_row(sign, entry.fold, width)
        if not self.words:
            return super().draw(entry, width)
        title, detail = super().draw(entry, width - 2)
        return [Content.styled(sign, FAINT) + title, detail]

    @property
    def _outer_entry(self) -> ListEntry | None:
        """The row under the cursor, or the one that it lies in."""
        above = (self.items[index] for index in range(self.cursor, -1, -1)) if self.items else iter(())
        return next((each for each in above if not _is_nested(each)), None)

    def _unfolds(self, entry: ListEntry) -> bool:
        return isinstance(entry, FoldEntry) or bool(self.words)

    def _refill_folds(self, current: Document | None) -> None:
        """A fold may have grown, even over the session under the cursor, which must stay in view."""
        for entry in self.entries:
            if isinstance(entry, FoldEntry):
                has_cursor = current and any(each.id == current.id for each in entry.fold.sessions)
                if has_cursor or entry.key in self._unfolded:
                    self._unfolded[entry.key] = _members(entry)

    def _nested(self, entry: ListEntry, width: int) -> list[Content]:
        if isinstance(entry, MoreEntry):
            return [line(f"… {counted(entry.total - entry.listed, 'more message')}", MUTED)]
        if isinstance(entry, MessageEntry):
            return self._message(entry.passage, width)
        return super().draw(entry, width)

    def _message(self, passage: Passage, width: int) -> list[Content]:
        """Who wrote it and when, beside two lines of it."""
        room = max(width - _SPEAKER_WIDTH, 8)
        text = passage.text if passage.origin == "tool" else plain_text(passage.text)
        snippet = self.marked(self.highlighter.snippet(line(text).plain, 2 * room - 8), "$foreground 85%")
        first, *rest = snippet.wrap(room) or [Content()]
        second = Content(" ").join(each.rstrip() for each in rest)
        speaker = speaker_heading(
            passage.origin if passage.kind in ("section", "recollection") else passage.kind
        )
        name = line(speaker, SPEAKER_COLOURS.get(passage.kind, MUTED))
        when = line(short_moment(passage.at) if passage.origin != "note" else "", FAINT)
        return [fit(name, _SPEAKER_WIDTH) + first, fit(when, _SPEAKER_WIDTH) + second]


def _is_nested(entry: ListEntry) -> bool:
    return isinstance(entry, MemberEntry | MessageEntry | MoreEntry)


def _members(entry: FoldEntry) -> list[ListEntry]:
    return [MemberEntry(session) for session in entry.fold.sessions]


def _fold_row(sign: str, fold: Fold, width: int) -> list[Content]:
    last = short_date(fold.sessions[0].ended)
    first = short_date(fold.sessions[-1].ended)
    dates = line(last if first == last else f"{first} – {last}", FAINT)
    titles = " · ".join(dict.fromkeys(session.title for session in fold.sessions[:8]))
    return [spread(Content.styled(sign + fold.title, MUTED), dates, width), "  " + line(titles, FAINT)]
