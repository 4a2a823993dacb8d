"""engram todo"""

from typing import Annotated

import typer

from engram_store.memory import Memory
from engram_store.model.ids import by_id_prefix
from engram_store.queries.open_items import OpenItem, work_items
from engram_store.queries.questions.todo import ListOpenItems
from engram_tui.cli.output import say
from engram_tui.cli.queries import add_default_command

app = typer.Typer()
todo = typer.Typer()
app.add_typer(todo, name="todo")
add_default_command(todo, ListOpenItems)

Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="An item's id, or the start of it.")]


@todo.command()
def done(ids: Ids) -> None:
    """Close items."""
    with Memory() as memory:
        for item in _items(memory, ids):
            memory.marks.close_item(item.id, item.session)
            say("Closed:", item.text)


@todo.command()
def undo(ids: Ids) -> None:
    """Take back a `todo done`."""
    with Memory() as memory:
        for item in _items(memory, ids):
            memory.marks.reopen_item(item.id)
            say("No longer closed by hand:", item.text)


def _items(memory: Memory, ids: list[str]) -> list[OpenItem]:
    known = {item.id: item for item in work_items(memory.browse())}
    return [by_id_prefix(each, known, "item", "engram todo") for each in ids]
