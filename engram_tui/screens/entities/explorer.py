"""The entities tab: a list with each one's profile, the topic map, and the person's own terms."""

import math
from functools import partial

from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.content import Content
from textual.widget import Widget
from textual.widgets import Input

from engram_store.library.terms import term_status
from engram_store.model.records import Document, Term
from engram_store.queries.cloud import EntityStats
from engram_store.queries.questions.entities import ListEntities, ListTopics
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.topics import Topic
from engram_tui.screens.entities.curation import CuratingView
from engram_tui.screens.entities.profile import ProfilePanel
from engram_tui.screens.entities.topics import TopicCard, TopicMap
from engram_tui.ui.keys import Key, bindings
from engram_tui.ui.navigation import OpenEntity
from engram_tui.widgets.filter import FilterBar
from engram_tui.widgets.pane import Pane
from engram_tui.widgets.panel import styles_beside
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.subtabs import SubTabs
from engram_tui.widgets.text import MUTED, fit, line, short_count, spread

_ENTITIES, _TOPICS, _TERMS = "Entities", "Topic map", "Your terms"
_BAR = 6


class EntitiesView(CuratingView):
    DEFAULT_CSS = styles_beside(__file__)
    FOCUS = "#entities"
    BINDINGS = bindings(
        "Entities",
        Key("right_square_bracket", "next_view", "Go to the next view", footer="view"),
        Key("left_square_bracket", "previous_view", "Go to the previous view"),
    )

    def __init__(self) -> None:
        super().__init__()
        self._tabs = SubTabs(_ENTITIES, _TOPICS, _TERMS)
        self._profile = ProfilePanel()
        self._map = TopicMap()
        self._list: Rows[EntityStats] = Rows(self._draw, lambda entity: entity.key, id="entities")
        self._terms: Rows[Term] = Rows(_draw_term, lambda term: term.key)
        self._filter = FilterBar("Filter", self._list)
        self._list_pane = Pane(self._filter, self._list, title=_ENTITIES, classes="list -filtered")
        self._map_pane, self._terms_pane = Pane(self._map, classes="map"), Pane(self._terms, title=_TERMS)
        explorer = Horizontal(self._list_pane, self._profile)
        self._pages = {_ENTITIES: explorer, _TOPICS: self._map_pane, _TERMS: self._terms_pane}
        self._map_pane.display = self._terms_pane.display = False
        self._topic: Topic | None = None  # the list is narrowed to its entities
        self._most = 1

    @property
    def entity_name(self) -> str:
        entity = self._list.current
        return entity.name if entity and self._tabs.current == _ENTITIES else ""

    @property
    def undoable(self) -> str:
        if self._tabs.current != _TERMS:
            return self.last_corrected
        return term.name if (term := self._terms.current) else ""

    @property
    def document(self) -> Document | None:
        return self._profile.documents.document if self._profile.documents.has_focus else None

    def compose(self) -> ComposeResult:
        yield self._tabs
        yield from self._pages.values()

    def reload(self, keep_cursor: bool = True) -> None:
        memory, project_id, text = self.memory, self.project_id, self._filter.text
        if self._tabs.current == _TOPICS:
            self._map_pane.load(lambda: ListTopics().run(memory.browse(project_id)), self._show_topics)
        elif self._tabs.current == _TERMS:
            self._terms_pane.load(lambda: memory.terms.all()[::-1], self._show_terms)
        else:
            self._list_pane.load(
                partial(_entities, memory.browse(project_id), text),
                partial(self._show, keep_cursor),
            )

    async def search_within(self) -> bool:
        self._tabs.choose(_ENTITIES)
        self._turn_page()
        self._filter.enter()
        return True

    def step_back(self) -> bool:
        if self._tabs.current != _ENTITIES:
            return False
        if self._filter.step_back():
            return True
        topic, self._topic = self._topic, None
        if topic:
            self._tabs.choose(_TOPICS)
        return topic is not None

    def action_next_view(self) -> None:
        self._topic = None
        self._tabs.step(1)

    def action_previous_view(self) -> None:
        self._topic = None
        self._tabs.step(-1)

    @on(SubTabs.Changed)
    def _tab_changed(self) -> None:
        self._turn_page()
        self.reload(keep_cursor=self._topic is None)

    def _turn_page(self) -> None:
        """Until the map has its cards, the tabs hold the focus, so that this view's keys still work."""
        for name, page in self._pages.items():
            page.display = name == self._tabs.current
        self._tabs.can_focus = self._tabs.current == _TOPICS
        if self.display and not self._pages[self._tabs.current].has_focus_within:
            targets: dict[str, Widget] = {_ENTITIES: self._list, _TOPICS: self._tabs, _TERMS: self._terms}
            self.screen.set_focus(targets[self._tabs.current])

    @on(Input.Changed)
    def _typed(self) -> None:
        self.reload(keep_cursor=False)

    def _show(self, keep_cursor: bool, found: tuple[list[EntityStats], int]) -> None:
        entities, total = found
        if self._topic:
            members = {entity.key for entity in self._topic.entities}
            entities = [entity for entity in entities if entity.key in members]
        self._most = max((entity.mentions for entity in entities), default=1)
        self._list.show(entities, keep_cursor)
        self._list_pane.retitle(
            self._topic.name if self._topic else f"{_ENTITIES} · {total:,}",
            self._extent(len(entities), total) if entities else "",
        )
        self._profile.display = bool(entities)
        self.set_class(not (entities or self._filter.text), "-empty")
        self._follow()
        if not entities:
            self._list_pane.empty(
                "No entity matches" if self._filter.text else "No entities yet", "`a` teaches one."
            )

    def _extent(self, listed: int, total: int) -> str:
        if self._topic or self._filter.text:
            return f"{listed:,} of {total:,}"
        return f"{short_count(total - listed)} generic left out" if listed < total else "key ones first"

    async def _show_topics(self, topics: list[Topic]) -> None:
        await self._map.show(topics)
        if not topics:
            self._map_pane.empty("No topics yet", "They show once entities are mentioned together.")
        elif self._tabs.current == _TOPICS and self.screen.focused in (self._tabs, None):
            self.screen.set_focus(self._map.card)
            self._tabs.can_focus = False

    def _show_terms(self, terms: list[Term]) -> None:
        self._terms.show(terms)
        self.refresh_bindings()
        if not terms:
            advice = "`a` teaches a term. In the list, `m` merges an entity into another and `x` hides it."
            self._terms_pane.empty("You have not corrected any entity", advice)

    @on(Rows.Highlighted)
    def _moved(self, event: Rows.Highlighted) -> None:
        if event.rows is self._list:
            self._follow()

    def _follow(self) -> None:
        self.refresh_bindings()
        if entity := self._list.current:
            self._profile.follow(entity.name, self.project_id)

    @on(Rows.Selected)
    def _open(self, event: Rows.Selected) -> None:
        self.post_message(OpenEntity(event.item.key, event.item.name))

    @on(TopicCard.Selected)
    def _open_topic(self, event: TopicCard.Selected) -> None:
        self._topic = event.topic
        self._filter.clear()
        self._tabs.choose(_ENTITIES)

    def _draw(self, entity: EntityStats, width: int) -> Content:
        cells = math.ceil(_BAR * math.sqrt(entity.mentions / self._most))
        bar = Content.assemble(("━" * cells, "$primary 70%"), ("━" * (_BAR - cells), "$foreground 10%"))
        figure = Content.styled(f"{short_count(entity.mentions):>5}", MUTED)
        return spread(line(entity.name), bar + figure if width > 26 else figure, width)


def _entities(memory: ScopedMemory, text: str) -> tuple[list[EntityStats], int]:
    """Those to list, and the count of all, which is the one that the overview shows."""
    return ListEntities(text, limit=0).run(memory), memory.entities.count()


def _draw_term(term: Term, width: int) -> Content:
    return fit(line(term.name), min(width // 2, 40)) + " " + line(term_status(term), MUTED)
