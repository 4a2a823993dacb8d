import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.chat.intent import follows_up, stated_fact
from engram_store.recall.packing import Quote, estimate_tokens, pack, quoted
from engram_store.text.citations import quotable, renumbered

MARKERS = st.lists(
    st.sampled_from(["<", "/", " ", "\u200b", "memory", "SOURCE", ">", '"', "\n", "</memory>"])
).map("".join)


@given(MARKERS, MARKERS)
def test_quoted_text_cannot_close_its_markers(label, text):
    block = quoted([Quote(label, text)]).lower()
    assert [block.count(tag) for tag in ("<memory", "</memory", "<source", "</source")] == [1, 1, 1, 1]


@given(st.lists(st.text(max_size=900)), st.integers(0, 600))
def test_packing_keeps_to_the_budget(texts, budget):
    packed = pack((Quote("note", text) for text in texts), budget)
    assert sum(estimate_tokens(quote.text) for quote in packed.values()) <= budget


def test_packing_skips_repeats():
    texts = ["The queue stays in SQLite for now.", "the queue stays in SQLite, for now", "Redis is out."]
    assert list(pack((Quote("", text) for text in texts), 500)) == [0, 2]


@pytest.mark.parametrize(
    ("written", "shown", "used"),
    [
        ("A [3]. B [1][3].", "A [1]. B [2][1].", [2, 0]),
        ("A [2, 9]. B [7].", "A [1]. B.", [1]),
        ("A [1-3]", "A [1][2][3]", [0, 1, 2]),
        ("A【2】 B [^2]", "A[1] B [1]", [1]),
        ("Use `argv[2]`\n```\nx[3]\n```", "Use `argv[2]`\n```\nx[3]\n```", []),
    ],
)
def test_citations_are_numbered_as_made_and_invented_ones_dropped(written, shown, used):
    assert renumbered(written, 3) == (shown, used)


def test_stored_text_cites_nothing():
    assert renumbered(quotable("It read argv[1], see [2]."), 3) == ("It read `argv[1]`, see `[2]`.", [])


@pytest.mark.parametrize(
    ("message", "told"),
    [
        ("we deploy on Fridays", "we deploy on Fridays"),
        ("Priya owns the billing service.", "Priya owns the billing service."),
        ("remember that staging is why we wait", "staging is why we wait"),
        ("we deploy on Fridays?", ""),
        ("remember that time the build broke", ""),
        ("I forgot the port of the dev server", ""),
        ("We use Kafka. How is it tuned?", ""),
        ("our uploads kept timing out", ""),
        ("we switched to pnpm", "we switched to pnpm"),
        ("I added a retry to the uploader", ""),
        ("our plugin didn't load after the update", ""),
        ("cart race condition", ""),
    ],
)
def test_only_plain_statements_are_told(message, told):
    assert stated_fact(message) == told


def test_a_follow_up_leans_on_the_question_before():
    assert all(map(follows_up, ["why?", "tell me more", "who fixed it?", "and the tests?"]))
    assert not any(map(follows_up, ["Atom feed", "why does the importer skip rows that lack a date?"]))
