"""engram entities"""

from typing import Annotated, Any

import typer

from engram_store.memory import Memory
from engram_store.model.labels import counted, day, iso
from engram_store.model.records import Scope
from engram_store.queries.cloud import Candidate
from engram_store.queries.entities import standing
from engram_store.queries.profile import Profile
from engram_store.sources.agents import short_id
from engram_store.wiki.articles import CITATION
from engram_tui.cli.options import Json, Limit, ProjectName, project_id
from engram_tui.cli.output import emit, say, style, table, warn
from engram_tui.present.shapes import document_json, sparkline

app = typer.Typer(help="Explore the vocabulary of your work, and correct it.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="An entity's name, in any spelling.")]
_WEEKS_SHOWN = 52


@app.command("list")
def list_entities(
    matching: Annotated[str, typer.Argument(metavar="[TEXT]", help="Only names that hold this.")] = "",
    project: ProjectName = None,
    limit: Limit = 40,
    json: Json = False,
) -> None:
    """List entities, the most telling first."""
    with Memory() as memory:
        entities = memory.entities.listed(matching, project_id(memory, project), limit)
    if json:
        emit(entities=[_entity_json(entity) for entity in entities])
    elif entities:
        rows = [(e.name, e.mentions, f"in {counted(e.documents, 'document')}") for e in entities]
        table(rows, ("bold", "", "dim"))
    else:
        warn("No entities. `engram entities add NAME` teaches one.")


def _entity_json(entity: Candidate) -> dict[str, Any]:
    return {"name": entity.name, "mentions": entity.mentions, "documents": entity.documents}


@app.command()
def show(name: Name, project: ProjectName = None, limit: Limit = 15, json: Json = False) -> None:
    """Show an entity's timeline, its neighbours, and the sessions and notes that mention it."""
    with Memory() as memory:
        scope = Scope(project_id=project_id(memory, project) or None)
        [profile] = memory.entities.profiles([memory.entities.find(name)], scope)
        article = memory.wiki.article(profile.entity.key, scope)
    definition = CITATION.sub("", article.definition) if article else ""
    if json:
        emit(**_profile_json(profile, limit), definition=definition)
        return
    say(style(profile.entity.name, "bold"), style(f"in {counted(len(profile.passages), 'passage')}", "dim"))
    if article:
        say(definition, style(f"(written by {article.author})", "dim"))
    if timeline := profile.timeline:
        weeks = sparkline(list(timeline.weekly.values())[-_WEEKS_SHOWN:])
        say(day(timeline.first_seen), style(weeks, "green"), day(timeline.last_seen))
    if profile.neighbours:
        say(style("With", "dim"), ", ".join(each.entity.name for each in profile.neighbours))
    rows = [
        (short_id(each.document), each.document.kind, len(each.passages), each.document.title)
        for each in profile.appearances[: limit or None]
    ]
    table(rows, ("cyan", "dim"))


def _profile_json(profile: Profile, limit: int) -> dict[str, Any]:
    timeline = profile.timeline
    weekly = timeline.weekly if timeline else {}
    return _entity_json(profile.entity) | {
        "first_seen": timeline and iso(timeline.first_seen),
        "last_seen": timeline and iso(timeline.last_seen),
        "weekly": [{"week": monday, "passages": count} for monday, count in weekly.items()],
        "neighbours": [{"name": each.entity.name, "shared": each.shared} for each in profile.neighbours],
        "hits": [
            document_json(each.document) | {"ref": each.passages[0].ref, "passages": len(each.passages)}
            for each in profile.appearances[: limit or None]
        ],
    }


@app.command()
def topics(project: ProjectName = None, json: Json = False) -> None:
    """Group the entities that are mentioned together."""
    with Memory() as memory:
        found = memory.entities.topics(project_id(memory, project))
    names = [[entity.name for entity in topic.entities] for topic in found]
    if json:
        pairs = zip(found, names, strict=True)
        emit(topics=[{"name": t.name, "documents": t.documents, "entities": each} for t, each in pairs])
        return
    for topic, members in zip(found, names, strict=True):
        say(style(topic.name, "bold"), style(counted(topic.documents, "document"), "dim"), separator="  ")
        say(" ", ", ".join(members))
    if not found:
        warn("No topics yet: they show once entities are mentioned together.")


@app.command()
def add(name: Name) -> None:
    """Teach a term. It is then found in any case, in all that is stored and all that is to come."""
    with Memory() as memory:
        memory.entities.teach(name)
        entity = memory.entities.get(name)
    say(f"Taught {name}: {counted(entity.mentions if entity else 0, 'mention')} so far.")


@app.command()
def alias(name: Name, target: Annotated[str, typer.Argument(help="The entity that it stands for.")]) -> None:
    """Merge NAME into TARGET."""
    with Memory() as memory:
        memory.entities.alias(name, target)
    say(f"{name} now counts as {target}.")


@app.command()
def hide(name: Name) -> None:
    """Leave an entity out of the cloud, of related documents and of recall's walk. Search still finds it."""
    with Memory() as memory:
        memory.entities.hide(name)
    say(f"{name} is hidden.")


@app.command()
def undo(name: Name) -> None:
    """Take back an add, alias or hide."""
    with Memory() as memory:
        term = memory.entities.undo(name)
    say(f"{term.name} is no longer {standing(term)}.")


@app.command()
def terms(json: Json = False) -> None:
    """List what you have taught, merged and hidden."""
    with Memory() as memory:
        found = memory.entities.terms()
    if json:
        emit(
            terms=[
                {"name": t.name, "taught": t.taught, "alias_of": t.alias_of, "hidden": t.hidden}
                for t in found
            ]
        )
    elif found:
        table([(term.name, standing(term)) for term in found], ("bold", "dim"))
    else:
        warn("You have not taught, merged or hidden any entity.")
