import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.derive.entities.finder import MentionFinder
from engram_store.derive.entities.vocabulary import Vocabulary
from engram_store.model.records import Mention, Passage


def mentions(*texts, titles=(), taught=(), heading=""):
    finder, vocabulary = MentionFinder(), Vocabulary(titles, taught)
    for number, text in enumerate(texts):
        finder.add([Passage(number, "", "person", "prompt", 0, heading, text)], vocabulary)
    return finder.mentions(vocabulary)


def names(*texts, **options):
    return {mention.name: mention.shape for mention in mentions(*texts, **options)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We moved from Redis to GitHub Actions.", {"Redis", "GitHub Actions", "GitHub"}),
        ("It is in C++, C#, Go and Node.js now.", {"C++", "C#", "Go", "Node.js"}),
        ("She met Émile Zola and Ludwig van Beethoven.", {"Émile Zola", "Ludwig van Beethoven"}),
        ("A book by John F. Kennedy on Austria-Hungary.", {"John F. Kennedy", "Austria-Hungary"}),
        ("Celery is slow. Use Dramatiq", {"Celery", "Dramatiq"}),
        ("Call the Stripe API from the CLI.", {"Stripe"}),
        ("我们用Redis做缓存", {"Redis"}),
    ],
)
def test_names(text, expected):
    assert set(names(text)) == expected


def test_identifiers():
    found = names("`CartStore` calls cart.add_item() and getUser, via `go-git`, with sha256.")
    assert found == dict.fromkeys(["CartStore", "add_item", "getUser", "go-git", "sha256"], "code")


@pytest.mark.parametrize(
    "text",
    [
        "Next, open a PR for the CLI. Fixed it. Perfect!",
        "## Next Steps\n\nWe take Option B on Monday, but NOT the `test` one.",
        "see src/cart_store.py, CartStore.tsx, C:\\Users\\Ann\\my_app and https://example.com/GetUser",
        "at 3f2a9c1d and deadbeef12, run 123e4567-e89b-12d3-a456-426614174000, 42 times",
        "with [redacted:github-token] [redacted:github-token] [redacted:github-token]",
        "```python\nlocal_name = CartStore()\n```",
        "a well-known, well-known, well-known thing",
    ],
)
def test_what_is_no_entity(text):
    assert names(text) == {}


def test_a_word_is_a_name_if_the_document_mostly_capitalises_it():
    assert mentions("Quokka evicts early.", "nothing", "We like Quokka, yes quokka.") == [
        Mention("quokka", "Quokka", "name", 3, [0, 2])
    ]
    assert names("Quokka evicts early.") == {}
    assert names("We like Quokka.", "a quokka, another quokka") == {}


def test_spellings_are_one_mention_and_each_occurrence_counts_once():
    assert mentions(
        "`CartStore` and `CartStore`", "fix cart_store", "then CartStore", titles=["CartStore"]
    ) == [Mention("cartstore", "CartStore", "title", 4, [0, 1, 2])]


def test_concepts_must_recur():
    assert names("Push the shadow branch.") == {}
    assert names("Push the shadow branch.", "Is a shadow branch safe?") == {"shadow branch": "phrase"}
    assert names(*["it is in the packfile"] * 5) == {"packfile": "phrase"}
    assert names(*["porque nunca funciona"] * 5) == {}


def test_titles_match_longest_first_and_without_their_parenthesis():
    titles = ["Queue", "Queue design", "Dance with Me (song)", "Café notes"]
    found = names("See Queue design, Dance with Me and Cafe Notes.", titles=titles)
    assert {name for name in found if found[name] == "title"} == {
        "Queue design",
        "Dance with Me",
        "Cafe Notes",
    }


def test_a_title_needs_a_capital_and_whole_words():
    assert names("the queue design. Testing it. Queue designers", titles=["Queue design", "Testing"]) == {}
    assert names("see Testing", titles=["Testing"]) == {"Testing": "title"}
    assert names("text", heading="Queue design", titles=["Queue design"]) == {"Queue design": "title"}


def test_taught_terms_match_in_any_case():
    assert names("the blue path is slow", taught=["Blue Path"]) == {"blue path": "taught"}


@given(st.lists(st.text("aB É-_.`/'\n1İ+", max_size=40), max_size=4))
def test_the_order_of_passages_changes_no_verdict(texts):
    def verdicts(ordered):
        return [(each.key, each.name, each.shape, each.count) for each in mentions(*ordered, titles=["Ba a"])]

    assert verdicts(texts) == verdicts(texts[::-1])
