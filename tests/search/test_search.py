import unicodedata

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.recall import commonness
from engram_store.recall.highlight import Highlighter
from engram_store.text.terms import Phrase
from tests.support.transcripts import Transcript


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search")
    first = Transcript(folder / "in", session_id="1111aaaa-0000-4000-8000-000000000001").title("Login")
    first.prompt("Fix the authentication middleware in getUserProfile and parseHTTPHeader")
    first.reply("The café menu and the C++ client both trip on race conditions. 我们需要修复数据库连接池")
    first.command("git push --force", "rejected").edit("src/flamingo.py", "max_retry_count = 2").save()
    second = Transcript(folder / "in", "/work/blog", "2026-06-01").title("Blog")
    second.prompt("a middleware for the meerkat, in C").reply("Added the middleware.").save()
    (folder / "in" / "note.md").write_text("# Guide\n\nOur middleware is thin.")
    with Memory(Home.at(folder / "engram")) as memory:
        memory.ingest.run([folder / "in"])
        yield memory


def titles(memory, query, **options):
    results = memory.search(query, **options)
    return results.match, [hit.document.title for hit in results.hits]


@pytest.mark.parametrize(
    "query",
    [
        *(
            "AUTHENTICATION",
            "authenti",
            "cafe",
            "profile",
            "getuserprofile",
            "get_user_profile",
            "UserProfile",
        ),
        *("header", "retry", "maxRetryCount", "连接池", "C++", "flamingo.py", "--force", "condition race"),
        *(
            "authentication rejected",
            '"authentication middleware"',
            '"authentication middle'[:15],
            "1111aaaa",
        ),
        *("middleware -meerkat -thin", 'middleware -"the meerkat" kind:session', "middleware project:shop"),
        *("middleware project:/work/shop", "middleware file:src/flam", "middleware until:2026-03-02"),
        *(
            "kind:sessions -project:blog",
            "agent:claude until:2026-03",
            "authentication project:",
            "zebra OR cafe",
        ),
    ],
)
def test_finds_the_one_session(shop, query):
    assert titles(shop, query) == ("exact", ["Login"])


@pytest.mark.parametrize(
    "query",
    ["authentciation", "uathentication", "authenticating cafe", "why did the login thing break?", "修复连接"],
)
def test_falls_back_to_a_loose_match(shop, query):
    assert titles(shop, query) == ("loose", ["Login"])


@pytest.mark.parametrize(
    "query", ["zzqqxx", "", "*", "why is the zzqqxx", "cafe project:blog", "cafe since:2d"]
)
def test_says_when_there_is_nothing(shop, query):
    assert titles(shop, query) == ("none", [])


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        *[(unicodedata.normalize("NFD", word), word) for word in ("한국어", "ガイド", "йод", "café")],
        *[("Straße", "strasse"), ("Strasse", "straße"), ("ﬁnance", "finance"), ("ＡＢＣ", "abc")],
    ],
)
def test_a_letter_is_found_in_any_of_its_forms(memory, projects, written, typed):
    Transcript(projects).prompt(f"about {written} again").save()
    memory.ingest.run()
    assert memory.search(typed).match == memory.search(written).match == "exact"


@pytest.mark.parametrize(
    "written", ["— getUserName —", "调用getUserName。", "é getUserName", "🎉getUserName"]
)
def test_parts_of_an_identifier_are_found_beside_any_script(memory, projects, written):
    Transcript(projects).prompt(written).save()
    memory.ingest.run()
    assert memory.search('"get user name"').match == "exact"


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("middleware since:lastwek", "'lastwek' is not a time"),
        ("middleware -until:2026-02-30", "is not a time"),
        ("since:soon", "is not a time"),
        ("middleware -kind:nope", "'nope' is not a kind"),
        ("middleware agent:clod", "Nothing has agent:clod"),
        ("middleware since:2026-06 until:2026-03", "not before"),
        ("middleware " * 64 + "zzqqxx", "over 64 terms"),
        ("middleware" + " " * 6400 + "zzqqxx", "characters long"),
    ],
    ids=lambda value: value[:40],
)
def test_a_query_that_cannot_be_read_matches_nothing_and_says_why(shop, query, reason):
    results = shop.search(query)
    assert (results.match, results.hits) == ("none", [])
    assert reason in results.problem


def test_every_time_filter_holds(shop):
    assert titles(shop, "middleware kind:session -since:2026-05") == ("exact", ["Login"])
    assert titles(shop, "middleware kind:session since:2026-05 since:2020") == ("exact", ["Blog"])


def test_a_phrase_keeps_its_order(shop):
    assert shop.search('"middleware authentication"').match == "loose"


def test_order_and_limit(shop):
    assert titles(shop, "middleware kind:session", order="time") == ("exact", ["Blog", "Login"])
    results = shop.search("middleware", limit=1)
    assert (len(results.hits), results.total) == (1, 3)


def test_the_hit_is_the_passage_where_the_words_meet(shop):
    assert shop.search("middleware meerkat").hits[0].passage.text.startswith("a middleware for the meerkat")


SYNTAX = [
    '"',
    "-",
    "*",
    "OR",
    "AND",
    "NEAR(",
    ")",
    ":",
    "since:",
    "until:9999-12-31",
    "file:",
    "^",
    " ",
    "\0",
    "cafe",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=200)
@given(st.lists(st.sampled_from(SYNTAX) | st.text(max_size=4)).map("".join))
def test_no_input_is_an_error(shop, query):
    results = shop.search(query)
    assert (results.match == "none") == (not results.hits)
    assert all(results.highlighter.snippet(hit.passage.text) for hit in results.hits)


@pytest.mark.parametrize(
    ("word", "text", "marked"),
    [
        ("cafe", "Le Café noir", ["Café"]),
        ("auth", "oauth and authors", ["authors"]),
        ("user", "getUserProfile", ["User"]),
        ("ask-codex", "run ask_codex now", ["ask_codex"]),
        ("连接池", "数据库连接池的", ["连接池"]),
    ],
)
def test_highlights(word, text, marked):
    assert [text[start:end] for start, end in Highlighter([word]).spans(text)] == marked


def test_a_snippet_shows_the_match():
    snippet = Highlighter(["needle"]).snippet("hay " * 200 + "a needle " + "hay " * 200, 60)
    assert snippet.startswith("…hay")
    assert snippet.endswith("…")
    assert "a needle" in snippet


@pytest.mark.parametrize(
    "query",
    [
        "mi",
        "middleware",
        "middleware mee",
        "the ca",
        "profile he",
        "get_user_pr",
        "middleware kind:note",
        "th zz",
    ],
)
def test_words_too_common_to_list_find_the_same_documents(shop, monkeypatch, query):
    listed = shop.search(query)
    monkeypatch.setattr(commonness, "MOST_PASSAGES", 0)
    with Memory(shop.home) as large:
        sampled = large.search(query)
    assert (sampled.match, sampled.total) == (listed.match, listed.total)
    assert {hit.document for hit in sampled.hits} == {hit.document for hit in listed.hits}


def test_a_common_prefix_is_told_from_a_sample(shop, monkeypatch):
    monkeypatch.setattr(commonness, "MOST_PASSAGES", 3)
    words = commonness.Commonness(shop._archive.passages, shop.library.by_number().values())
    assert words.is_everywhere([Phrase("middl", prefix=True)])
    assert not words.is_everywhere([Phrase("meerk", prefix=True)])
    assert not words.is_everywhere([Phrase("iddle", prefix=True)])
