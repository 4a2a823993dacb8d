import json

from tests.support.notes import write_notes


def test_recall_shows_the_passage_and_the_way_to_it(engram, vault, session, load):
    write_notes(vault, {"post.md": "# Post\n\nParcel labels are printed by `InkRoller`.\n"})
    session("`InkRoller` jams")
    load()

    assert "via Post → InkRoller" in engram("recall", "parcel labels").out
    [hit, *_] = engram.json("recall", "parcel labels")["hits"]
    assert {"id", "kind", "title", "path", "ref", "text", "score", "via"} <= hit.keys()
    assert "Parcel labels" in engram("show", hit["ref"]).out


def test_recall_says_when_it_knows_nothing(engram, load):
    assert "engram ingest" in engram("recall", "anything").err
    load()
    assert "Never seen: Snowflake" in engram("recall", "the footer in Snowflake").err


def test_batch_answers_each_line(engram, load):
    load()
    lines = engram("recall", "--batch", stdin="footer\n\nwombat\n").out.splitlines()
    assert [json.loads(line)["found"] for line in lines] == [True, False, False]


def test_search_names_a_filter_that_cannot_work(engram, load):
    load()
    done = engram("search", "footer since:soon", "--json")
    assert "'soon' is not a time" in done.err
    assert '"hits":[]' in done.out.replace(" ", "")
    assert "Nothing has project:nosuch" in engram("search", "footer project:nosuch").err
    assert "Nothing has" not in engram("search", "wombat project:shop").err
