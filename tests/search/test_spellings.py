import pytest

from engram_store.home import Home
from engram_store.memory import Memory

NOTES = {
    "trip": "From Łódź to Tromsø and Đà Nẵng, past Æbeltoft.",
    "tree": "Ёлка и ещё одна звезда.",
    "greek": "Καλημέρα, שָׁלוֹם.",
    "soft": "A very ex\xadtra\xador\xaddi\xadnary pump, by Acme™.",
    "broken": "It needs a yearly recali-\nbration by the crew, a well-\nknown chore.",
    "long": "word " * 220 + "hippo-\npotamus " + "word " * 200,
    "bug": "🐛export fails ⚠️ 👍🏽",
    "party": "🎉 import works 🤖",
    "Narwhal licence": "",
    "tides": "---\nauthor: Orla Pemberton\n---\nOn estuaries.",
}


@pytest.fixture(scope="module")
def notes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spellings")
    (folder / "in").mkdir()
    for name, text in NOTES.items():
        (folder / "in" / f"{name}.md").write_text(text)
    with Memory(Home.at(folder / "engram")) as memory:
        memory.ingest.run([folder / "in"])
        yield memory


QUERIES = {
    "trip": ["lodz", "ŁÓDŹ", "tromso", "da nang", "aebeltoft"],
    "tree": ["елка", "ёлка", "еще", "звёзда"],
    "greek": ["καλημερα", "שלום"],
    "soft": ["extraordinary", "extra\xadordinary", "acme"],
    "broken": ["recalibration", '"yearly recalibration by"', "well-known", "known"],
    "long": ["hippopotamus"],
    "bug": ["🐛", "export", "⚠", "⚠️", "👍", "🐛 -🎉"],
    "party": ["🎉", "🤖", "🎉 import"],
    "Narwhal licence": ["narwhal"],
    "tides": ["pemberton"],
}


@pytest.mark.parametrize(
    ("title", "query"), [(title, query) for title in QUERIES for query in QUERIES[title]]
)
def test_a_word_is_found_however_it_is_written(notes, title, query):
    results = notes.search(query)
    assert (results.match, [hit.document.title for hit in results.hits]) == ("exact", [title])
    assert results.highlighter.spans(results.hits[0].passage.text) or query in ("aebeltoft", "שלום")
