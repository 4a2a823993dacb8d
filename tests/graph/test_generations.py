import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from datetime import date

import pytest

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.graph.generations import current_generation
from engram_store.home import Home
from engram_store.memory import Memory
from tests.support.figures import graphed
from tests.support.transcripts import Transcript


def session(projects, number):
    transcript = Transcript(projects, f"/work/p{number % 3}", f"2026-03-{number % 28 + 1:02}")
    return (
        transcript.prompt(f"Fix `CartStore` and `Widget{number % 5}Pool`")
        .edit(f'src/"odd", {number % 4}.py')
        .save()
    )


@pytest.fixture
def history(memory, projects, vault):
    sessions = [session(projects, number) for number in range(16)]
    (vault / "cart.md").write_text("# Cart design\n\n`CartStore` owns it. See [[pool]].")
    (vault / "pool.md").write_text("# Pools\n\n`Widget1Pool` is small.")
    memory.ingest.run([projects, vault])
    return sessions


def test_an_open_reader_does_not_block_an_ingest_and_sees_its_result(memory, projects, history):
    assert memory.browse().overview.counts().sessions == 16
    session(projects, 99)
    with Memory() as writer:
        writer.ingest.run()
    assert memory.browse().overview.counts().sessions == 17
    published = {file.name for file in current_generation(memory.home.graphs).files}
    assert {path.name for path in memory.home.graphs.iterdir()} == {"current.json", *published}


def test_closing_the_graph_disturbs_no_query_and_builds_nothing(memory, history):
    before = current_generation(memory.home.graphs)
    with closing(Archive(memory.home)) as archive, ThreadPoolExecutor(3) as threads:
        graph = Graph(archive)
        counts = [threads.submit(graph.query, "MATCH (s:Session) RETURN count(*)") for _ in range(30)]
        for _ in as_completed(counts):
            graph.close()
    assert [count.result() for count in counts] == [[[16]]] * 30
    assert current_generation(memory.home.graphs) == before


def test_nothing_is_published_when_nothing_changed(memory, history):
    before = current_generation(memory.home.graphs)
    memory.ingest.run()
    assert current_generation(memory.home.graphs) == before


@pytest.mark.parametrize(
    "damage", [lambda file: file.unlink(), lambda file: file.write_bytes(b"\xff" * file.stat().st_size)]
)
@pytest.mark.parametrize("ending", ["layer.kuzu", "totals"])
def test_a_reader_rebuilds_a_lost_or_damaged_graph(memory, history, damage, ending):
    damage(next(memory.home.graphs.glob(f"*.{ending}")))
    assert memory.browse().overview.counts().sessions == 16


def test_days_are_local_and_weeks_end_at_the_last_activity(memory, projects, monkeypatch):
    Transcript(projects).on("2026-03-01", "23:30").prompt("late").edit("a.py").on("2026-03-10").edit(
        "a.py"
    ).save()
    memory.ingest.run()
    assert list(memory.browse().overview.heatmap()) == [date(2026, 3, 1), date(2026, 3, 10)]
    assert memory.browse().overview.hotspots(1)[0].weekly == [0] * 13 + [1, 0, 1]
    if hasattr(time, "tzset"):
        monkeypatch.setenv("TZ", "IST-5:30")
        time.tzset()
        assert next(iter(memory.browse().overview.heatmap())) == date(2026, 3, 2)


def test_a_rare_shared_entity_outweighs_a_common_one(memory, projects, vault, history):
    asker = Transcript(projects).prompt("Does `CartStore` need `TaxOracle`?").save()
    (vault / "tax.md").write_text("# Tax\n\nAsk `TaxOracle`.")
    memory.ingest.run()
    best = memory.browse().relations.of(memory.library.find(asker.id))[0]
    assert (best.document.title, list(best.shared.values())) == ("Tax", ["TaxOracle"])


def test_an_empty_memory_has_an_empty_overview(memory):
    counts, *lists = graphed(memory)
    assert (counts.sessions, lists) == (0, [{}, [], []])


@pytest.mark.parametrize("folder", ["memory [work]", "what? *all*", "José's {a,b}", "back\\slash [1]"])
def test_the_graph_is_built_in_any_folder(folder, projects, tmp_path):
    Transcript(projects).prompt("Tune the cache").edit("cache.py").save()
    with Memory(Home.at(tmp_path / folder)) as memory:
        memory.ingest.run()
        assert memory._graph.query("MATCH (f:File) RETURN f.path") == [["cache.py"]]
