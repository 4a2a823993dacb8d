"""engram chats"""

from typing import Annotated, Any

import typer
from msgspec import to_builtins

from engram_store.chat.log import Exchange
from engram_store.memory import Memory
from engram_store.model.chats import Recollection, conversation_of
from engram_store.model.labels import day, iso
from engram_store.text.plain import one_line
from engram_tui.cli.ask import print_sources
from engram_tui.cli.options import Json, Limit, Yes, confirm
from engram_tui.cli.output import emit, say, style, table, warn
from engram_tui.cli.upkeep import warn_of_wikis

app, chats = typer.Typer(), typer.Typer()
app.add_typer(chats, name="chats")

Name = Annotated[str, typer.Argument(metavar="ID", help="A conversation's id, its start, or last.")]


@chats.callback(invoke_without_command=True)
def conversations(context: typer.Context, limit: Limit = 30, json: Json = False) -> None:
    """List saved conversations; `engram ask --chat ID` continues one."""
    if context.invoked_subcommand:
        return
    with Memory() as memory:
        listed = memory.chats.conversations()[: limit or None]
    if json:
        emit(
            chats=[
                {"id": c.key, "title": c.title, "started": iso(c.started), "ended": iso(c.ended)}
                for c in listed
            ]
        )
    elif listed:
        table([(each.key, day(each.ended), each.title) for each in listed], ("cyan", "dim"))
    else:
        warn("No conversations. Press c in the app, or run `engram ask --chat new QUESTION`.")


@chats.command()
def show(name: Name, json: Json = False) -> None:
    """Print a conversation."""
    with Memory() as memory:
        conversation = memory.chats.find(name)
        exchanges = memory.chats.exchanges(conversation.key)
    if json:
        emit(id=conversation.key, title=conversation.title, turns=[_turn_json(each) for each in exchanges])
        return
    for each in exchanges:
        say(style(f"> {each.turn.text}\n", "bold"))
        if each.reply:
            say(each.reply.text)
            print_sources(each.reply)
            say()


@chats.command()
def recollections(limit: Limit = 30, json: Json = False) -> None:
    """List what is remembered from conversations."""
    with Memory() as memory:
        listed = memory.chats.recollections()[: limit or None]
    if json:
        emit(recollections=[_recollection_json(each) for each in listed])
    elif listed:
        speakers = {"person": "you", "assistant": "engram"}
        rows = [(each.key, day(each.at), speakers[each.origin], one_line(each.text, 300)) for each in listed]
        table(rows, ("cyan", "dim", "green"))
    else:
        warn('Nothing is remembered from conversations. Try `engram ask "remember that ..."`.')


@chats.command()
def delete(
    name: Annotated[str, typer.Argument(metavar="ID", help="Of a conversation or of a recollection.")],
    yes: Yes = False,
) -> None:
    """Delete one recollection, or a conversation with all of its own."""
    with Memory() as memory:
        if "." in name:
            confirm(f"Delete the recollection {name}?", yes)
            memory.chats.discard(name)
        else:
            conversation = memory.chats.find(name)
            confirm(f"Delete “{conversation.title}” and what is remembered from it?", yes)
            memory.chats.delete(conversation.key)
        warn_of_wikis(memory)
    warn("Deleted.")


def _turn_json(exchange: Exchange) -> dict[str, Any]:
    turn, reply = exchange.turn, exchange.reply
    sources = [to_builtins(source) | {"at": iso(source.at)} for source in (reply.cited if reply else ())]
    return {
        "at": iso(turn.at),
        "text": turn.text,
        "answer": reply.text if reply else None,
        "sources": sources,
    }


def _recollection_json(each: Recollection) -> dict[str, Any]:
    names = ("origin", "text", "ref", "refs", "entities", "model")
    return {"id": each.key, "chat": conversation_of(each), "at": iso(each.at)} | {
        name: getattr(each, name) for name in names
    }
