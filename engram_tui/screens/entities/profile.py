"""One entity: when it came up, with what, and where."""

from functools import partial
from typing import NamedTuple

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widgets import Static

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.model.records import Document, Scope
from engram_store.queries.profile import Appearance, Profile, Timeline
from engram_store.text.citations import uncited
from engram_store.wiki.articles import ConceptArticle
from engram_tui.screens.entities.curation import CuratingView
from engram_tui.ui.navigation import OpenEntity
from engram_tui.widgets.documents import DocumentList, ListEntry
from engram_tui.widgets.links import LinkPane, LinkRow, decision_links
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import Panel, styles_beside
from engram_tui.widgets.text import MUTED, plain
from engram_tui.widgets.timeline import TimelinePane


class _Shown(NamedTuple):
    profile: Profile
    timeline: Timeline | None
    article: ConceptArticle | None


class ArticlePane(Pane):
    """What a model wrote on the entity, if one has."""

    def __init__(self) -> None:
        self._text = Static()
        super().__init__(VerticalScroll(self._text))
        self.display = False

    def show(self, article: ConceptArticle | None) -> None:
        self.display = article is not None
        if article:
            self._text.update(
                plain(uncited(article.definition) + "\n") + plain(uncited(article.history), MUTED)
            )
            self.retitle("Definition", f"written by {article.author}")


class ProfilePanel(Panel):
    DEFAULT_CSS = styles_beside(__file__)

    def __init__(self) -> None:
        super().__init__()
        self.documents, self._timeline = DocumentList(), TimelinePane()
        self._mentions = Pane(self.documents.add_class("-quiet"), title="Sessions and notes")
        self._neighbours = LinkPane("Mentioned with", when_empty="Nothing else.", fills=True)
        self._decisions = LinkPane("Decisions", lines=2)
        self._article = ArticlePane()
        self._entity = ""

    def compose(self) -> ComposeResult:
        yield self._timeline
        yield self._article
        yield Horizontal(self._mentions, Vertical(self._neighbours, self._decisions, classes="side"))

    def follow(self, name: str, project_id: str) -> None:
        memory, scope = self.memory, Scope(project_id=project_id or None)
        self._mentions.load(partial(_read, memory, name, scope), partial(self._show, name))
        self._decisions.load(
            lambda: decision_links(memory.within(scope).decisions(name)), self._decisions.show
        )

    def _show(self, name: str, shown: _Shown | None) -> None:
        same, self._entity = name == self._entity, name
        if shown is None:
            self._show_nothing(name)
            return
        profile, timeline, article = shown
        self._article.show(article)
        self._timeline.show(profile.entity.name, _figures(profile), timeline)
        self.documents.highlight([profile.entity.name])
        self.documents.show(list(map(_entry, profile.appearances)), keep_cursor=same)
        self._neighbours.show(_neighbour_links(profile))
        if not profile.appearances:
            self._mentions.empty("Not mentioned in this project", "`p` looks in all projects.")

    def _show_nothing(self, name: str) -> None:
        self._timeline.show(name, "", None)
        self._article.show(None)
        self.documents.show([])
        self._neighbours.show([])
        self._mentions.empty(f"{name} is hidden, or nothing mentions it", "`u` undoes what you did to it.")


def _read(memory: Memory, name: str, scope: Scope) -> _Shown | None:
    entities = memory.within(scope).entities
    if (entity := entities.get(name)) is None:
        return None
    profile = entities.profile(entity)
    return _Shown(profile, profile.timeline, memory.wiki.article(entity.key, scope))


def _neighbour_links(profile: Profile) -> list[LinkRow]:
    return [
        LinkRow(each.entity.name, partial(OpenEntity, each.entity.key, each.entity.name), str(each.shared))
        for each in sorted(profile.neighbours, key=lambda each: -each.shared)
    ]


def _entry(appearance: Appearance) -> ListEntry:
    passage = next((each for each in appearance.passages if each.kind != "title"), appearance.passages[0])
    return ListEntry(appearance.document, passage.text, passage.ref)


def _figures(profile: Profile) -> str:
    kinds = [each.document.kind for each in profile.appearances]
    counts = {
        "passage": len(profile.passages),
        "session": kinds.count("session"),
        "note": kinds.count("note"),
    }
    return " · ".join(counted(count, noun) for noun, count in counts.items() if count)


class EntityView(CuratingView):
    FOCUS = "DocumentList"

    def __init__(self, request: OpenEntity) -> None:
        super().__init__()
        self._entity, self._profile = request.name, ProfilePanel()

    @property
    def entity_name(self) -> str:
        return self._entity

    @property
    def document(self) -> Document | None:
        return self._profile.documents.document

    def compose(self) -> ComposeResult:
        yield self._profile

    def reload(self) -> None:
        self._profile.follow(self._entity, self.project_id)
