from concurrent.futures import ThreadPoolExecutor

from engram_store.memory import Memory
from tests.support.notes import write_notes


def test_words_are_found_before_the_graph_has_them(memory, session, load, ids):
    load()
    assert not ids("okapi")

    fresh = session("feed the okapi")
    memory.ingest.refresh(publish=False)

    assert ids("okapi") == [fresh.id]


def test_a_running_memory_ranks_as_a_new_one_after_each_change(memory, vault, session, load, ask):
    def agree():
        with Memory() as fresh:
            expected = fresh.recall("okapi", fresh.scope()).hits
        hits = ask("okapi").hits
        assert [(hit.passage, hit.via) for hit in hits] == [(hit.passage, hit.via) for hit in expected]
        return {hit.document.id for hit in hits}

    write_notes(vault, {"zoo.md": "# Zoo\n\nThe okapi is fed by `HayChute`.\n"})
    growing = session("good morning")
    load()
    assert growing.id not in agree()

    growing.prompt("`HayChute` is stuck").save()
    load()
    assert growing.id in agree()

    memory.upkeep.reindex()
    assert growing.id in agree()

    memory.upkeep.forget([memory.library.find(growing.id)])
    assert growing.id not in agree()


def test_a_deleted_note_is_gone_while_the_graph_still_has_it(memory, vault, session, load, ids):
    write_notes(vault, {"zoo.md": "# Zoo\n\nAll about `HayChute`.\n"})
    asked = session("the okapi and `HayChute`")
    load()
    assert len(ids("okapi")) == 2

    (vault / "zoo.md").unlink()
    memory.ingest.refresh(publish=False)

    assert ids("okapi") == [asked.id]


def test_threads_get_the_same_answers(load, ids):
    load()
    questions = ["sitemap", "footer", "favicon"] * 8
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ids, questions)) == list(map(ids, questions))
