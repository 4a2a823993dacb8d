"""engram entities"""

from typing import Annotated

import typer

from engram_store.library.terms import term_status
from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.queries.questions.entities import ListEntities, ListTopics, ShowEntity
from engram_tui.cli.options import Json
from engram_tui.cli.output import emit, say, table, warn
from engram_tui.cli.queries import add_command

app = typer.Typer()
entities = typer.Typer(help="Explore the vocabulary of your work, and correct it.", no_args_is_help=True)
app.add_typer(entities, name="entities")
for query in (ListEntities, ShowEntity, ListTopics):
    add_command(entities, query)

Name = Annotated[str, typer.Argument(metavar="NAME", help="An entity's name, in any spelling.")]


@entities.command()
def add(name: Name) -> None:
    """Teach a term. It is then found in any case, in all that is stored and all that is to come."""
    with Memory() as memory:
        memory.terms.teach(name)
        entity = memory.browse().entities.get(name)
    say(f"Taught {name}: {counted(entity.mentions if entity else 0, 'mention')} so far.")


@entities.command()
def alias(name: Name, target: Annotated[str, typer.Argument(help="The entity that it stands for.")]) -> None:
    """Merge NAME into TARGET."""
    with Memory() as memory:
        memory.terms.alias(name, target)
    say(f"{name} now counts as {target}.")


@entities.command()
def hide(name: Name) -> None:
    """Leave an entity out of the cloud, of related documents and of recall's walk. Search still finds it."""
    with Memory() as memory:
        memory.terms.hide(name)
    say(f"{name} is hidden.")


@entities.command()
def undo(name: Name) -> None:
    """Take back an add, alias or hide."""
    with Memory() as memory:
        term = memory.terms.undo(name)
    say(f"{term.name} is no longer {term_status(term)}.")


@entities.command()
def terms(json: Json = False) -> None:
    """List what you have taught, merged and hidden."""
    with Memory() as memory:
        found = memory.terms.all()
    if json:
        emit(
            terms=[
                {"name": t.name, "taught": t.taught, "alias_of": t.alias_of, "hidden": t.hidden}
                for t in found
            ]
        )
    elif found:
        table([(term.name, term_status(term)) for term in found], ("bold", "dim"))
    else:
        warn("You have not taught, merged or hidden any entity.")
