"""Questions about the history, asked of a made-up one in which every answer is known."""

import re

import pytest
from mcp import Client

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.refs import Ref
from engram_tui.agents.server import build_server
from engram_tui.llm.chat import Chat
from tests.chat.story import (
    LAST_MONDAY,
    QUESTIONS,
    SPRING,
    SUMMER,
    TODAY,
    YESTERDAY,
    months_ago,
    write_story,
)
from tests.support.transcripts import Transcript


@pytest.fixture(scope="module")
def clinic(tmp_path_factory):
    folder = tmp_path_factory.mktemp("story")
    write_story(folder / "in")
    with Memory(Home.at(folder / "engram")) as memory:
        memory.ingest.run([folder / "in"])
        yield memory


@pytest.fixture
def own_clinic(memory, projects):
    """For a test that writes."""
    write_story(projects)
    memory.ingest.run([projects])
    return memory


def ask(memory, question, **scope):
    return memory.chat.inquiry(question, memory.scope(**scope)).answer()


async def conversation(memory, *messages):
    chat = Chat(memory)
    return [(await chat.send(message, memory.scope())).reply.text for message in messages]


@pytest.mark.parametrize(("question", "wanted", "unwanted"), QUESTIONS)
def test_answers_from_the_history(clinic, question, wanted, unwanted):
    answer = ask(clinic, question)
    assert answer.reply.found == (wanted is not None)
    patterns = [*(wanted or ()), *(unwanted or ())]
    matched = [each for each in patterns if re.search(each, answer.reply.text, re.IGNORECASE | re.DOTALL)]
    assert matched == (wanted or [])


@pytest.mark.parametrize("question", [question for question, wanted, _ in QUESTIONS if wanted])
def test_every_citation_opens_its_words(clinic, question):
    hits = ask(clinic, question).hits
    assert hits
    for hit in hits:
        words = clinic.library.cite(Ref.parse(hit.passage.ref)).text
        assert words
        assert words in hit.passage.text  # a decision is told around its quote


@pytest.mark.parametrize(
    "question",
    [
        "how many retries does a failed send get?",
        "how big is the backup?",
        "why does SlotCache live in Redis now?",
        "how do we handle tokens?",
        "what is the status of the Elasticsearch cluster?",
        "which file holds the Twilio reminders?",
        "what did the Docker build need last week?",
    ],
)
def test_a_question_about_content_is_left_to_recall(clinic, question):
    assert not ask(clinic, question).is_routed


def test_an_unknown_subject_is_named_without_the_words_that_asked(clinic):
    answer = ask(clinic, "how did Kubernetes evolve?")
    assert (answer.certainty, answer.unknown_words) == ("absent", ["Kubernetes"])


def test_an_empty_day_names_the_work_around_it(clinic):
    answer = ask(clinic, f"what did I do on {months_ago(5, 3)}?")
    assert answer.certainty == "absent"
    assert f"before was on {months_ago(5, 2)}. The next was on {months_ago(5, 9)}" in answer.reply.text


def test_now_leads_with_the_latest_and_tells_what_came_before(clinic):
    latest, before = ask(clinic, "where does SlotCache keep free slots now?").reply.text.split("Before that")
    assert str(LAST_MONDAY) in latest
    assert "process memory" in before


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("what is still open about the backup?", "Encrypt the backup with age"),
        ("how many days did I work in clinic?", "9 active days"),
        ("which project did I work on most?", "- clinic: 9 sessions"),
        ("which commit added SMS reminders?", "b2c3d4e"),
        ("where did c3d4e5f come from?", "Asked: Two workers show different free slots"),
        ("what was PR 31?", "Invalidate the slot cache"),
        ("what has changed in app/slots.py?", "from 3 sessions"),
        ("where is the slot cache now?", "to Redis"),
        (f"what did we decide in {SUMMER}?", "Postmark"),
        (f"did I work more in {SPRING} or in {SUMMER}?", "Months"),
        ("what's the status of the iCal feed?", "Handle cancelled visits"),
        ("list my sessions in clinic", "9 sessions in clinic"),
        ("give me the backstory of the slot cache", "oldest first"),
        ("since when do we have SMS reminders?", "b2c3d4e"),
        ("how do I run pg_dump?", "pg_dump -Fc"),
        (f"how many tokens did I use in {SPRING}?", "output tokens"),
    ],
)
def test_each_route(clinic, question, wanted):
    answer = ask(clinic, question)
    assert answer.is_routed
    assert wanted in answer.reply.text


def test_routes_keep_to_the_scope(clinic):
    trails = clinic.library.project("trails").id
    for question in (
        f"what did I do in {SUMMER}?",
        "most edited files",
        "where was I?",
        "what did I do in clinic?",
    ):
        answer = ask(clinic, question, project_id=trails)
        assert {hit.document.project for hit in answer.hits} <= {"trails"}
        assert "slots" not in answer.reply.text
    assert not ask(clinic, f"what did I do in {SUMMER}?", kind="note").reply.found


@pytest.mark.parametrize("hiding", [("sessions.retrieval", "false"), ("exclude.projects", "clinic")])
def test_routes_show_nothing_that_is_hidden(own_clinic, engram, hiding):
    engram("config", "set", *hiding)
    for question, _, _ in QUESTIONS:
        text = ask(own_clinic, question).reply.text
        assert not re.search(r"(?i)ical|redis.*worker|libpq|pg_dump|a1b2c3d|reminders|slots\.py`", text), (
            question
        )


async def test_a_follow_up_keeps_what_it_does_not_name(own_clinic):
    _, summer, trails = await conversation(
        own_clinic, f"what did I commit in {SPRING}?", f"and in {SUMMER}?", "what about trails?"
    )
    assert "c3d4e5f" in summer
    assert "a1b2c3d" not in summer
    assert trails.startswith(f"No session made a commit in trails in {SUMMER}")
    _, first, twilio = await conversation(
        own_clinic, "how did SlotCache evolve?", "when did it first come up?", "and Twilio?"
    )
    assert str(months_ago(5, 2)) in first
    assert str(months_ago(5, 9)) in twilio


async def test_a_correction_is_a_new_search(own_clinic):
    _, corrected = await conversation(own_clinic, "when did we start using Redis?", "no, I meant Postmark")
    assert str(months_ago(3, 18)) in corrected
    assert "Redis" not in corrected
    _, corrected = await conversation(
        own_clinic, "where are free slots cached?", "I meant the backup, not the slots"
    )
    assert "48 MB" in corrected
    assert "SlotCache" not in corrected


async def test_what_the_person_told_goes_before_a_route(own_clinic):
    _, answer = await conversation(
        own_clinic, "remember that we adopted Twilio in 2019", "when did we adopt Twilio?"
    )
    assert "2019" in answer


async def test_an_agent_gets_the_routed_answer_with_refs(clinic):
    async with Client(build_server(clinic)) as client:
        result = await client.call_tool("search_memory", {"query": "what did I do yesterday?"})
    text = result.content[0].text
    assert str(YESTERDAY) in text
    assert "Export appointments as iCal" in text
    assert str(TODAY) not in text
    assert "iCal feed" in clinic.library.cite(Ref.parse(re.search(r"(?m)^\[1\] (\S+)", text)[1])).text


def test_a_period_with_only_notes_says_so(memory, projects, vault):
    Transcript(projects).prompt("Fix the cart").reply("Fixed.").save()
    (vault / "plan.md").write_text("# Spring plan\n\nShip it.\n")
    memory.ingest.run([projects, vault])
    text = ask(memory, "what did I do today?").reply.text
    assert re.search(r"no sessions.*2026-03-02.*1 note changed.*Spring plan.*\[1\]", text, re.DOTALL)


def test_the_command_for_a_job_is_not_one_that_only_names_its_file(memory, projects):
    session = Transcript(projects).prompt("Cover the refund flow")
    for _ in range(3):
        session.command("black tests/test_refund_smoke.py")
    session.command("make refund-smoke").save()
    memory.ingest.run([projects])
    text = ask(memory, "what was the command to run the refund smoke?").reply.text
    assert text.splitlines()[1].startswith("- `make refund-smoke`")


def test_an_evolution_has_the_commits_that_name_the_subject_in_their_body(memory, projects):
    Transcript(projects).prompt("Add a coupon cache").commit("Add the coupon cache").save()
    later = Transcript(projects, day="2026-04-07").prompt("Prices go stale")
    message = "Expire entries hourly\n\nThe coupon cache kept old prices."
    later.command(f'git commit -m "{message}"', "[main 77c01de] Expire entries hourly").save()
    memory.ingest.run([projects])
    text = ask(memory, "how did the coupon cache evolve?").reply.text
    assert "- 2026-04-07: Committed “Expire entries hourly”" in text


@pytest.mark.parametrize(
    ("question", "leading"),
    [
        ("why did we drop Redis?", "Use Postgres for the job queue"),
        ("why don't we use memory for the rate limits?", "Use Redis for the rate limits"),
    ],
)
def test_why_not_leads_with_the_decision_that_turned_it_down(memory, projects, question, leading):
    queue = "Let's use Postgres for the job queue instead of Redis, because jobs must commit with the order."
    limits = "Let's use Redis for the rate limits instead of memory, because three servers share them."
    Transcript(projects).prompt(queue).edit("queue.py").reply("The queue is in.").save()
    later = Transcript(projects, day="2026-04-07").prompt(limits).edit("limits.py")
    later.reply("The limits are now in Redis. If Redis is down, we drop the count.").save()
    memory.ingest.run([projects])

    text = ask(memory, question).reply.text

    assert text.startswith(f"Decided: {leading}")
    assert text.count(leading.removeprefix("Use ")) == 1


def test_a_subject_does_not_get_the_open_items_of_a_session_on_much_else(memory, projects):
    session = Transcript(projects).prompt("Go through the review").reply("The SFTP upload comes first.")
    for number, subject in enumerate(("Retry the SFTP upload", "Round the totals", "Trim the footer")):
        session.commit(subject, f"4f2a9c{number}")
    session.reply("Still to do:\n- Translate the privacy page into Dutch").title("The review").save()
    memory.ingest.run([projects])
    assert "Dutch" in ask(memory, "what is still open?").reply.text
    assert "Still open" not in ask(memory, "what's the status of the SFTP upload?").reply.text


@pytest.mark.parametrize("day", ["February 30", "31st of June", "2026-11-31", "Feb 29, 2025"])
def test_a_day_that_does_not_exist_is_named(clinic, day):
    assert ask(clinic, f"what did I do on {day}?").reply.text == f"There is no such day as {day}."
