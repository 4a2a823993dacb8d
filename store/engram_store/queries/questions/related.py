"""engram related"""

from collections.abc import Iterator
from typing import Annotated, Any

from engram_store.queries.query import About, Limit, Query
from engram_store.queries.related import RelatedDocument
from engram_store.queries.rendering import Remark, Row, Styled, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import document_json
from engram_store.sources.agents import short_id


class FindRelated(Query[list[RelatedDocument]], frozen=True):
    """List the notes that go with a session, or the sessions that go with a note."""

    command = "related"
    browses = True

    id: Annotated[str, About("A session's id, or a note's id or path.", "ID")]
    limit: Limit = 10

    def run(self, memory: ScopedMemory) -> list[RelatedDocument]:
        return memory.relations.of(memory.library.find(self.id), self.limit)

    def as_json(self, result: list[RelatedDocument]) -> dict[str, Any]:
        hits = [
            document_json(each.document)
            | {"score": each.score, "shared": [*each.shared.values()], "touch": each.touch, "ref": each.ref}
            for each in result
        ]
        return {"hits": hits}

    def as_text(self, result: list[RelatedDocument], width: int) -> Iterator[Row]:
        for relation in result:
            document = relation.document
            yield line(Styled(short_id(document), "cyan"), Styled(document.title, "bold"), separator="  ")
            yield line(" ", Styled(relation.reason, "dim"))
        if not result:
            yield Remark("Nothing is closely related to it.")
