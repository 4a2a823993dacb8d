"""One decision as a tree of causes, rejected options, outcomes and successors."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from textual.content import Content

from engram_store.decisions.describe import option_text, relatives, speaker
from engram_store.model.decisions import Decision, Episode, Outcome, Related
from engram_store.text.markdown import plain_text
from engram_store.text.plain import fold
from engram_tui.screens.decisions.marks import gauge, glyph, status_word, title_style
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import FAINT, MUTED, line, plain, short_date

_AIRY_FROM = 24  # rows; with fewer, no blank line parts the branches
_NARROWEST = 12
_GOOD = {"committed": "●", "tests passed": "✓", "reported": "›"}


class EpisodeNode(Struct):
    """`enter` opens another `decision`, or else the words at `ref`, or else this decision's own."""

    label: Content
    detail: Content | None = None
    mark: Content | None = None
    ref: str = ""
    decision: str = ""
    children: list["EpisodeNode"] = []


class TreeLine(Struct):
    content: Content
    node: EpisodeNode
    number: int


class EpisodeTree(Rows[TreeLine]):
    DEFAULT_CLASSES = "-quiet"

    def __init__(self) -> None:
        super().__init__(lambda each, _: each.content, lambda each: each.number, id="tree")
        self.episode: Episode | None = None
        self._place = ""

    def show_episode(self, episode: Episode | None, place: str = "") -> None:
        same = bool(episode and self.episode and episode.decision.id == self.episode.decision.id)
        self.episode, self._place = episode, place
        self._lay_out(keep_cursor=same)

    def on_resize(self) -> None:
        self._lay_out(keep_cursor=True)

    def _lay_out(self, keep_cursor: bool) -> None:
        width = self.size.width - 3  # the cursor's bar, a margin and a scrollbar
        lines = (
            _lines(self.episode, self._place, width, self.size.height >= _AIRY_FROM) if self.episode else ()
        )
        self.show([TreeLine(*each, number) for number, each in enumerate(lines)], keep_cursor)


def _lines(episode: Episode, place: str, width: int, airy: bool) -> Iterator[tuple[Content, EpisodeNode]]:
    decision = episode.decision
    root = EpisodeNode(line(decision.chosen, f"bold {title_style(decision) or '$text-primary'}"))
    facts = [line(place, "$text-secondary")] if place else []
    facts += [line(each, MUTED) for each in (short_date(decision.at), f"by {speaker(decision)}")]
    standing = [gauge(decision), status_word(decision), line(decision.category, MUTED)]
    dot = Content.styled(" · ", FAINT)
    asked = [line(decision.subject, MUTED)] if decision.signal == "question" else []
    for part in (*asked, root.label, dot.join(facts), dot.join(standing)):
        yield from ((each, root) for each in _wrapped(part, width))
    yield from _drawn(_branches(episode), "", width, airy)


def _drawn(
    nodes: Sequence[EpisodeNode], indent: str, width: int, airy: bool = False
) -> Iterator[tuple[Content, EpisodeNode]]:
    for node in nodes:
        joint, below = ("└─ ", "   ") if node is nodes[-1] else ("├─ ", "│  ")
        if airy:
            yield Content.styled("│", FAINT), node
        mark = node.mark + " " if node.mark else Content()
        room = width - len(indent + joint) - mark.cell_length
        rows = [row for part in (node.label, node.detail) if part for row in _wrapped(part, room)]
        yield Content.styled(indent + joint, FAINT) + mark + rows[0], node
        hanging = Content.styled(indent + below + " " * mark.cell_length, FAINT)
        yield from ((hanging + row, node) for row in rows[1:])
        yield from _drawn(node.children, indent + below, width)


def _wrapped(content: Content, width: int) -> list[Content]:
    return [each.rstrip() for each in content.wrap(max(width, _NARROWEST))]


def _branches(episode: Episode) -> list[EpisodeNode]:
    decision = episode.decision
    around = {name: _nested(group) for name, group in relatives(episode).items()}
    groups = {
        "caused by": around.pop("caused by"),
        "rejected": [_rejected(decision, index) for index in range(len(decision.rejected))],
        "outcomes": [_outcome(each) for each in decision.outcomes],
        **around,
        "also from": [
            EpisodeNode(line(text, f"italic {MUTED}"), ref=each.ref)
            for each in decision.excerpts
            if fold(text := plain_text(each.text).strip()) != fold(plain_text(decision.chosen))
        ],
        "said again": [
            EpisodeNode(_dated(line(each.chosen), each.at), ref=each.ref) for each in episode.restatements
        ],
    }
    reason = [EpisodeNode(_heading("reason"), line(decision.reason))] if decision.reason else []
    words = plain(f"“{plain_text(decision.quote)}”".replace("\n\n", "\n"), f"italic {MUTED}")
    quote = [EpisodeNode(_heading("quote"), words)] if decision.ref else []
    return [
        *reason,
        *(EpisodeNode(_heading(name), children=each) for name, each in groups.items() if each),
        *quote,
    ]


def _heading(name: str) -> Content:
    return line(name.capitalize(), "bold")


def _dated(label: Content, at: float) -> Content:
    return label + Content.styled(f"  {short_date(at)}".replace(" ", "\N{NO-BREAK SPACE}"), FAINT)


def _rejected(decision: Decision, index: int) -> EpisodeNode:
    each = decision.rejected[index]
    why = "taken up later" if index in decision.lifted else each.concern
    return EpisodeNode(line(option_text(each)), line(why, MUTED), Content.styled("✗", "$text-error"))


def _outcome(outcome: Outcome) -> EpisodeNode:
    mark = (_GOOD[outcome.kind], "$text-success") if outcome.kind in _GOOD else ("✗", "$text-error")
    kind = f"{outcome.kind} by an agent" if outcome.by == "agent" else outcome.kind
    return EpisodeNode(
        line(kind) + "  " + line(outcome.text, MUTED), mark=Content.styled(*mark), ref=outcome.ref
    )


def _nested(group: list[Related]) -> list[EpisodeNode]:
    levels: list[list[EpisodeNode]] = [[]]
    for each in group:
        other = each.decision
        label = _dated(line(other.chosen, title_style(other)), other.at)
        node = EpisodeNode(label, line(each.evidence, MUTED), glyph(other), decision=other.id)
        levels[each.depth - 1].append(node)
        levels[each.depth :] = [node.children]
    return levels[0]
