"""engram stats, engram related"""

from typing import Annotated

import typer
from msgspec.structs import asdict

from engram_store.memory import Memory
from engram_store.sources.agents import short_id
from engram_tui.cli.options import Json, Limit, ProjectName, project_id
from engram_tui.cli.output import emit, say, style, table, warn
from engram_tui.present.shapes import document_json, sparkline

app = typer.Typer()


@app.command()
def stats(project: ProjectName = None, limit: Limit = 25, json: Json = False) -> None:
    """Show counts, activity, the most edited files and the vocabulary."""
    with Memory() as memory:
        chosen = project_id(memory, project)
        overview = memory.overview(chosen)
        counts, heatmap = asdict(overview.counts()), overview.heatmap()
        hotspots, entities = overview.hotspots(limit), overview.entities(limit)
        names = {each.id: each.name for each in memory.library.projects()}
        tokens = memory.library.tokens(memory.library.documents("session", chosen))
    if json:
        emit(
            counts=counts,
            heatmap=[{"date": day, "sessions": sessions} for day, sessions in heatmap.items()],
            hotspots=[
                {
                    "path": spot.path,
                    "project": names.get(spot.project_id, ""),
                    "edits": spot.edits,
                    "weekly": spot.weekly,
                }
                for spot in hotspots
            ],
            entities=[{"name": entity.name, "mentions": entity.mentions} for entity in entities],
            tokens=[asdict(usage) for usage in tokens],
        )
        return
    say(style(" · ".join(f"{name} {count:,}" for name, count in counts.items()), "bold"))
    if heatmap:
        say(f"Active on {len(heatmap)} of the days from {min(heatmap)} to {max(heatmap)}")
    if hotspots:
        say(style(f"\nHotspots, by week up to {overview.last_day}", "bold"))
        table([(spot.edits, sparkline(spot.weekly), spot.path) for spot in hotspots], ("", "green"))
    if entities:
        say(style("\nEntities", "bold"))
        say(", ".join(entity.name for entity in entities))


@app.command()
def related(
    name: Annotated[str, typer.Argument(metavar="ID", help="A session's id, or a note's id or path.")],
    limit: Limit = 10,
    json: Json = False,
) -> None:
    """List the notes that go with a session, or the sessions that go with a note."""
    with Memory() as memory:
        relations = memory.related(memory.library.find(name), limit)
    if json:
        emit(
            hits=[
                document_json(each.document) | {"score": each.score, "shared": each.shared}
                for each in relations
            ]
        )
        return
    for relation in relations:
        say(
            style(short_id(relation.document), "cyan"), style(relation.document.title, "bold"), separator="  "
        )
        say(" ", style(", ".join(relation.shared[:8]), "dim"))
    if not relations:
        warn("Nothing shares an entity with it.")
