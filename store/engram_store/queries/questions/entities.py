"""engram entities list, show and topics"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.model.labels import counted, day, iso
from engram_store.queries.cloud import EntityStats
from engram_store.queries.profile import Profile
from engram_store.queries.query import About, InProject, Limit, Query
from engram_store.queries.rendering import Remark, Row, Styled, Table, line, sparkline
from engram_store.queries.scoped import Definition, ScopedMemory
from engram_store.queries.shapes import document_json
from engram_store.queries.topics import Topic
from engram_store.sources.agents import short_id

_WEEKS_SHOWN = 52


class ListEntities(Query[list[EntityStats]], frozen=True):
    """List entities, the most characteristic first."""

    command = "entities list"
    browses = True

    matching: Annotated[str, About("Only names that contain this.", "[TEXT]")] = ""
    project: InProject = None
    limit: Limit = 40

    def run(self, memory: ScopedMemory) -> list[EntityStats]:
        return memory.narrowed(self.project).entities.listed(self.matching, self.limit)

    def as_json(self, result: list[EntityStats]) -> dict[str, Any]:
        return {"entities": [_entity_json(entity) for entity in result]}

    def as_text(self, result: list[EntityStats], width: int) -> Iterator[Row]:
        rows = [(each.name, each.mentions, f"in {counted(each.documents, 'document')}") for each in result]
        yield Table(rows, ("bold", "", "dim"))
        if not rows:
            yield Remark("No entities. `engram entities add NAME` teaches one.")


class EntityAnswer(Struct, frozen=True):
    profile: Profile
    definition: Definition | None


class ShowEntity(Query[EntityAnswer], frozen=True):
    """Show an entity's timeline, its neighbours, and the sessions and notes that mention it."""

    command = "entities show"
    browses = True

    name: Annotated[str, About("An entity's name, in any spelling.", "NAME")]
    project: InProject = None
    limit: Limit = 15

    def run(self, memory: ScopedMemory) -> EntityAnswer:
        memory = memory.narrowed(self.project)
        entity = memory.entities.find(self.name)
        return EntityAnswer(memory.entities.profile(entity), memory.definition(entity.key))

    def as_json(self, result: EntityAnswer) -> dict[str, Any]:
        profile, timeline = result.profile, result.profile.timeline
        weekly = timeline.weekly if timeline else {}
        return _entity_json(profile.entity) | {
            "first_seen": iso(timeline.first_seen) if timeline else None,
            "last_seen": iso(timeline.last_seen) if timeline else None,
            "weekly": [{"week": monday, "passages": count} for monday, count in weekly.items()],
            "neighbours": [{"name": each.entity.name, "shared": each.shared} for each in profile.neighbours],
            "hits": [
                document_json(each.document) | {"ref": each.passages[0].ref, "passages": len(each.passages)}
                for each in profile.appearances[: self.limit or None]
            ],
            "definition": result.definition.plain_definition if result.definition else "",
        }

    def as_text(self, result: EntityAnswer, width: int) -> Iterator[Row]:
        profile = result.profile
        mentions = Styled(f"in {counted(len(profile.passages), 'passage')}", "dim")
        yield line(Styled(profile.entity.name, "bold"), mentions)
        if definition := result.definition:
            yield line(definition.plain_definition, Styled(f"(written by {definition.author})", "dim"))
        if timeline := profile.timeline:
            weeks = sparkline(list(timeline.weekly.values())[-_WEEKS_SHOWN:])
            yield line(day(timeline.first_seen), Styled(weeks, "green"), day(timeline.last_seen))
        if profile.neighbours:
            yield line(Styled("With", "dim"), ", ".join(each.entity.name for each in profile.neighbours))
        rows = [
            (short_id(each.document), each.document.kind, len(each.passages), each.document.title)
            for each in profile.appearances[: self.limit or None]
        ]
        yield Table(rows, ("cyan", "dim"))


class ListTopics(Query[list[Topic]], frozen=True):
    """Group the entities that are mentioned together."""

    command = "entities topics"
    browses = True

    project: InProject = None

    def run(self, memory: ScopedMemory) -> list[Topic]:
        return memory.narrowed(self.project).entities.topics()

    def as_json(self, result: list[Topic]) -> dict[str, Any]:
        topics = [
            {"name": each.name, "documents": len(each.documents), "entities": _names(each)} for each in result
        ]
        return {"topics": topics}

    def as_text(self, result: list[Topic], width: int) -> Iterator[Row]:
        for topic in result:
            size = Styled(counted(len(topic.documents), "document"), "dim")
            yield line(Styled(topic.name, "bold"), size, separator="  ")
            yield line(" ", ", ".join(_names(topic)))
        if not result:
            yield Remark("No topics yet: they show once entities are mentioned together.")


def _entity_json(entity: EntityStats) -> dict[str, Any]:
    return {"name": entity.name, "mentions": entity.mentions, "documents": entity.documents}


def _names(topic: Topic) -> list[str]:
    return [entity.name for entity in topic.entities]
