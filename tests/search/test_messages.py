import pytest

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.records import Scope
from engram_store.recall import commonness
from tests.support.transcripts import Transcript

LONG = "The tapir sleeps. " + "Nothing happens here. " * 150 + "Its cache is far away."


@pytest.fixture(scope="module")
def zoo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("messages")
    session = Transcript(folder / "in").title("Tapir cache").prompt("Is the tapir cache warm?").reply(LONG)
    session.command("redis-cli get tapir", "cache miss").on("2026-03-09").prompt("And the okapi?")
    session.reply("The tapir is cold, and so is the okapi.").save()
    Transcript(folder / "in", "/work/blog").prompt("Write about a heron").reply("A heron is no tapir.").save()
    (folder / "in" / "note.md").write_text("# Guide\n\n## One\n\nFeed the ibis.\n\n## Two\n\nWash the ibis.")
    with Memory(Home.at(folder / "engram")) as memory:
        memory.ingest.run([folder / "in"])
        yield memory


def starts(memory, query, **options):
    return [hit.passage.text[:12] for hit in memory.search(query, messages=True, **options).hits]


def test_one_hit_a_message_with_the_words_together_first(zoo):
    assert starts(zoo, "tapir cache") == ["Is the tapir", "Nothing happ", "redis-cli ge"]
    results = zoo.search("tapir", 2, messages=True)
    assert (len(results.hits), results.total) == (2, 5)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("tapir by:me", {"Is the tapir"}),
        ("tapir by:tool", {"redis-cli ge"}),
        ("cache by:me by:tool", {"Is the tapir", "redis-cli ge"}),
        ("tapir -by:agent", {"Is the tapir", "redis-cli ge"}),
        ("tapir by:a -okapi project:shop", {"The tapir sl"}),
        ("tapir since:2026-03-08", {"The tapir is"}),
        ("by:me project:shop", {"And the okap", "Is the tapir"}),
        ("heron by:tool", set()),
        ("", set()),
    ],
)
def test_filters_apply_to_each_message(zoo, query, expected):
    assert set(starts(zoo, query)) == expected


def test_each_passage_of_a_note_is_a_hit(zoo):
    assert len(starts(zoo, "ibis")) == 2


def test_words_that_no_one_message_holds_match_loosely(zoo):
    session = zoo.search("warm okapi").hits[0].document
    results = zoo.search("warm okapi", scope=Scope(document_id=session.id), messages=True)
    assert (results.match, results.total) == ("loose", 3)


@pytest.mark.parametrize("most_listed", [0, 1000])
def test_by_narrows_sessions(zoo, monkeypatch, most_listed):
    monkeypatch.setattr(commonness, "MOST_PASSAGES", most_listed)
    with Memory(zoo.home) as memory:
        assert [hit.passage.origin for hit in memory.search("by:me tapi").hits] == ["person"]
        assert memory.search("cold by:me").match == "none"
        assert {hit.document.kind for hit in memory.search("by:me").hits} == {"session"}


def test_an_unknown_author_is_named(zoo):
    assert zoo.search("tapir by:bob").problem == "by: 'bob' is not an author. Use one of me, agent, tool."


@pytest.mark.parametrize("messages", [False, True])
def test_a_mended_typo_is_named_only_if_it_is_in_scope(zoo, messages):
    assert zoo.search("okapu herno", messages=messages).mended == {"okapu": ["okapi"], "herno": ["heron"]}
    assert zoo.search("okapu herno project:blog", messages=messages).mendings == "herno → heron"
