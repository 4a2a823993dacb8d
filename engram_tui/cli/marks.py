"""engram tag and engram rename"""

from typing import Annotated

import typer

from engram_store.memory import Memory
from engram_store.model.records import Document
from engram_store.sources.agents import short_id
from engram_tui.cli.options import Json
from engram_tui.cli.output import emit, say, style, table, warn

app = typer.Typer()
tag = typer.Typer(help="Tag sessions and notes. `engram search tag:NAME` finds them.", no_args_is_help=True)
app.add_typer(tag, name="tag")

Id = Annotated[str, typer.Argument(metavar="ID", help="An id, the start of one, or a note's path.")]
Names = Annotated[list[str], typer.Argument(metavar="TAG...", help="One word each; case is ignored.")]


@tag.command()
def add(name: Id, tags: Names) -> None:
    """Add tags to a session or note."""
    with Memory() as memory:
        document = memory.library.find(name)
        memory.marks.add_tags(document, tags)
        _say_tags(memory, document)


@tag.command()
def remove(name: Id, tags: Names) -> None:
    """Remove tags from a session or note."""
    with Memory() as memory:
        document = memory.library.find(name)
        memory.marks.remove_tags(document, tags)
        _say_tags(memory, document)


@tag.command("list")
def list_tags(
    name: Annotated[str, typer.Argument(metavar="[ID]", help="Only the tags of this session or note.")] = "",
    json: Json = False,
) -> None:
    """List your tags, each with the number of sessions and notes that have it."""
    with Memory() as memory:
        counts = memory.marks.tag_counts()
        names = memory.marks.tags(memory.library.find(name)) if name else sorted(counts)
    if json:
        emit(tags=[{"name": each, "documents": counts[each]} for each in names])
    elif names:
        table([(each, counts[each]) for each in names], ("green",))
    else:
        warn("No tags. `engram tag add ID TAG` adds one.")


@app.command()
def rename(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session's id, or the start of it.")],
    title: Annotated[list[str], typer.Argument(metavar="TITLE", help="'' brings the automatic title back.")],
) -> None:
    """Give a session a title of your own. The agent's transcript is not changed."""
    with Memory() as memory:
        session = memory.library.find(name)
        memory.marks.rename(session, " ".join(title))
        say(style(short_id(session), "cyan"), "is now called:", memory.library.find(session.id).title)


def _say_tags(memory: Memory, document: Document) -> None:
    tags = ", ".join(memory.marks.tags(document))
    say(style(short_id(document), "cyan"), f"is tagged {tags}." if tags else "has no tags.")
