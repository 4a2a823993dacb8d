"""engram todo"""

from collections.abc import Iterator
from itertools import groupby, islice
from typing import Annotated, Any

from msgspec import Struct

from engram_store.model.labels import day, iso
from engram_store.model.periods import parse_bounds
from engram_store.queries.open_items import Closure, OpenItem, work_items
from engram_store.queries.query import About, InProject, Limit, Query, Since
from engram_store.queries.rendering import Remark, Row, Styled, headline, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import short_id


class OpenItemList(Struct, frozen=True):
    items: list[OpenItem]  # newest first
    has_more: bool


class ListOpenItems(Query[OpenItemList], frozen=True):
    """List what was left open: tasks, plan steps, follow-ups and unpushed commits, newest first."""

    command = "todo"
    browses = True

    project: InProject = None
    since: Since = ""
    closed: Annotated[bool, About("List the closed items instead, each with what closed it.")] = False
    limit: Limit = 20

    def run(self, memory: ScopedMemory) -> OpenItemList:
        since, _ = parse_bounds(self.since, "")
        found = work_items(memory.narrowed(self.project), since)
        wanted = (each for each in found if bool(each.closure) == self.closed)
        items = list(islice(wanted, self.limit or None))
        return OpenItemList(items, next(wanted, None) is not None)

    def as_json(self, result: OpenItemList) -> dict[str, Any]:
        return {"items": list(map(_item_json, result.items)), "has_more": result.has_more}

    def as_text(self, result: OpenItemList, width: int) -> Iterator[Row]:
        for index, (session, own) in enumerate(groupby(result.items, lambda item: item.session)):
            items = list(own)
            if index:
                yield line()
            yield headline(session, items[0].at)
            for item in items:
                yield line(
                    " ", Styled(item.id, "yellow"), item.text, Styled(f"({item.kind})", "dim"), ref=item.ref
                )
                if item.closure:
                    yield line("   ", Styled(_closed_by(item.closure), "dim"))
        if not result.items:
            yield Remark("No item was closed." if self.closed else "Nothing is left open.")
        elif result.has_more:
            yield Remark("There are older items: `--limit 0` lists them all.")


def _closed_by(closure: Closure) -> str:
    if closure.session is None:
        return f"Closed by hand on {day(closure.at)}."
    return (
        f"Closed by the work of {day(closure.at)} in {short_id(closure.session)}: engram show {closure.ref}"
    )


def _item_json(item: OpenItem) -> dict[str, Any]:
    closure = item.closure
    return {
        "id": item.id,
        "kind": item.kind,
        "text": item.text,
        "session": item.session.id,
        "project": item.session.project,
        "at": iso(item.at),
        "ref": item.ref,
        "closed": _closure_json(closure) if closure else None,
    }


def _closure_json(closure: Closure) -> dict[str, Any]:
    session = closure.session.id if closure.session else None
    return {"at": iso(closure.at), "session": session, "ref": closure.ref or None}
