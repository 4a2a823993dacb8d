"""How a question is read into intent, subject, period, project and agent."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.chat.intent import corrected_subject, stated_fact
from engram_store.queries.routing.request import KnownNames, read_request

TODAY = date(2026, 7, 15)
NAMES = KnownNames({"git-sync", "tasks"}, {"codex": "codex"})


def first_reading(question):
    return next(iter(read_request(question, TODAY, NAMES).requests), None)


@pytest.mark.parametrize(
    ("question", "intent", "topic"),
    [
        ("what did I wrestle with in May?", "work", ""),
        ("What have I been working on lately?", "work", ""),
        ("waht happend yesterdya", "work", ""),
        ("what are my open action items?", "open", ""),
        ("what was the last thing I did in June?", "last", ""),
        ("what did the Dependabot session cost?", "usage", "Dependabot"),
        ("Q2 summary", "work", ""),
        ("walk me through how the --prune flag came about", "evolution", "--prune flag"),
        ("what's the last thing I worked on?", "status", ""),
        ("where did I get to with the sha256 conversion?", "status", "sha256 conversion"),
        ("is there anything I haven't finished?", "open", ""),
        ("what's left on the sitemap?", "open", "sitemap"),
        ("how many times have I edited README.md?", "count", "README.md"),
        ("which sessions dealt with Stripe?", "count", "Stripe"),
        ("which project did I spend the most time on?", "ranking", ""),
        ("what did June cost me?", "usage", ""),
        ("since when have we been using mise?", "first", "mise"),
        ("when did we add the commit hook?", "first", "commit hook"),
        ("when was the last time Stripe came up?", "last", "Stripe"),
        ("who last touched src/retry.py?", "last", "src/retry.py"),
        ("what's the story behind the force flag?", "evolution", "force flag"),
        ('have I hit "unexpected EOF" before?', "fix", "unexpected EOF"),
        ("what was that magick command?", "command", "magick"),
        ("what part of the code do I keep changing?", "files", ""),
        ("why does app/slots.py:12 exist?", "origin", "app/slots.py:12"),
        ("which PR closed issue 63?", "pull requests", "closed issue 63"),
        ("has the Celsius conversion been completed?", "status", "Celsius conversion"),
        ("catch me up on the frost alerts", "status", "frost alerts"),
        ("catch me up on last week", "work", ""),
        ("most-touched files?", "files", ""),
        ("anything left unfixed from the sha256 review?", "open", "sha256 review"),
        ("what haven't I gotten to yet?", "open", ""),
        ("was the sitemap ever committed? which branch", "commits", "sitemap"),
        ("what day did we open the sitemap PR", "pull requests", "sitemap"),
        ("how did we get from Redis to SQLite", "evolution", "Redis SQLite"),
        ("most recent session that mentions Stripe", "last", "Stripe"),
        ("which version of x/crypto did we end up on?", "latest", "version x/crypto"),
    ],
)
def test_intent_and_subject(question, intent, topic):
    request = first_reading(question)
    assert (request.intent, request.topic) == (intent, topic)


@pytest.mark.parametrize(
    "question",
    [
        "how many sessions does the dashboard show per page?",
        "what status code does the server return?",
        "which token do we use?",
        "what was Q3 of the design review about the parser?",
        "when does the cache expire?",
        "how did we refactor the timeline?",
        "why did the build fail yesterday?",
        "what does git-sync do?",
        "which database did we choose for storing sync history",
    ],
)
def test_content_has_no_route(question):
    assert first_reading(question) is None


@pytest.mark.parametrize(
    ("words", "first", "last"),
    [
        ("last week", "07-06", "07-12"),
        ("in the first week of June", "06-01", "06-07"),
        ("at the end of May", "05-21", "05-31"),
        ("in the week of June 17", "06-15", "06-21"),
    ],
)
def test_period_project_and_agent_are_read_apart(words, first, last):
    request = first_reading(f"how many Codex sessions in git sync {words}?")
    assert (request.intent, request.subject, request.project, request.agent) == (
        "count",
        (),
        "git-sync",
        "codex",
    )
    assert (f"{request.period.first:%m-%d}", f"{request.period.last:%m-%d}") == (first, last)


def test_a_project_with_an_everyday_name_needs_a_marker():
    assert first_reading("which tasks are still open?").project == ""
    assert first_reading("what is still open in tasks?").project == "tasks"


@pytest.mark.parametrize(
    "message",
    [
        "no, I meant the ssh transport",
        "I meant the ssh transport, not the http one",
        "no, not the http one, the ssh transport",
        "sorry, I was asking about the ssh transport",
    ],
)
def test_a_correction_names_its_subject_and_tells_nothing(message):
    assert (corrected_subject(message), stated_fact(message)) == ("the ssh transport", "")


WORDS = [
    "when",
    "did",
    "I",
    "first",
    "how many",
    "sessions",
    "fix",
    "June 31",
    "(",
    "*",
    "a.py:1",
    "git-sync",
    "İ",
    "?",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=6), max_size=12))
def test_any_text_can_be_read(words):
    for request in read_request(" ".join(words), TODAY, NAMES).requests:
        assert all(word.strip() for word in request.subject)


@pytest.mark.parametrize(
    ("question", "first", "last"),
    [
        ("what was I up to yesterday", "2026-07-14", "2026-07-14"),
        ("what did we get up to last week?", "2026-07-06", "2026-07-12"),
        ("what did I do on February 29?", "2024-02-29", "2024-02-29"),
        ("what did I do June 28-31?", "2026-06-28", "2026-06-30"),
    ],
)
def test_the_days_that_a_question_means(question, first, last):
    period = first_reading(question).period
    assert (str(period.first), str(period.last)) == (first, last)
