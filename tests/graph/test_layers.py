import os
import random

import pytest

from engram_store.graph import plan, staging
from engram_store.graph.generations import current_generation
from engram_store.graph.lexicon import Lexicon
from engram_store.memory import Memory
from tests.support.figures import graphed
from tests.support.transcripts import Transcript


def session(projects, number):
    transcript = Transcript(projects, f"/work/p{number % 3}", f"2026-03-{number % 28 + 1:02}")
    prompt = f"Fix `CartStore` and `Widget{number % 5}Pool`, as the okapi asked {'again ' * number}"
    return transcript.prompt(prompt).edit(f"src/{number % 4}.py").save()


@pytest.fixture
def history(memory, projects, vault, monkeypatch):
    monkeypatch.setattr(plan, "SMALLEST_LAYER", 1)
    sessions = [session(projects, number) for number in range(12)]
    long = Transcript(projects)  # makes the first layer large enough to be kept
    for number in range(400):
        long.prompt(f"step {number}")
    long.save()
    sessions[0].prompt("Is PostgreSQL behind `LedgerFeed`? PostgreSQL is slow.").save()
    (vault / "cart.md").write_text("# Cart design\n\n`CartStore` owns it. See [[pool]].")
    (vault / "pool.md").write_text("# Pools\n\n`Widget1Pool` is small.")
    (vault / "old.md").write_text("# Old ways\n\n`CartStore` was `BasketBag`. See [[cart]].")
    memory.ingest.run([projects, vault])
    return sessions


def layers(memory):
    return current_generation(memory.home.graphs).layers


def everything_shown(memory, vault):
    whole, cart = memory.browse(), memory.library.find(str(vault / "cart.md"))
    project = memory.library.project("p1").id
    scopes = memory.scope(), memory.scope(project_id=project), memory.scope("note")
    return (
        graphed(memory),
        memory.browse(project).overview.entities(0),
        memory.browse(project).overview.hotspots(0),
        whole.overview.entities(0, since=1_773_000_000),
        [(each.document.id, each.shared) for each in whole.relations.of(cart, 0)],
        whole.relations.links(cart),
        whole.entities.profile(whole.entities.find("CartStore")),
        [whole.files.history(file) for file in whole.files.find("/work/p1/src/1.py", vault)],
        [
            {
                hit.passage.ref: pytest.approx(hit.score, rel=1e-3)
                for hit in memory.recall(words, scope, 0).hits
            }
            for words in ("okapi Widget1Pool", "LedgerFeed")
            for scope in scopes
        ],
    )


def test_a_layered_graph_shows_what_a_rebuilt_one_does(memory, projects, vault, history):
    memory.terms.teach("okapi")
    rng, oldest = random.Random(1), layers(memory)[0].graph
    (vault / "old.md").unlink()
    for step in range(4):
        history.append(session(projects, 12 + step))
        rng.choice(history).prompt("More on `cart_store`, `cart_store`").edit(f"new{step}.py").save()
        history[-1].prompt("We tuned Postgres, and then Postgres failed.").recap("Done.").save()
        if step % 2:
            (vault / "pool.md").write_text(f"# Pools\n\n`Widget{step}Pool` is small.")
        memory.ingest.run()
        assert memory._graph.lexicon() == Lexicon.read(memory._archive)
    assert (layers(memory)[0].graph, len(layers(memory)) > 1) == (oldest, True)
    assert memory._graph.lexicon().redirects == {"postgresql": "postgre"}
    layered = everything_shown(memory, vault)

    (memory.home.graphs / "current.json").unlink()
    assert everything_shown(memory, vault) == layered
    assert len(layers(memory)) == 1


def test_forgetting_removes_the_layer_that_held_the_words(memory, projects, history):
    private = Transcript(projects).prompt("Rotate `ZanzibarVault`").edit("zanzibar.py").save()
    memory.ingest.run()
    assert len(layers(memory)) == 2
    memory.upkeep.forget([memory.library.find(private.id)])
    assert [path for path in memory.home.graphs.iterdir() if b"zanzibar" in path.read_bytes().lower()] == []


def test_a_writer_starts_afresh_if_a_kept_file_is_damaged_unnoticed(memory, projects, history):
    file = memory.home.graphs / layers(memory)[0].contents.name
    status = file.stat()
    file.write_bytes(bytes(status.st_size))
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    session(projects, 99)
    with Memory() as writer:
        writer.ingest.run()
    assert memory.browse().overview.counts().sessions == 14


def test_small_layers_are_merged_only_when_they_crowd(memory, projects):
    counts = []
    for number in range(6):
        session(projects, number)
        memory.ingest.run([projects])
        counts.append(len(layers(memory)))

    assert counts == [1, 2, 3, 4, 1, 2]


def test_tables_that_are_loaded_as_large_ones_show_the_same(memory, history, vault, monkeypatch):
    as_small = everything_shown(memory, vault)
    monkeypatch.setattr(staging, "SMALL_BYTES", 0)
    memory.upkeep.reindex()
    assert everything_shown(memory, vault) == as_small
