"""The ways in which real servers differ from OpenAI's documentation."""

from functools import partial

import pytest

from engram_store.model.settings import ModelSettings
from engram_tui.llm.chat import Chat
from engram_tui.llm.model import ChatMessage, ModelError, Request, TooLongError, without_thinking
from engram_tui.llm.server import ServerModel
from tests.support.model_server import Ending, Failure
from tests.support.transcripts import Transcript

HELLO = Request([ChatMessage("user", "hello")])
SUMMARY = {"title": "A written title", "summary": "A written summary."}
AZURE = "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."


def model_at(server, name="big", **options):
    return ServerModel(ModelSettings(model=name, base_url=server.url), **options)


@pytest.fixture
def summarise(memory, server, engram):
    server.respond = lambda _: SUMMARY
    return partial(engram.json, "enrich", "--yes", "--only", "summaries")


@pytest.mark.parametrize(
    ("text", "read", "is_cut"),
    [
        ("some plain words " * 2500, 4096, True),
        ("deserialization/configuration " * 1200, 4095, True),
        ("some plain words " * 2500, 7500, False),
        ("несколько простых слов " * 1000, 5000, False),
        ("-" * 30_000, 600, False),
    ],
    ids=["words", "window", "whole", "russian", "rule"],
)
async def test_a_prompt_that_was_silently_cut_is_too_long(server, text, read, is_cut):
    server.script(Ending("An answer", prompt_tokens=read))
    request = model_at(server).complete(Request([ChatMessage("user", text)]))
    if is_cut:
        with pytest.raises(TooLongError):
            await request
    else:
        assert (await request).text == "An answer"


@pytest.mark.parametrize(("job", "form"), [("decisions", {"sources": []}), ("summaries", SUMMARY)])
def test_enrich_splits_what_does_not_fit(memory, projects, server, engram, job, form):
    session = Transcript(projects, cwd="/work/long")
    for number in range(12):
        session.prompt(" ".join(f"w{number} x{each}" for each in range(90))).reply("Done.")
    memory.ingest.run([session.save().path])
    server.respond = lambda request: Ending("?", prompt_tokens=1024) if len(str(request)) > 4500 else form
    report = engram.json("enrich", "--yes", "--only", job, "--project", "long")
    assert (report["left"], report["failures"]) == (0, [])
    fitting = [each for each in map(str, server.requests) if len(each) <= 4500]
    assert len(server.requests) - len(fitting) == 1
    if job == "decisions":
        assert all(f"w{number} x89" in "".join(fitting) for number in range(12))


def test_the_schema_is_in_the_prompt_and_a_refused_format_is_dropped(server, summarise):
    server.script(Failure(400, "This response_format type is unavailable now"))
    assert summarise()["made"] == {"summaries": 3}
    assert ["response_format" in each for each in server.requests] == [True, False, False, False]
    assert '"title":{"type":"string"},"summary":{"type":"string"}' in server.sent()


@pytest.mark.published
def test_the_limit_is_renamed_where_max_tokens_is_refused(server, summarise, engram):
    def azure(request):
        if "max_tokens" in request:
            return Failure(400, AZURE)
        return SUMMARY if request["max_completion_tokens"] >= 16 else Failure(400, "Expected a value >= 16")

    server.respond = azure
    assert summarise()["made"] == {"summaries": 3}
    assert len(server.requests) == 4
    [check] = [each for each in engram.json("doctor")["checks"] if each["name"] == "model"]
    assert check["status"] == "ok"


@pytest.mark.parametrize(
    ("declined", "cause"),
    [
        (Failure(400, "It triggered Azure OpenAI's content management policy"), "content filter"),
        (Ending(finish="content_filter"), "content filter"),
        (Ending(deltas=({"refusal": "I can't help with that."},)), "big refused: I can't help"),
    ],
)
def test_a_declined_task_fails_alone_and_is_not_sent_again(server, summarise, declined, cause):
    server.script(declined)
    assert summarise()["made"] == {"summaries": 2}
    [failure] = summarise()["failures"]
    assert cause in failure
    assert len(server.requests) == 3
    server.configure(model="other")
    assert summarise()["made"] == {"summaries": 1}


def test_thinking_gets_more_room_once(server, summarise):
    server.script(Ending("<think>hm", "length"))
    assert summarise()["made"] == {"summaries": 3}
    assert [each["max_tokens"] for each in server.requests] == [4000, 16_000, 16_000, 16_000]


def test_a_model_that_only_thinks_stops_the_run(server, summarise):
    server.respond = lambda _: Ending(finish="length", deltas=({"reasoning_content": "hm"},))
    assert "tokens thinking" in summarise("--only", "decisions", ok=False)["stopped"]
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        (Ending("In SQLite [1] and", "length"), "cut short"),
        (Ending("<think>hm", "length"), "used up its room thinking"),
        (Ending("In SQL", "content_filter"), "content filter"),
    ],
)
async def test_the_chat_says_why_an_answer_is_not_whole(memory, server, reply, notice):
    server.script(reply)
    assert notice in (await Chat(memory).send("job queue?", memory.scope())).reply.notice


async def test_reasoning_with_no_opening_tag_is_never_shown(server):
    server.script("Source [2] looks right.\n</think>\n\nIn SQLite [1].")
    shown = []
    assert (
        await model_at(server, "Qwen3-30B-Thinking").complete(HELLO, shown.append)
    ).text == "In SQLite [1]."
    assert "Source" not in "".join(shown)


@pytest.mark.parametrize(
    "text", ["Strip `</think>` first.", '{"quote": "a </think> b"}', "A <think>x</think> y"]
)
def test_an_answer_may_speak_of_the_tag(text):
    assert without_thinking(text) == text


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (
            [{"error": {"code": 400, "message": "API key not valid."}}],
            r"refused the key \(400\): API key not valid",
        ),
        ({"error": "No model is loaded"}, "No model is loaded"),
        ({"detail": "Busy"}, "Busy"),
        ("Plain words", "Plain words"),
    ],
)
async def test_the_servers_words_are_shown_in_any_form(server, body, message):
    server.script(Failure(400, body=body))
    with pytest.raises(ModelError, match=message):
        await model_at(server).complete(HELLO)


async def test_a_rate_limit_with_no_retry_after_is_waited_out(server, monkeypatch):
    monkeypatch.setattr("engram_tui.llm.server.RATE_LIMIT_PAUSES", (0, 0))
    monkeypatch.setattr("engram_tui.llm.server.RETRIES", 0)
    limited = Failure(429, retry_after=False)
    server.script(limited, limited, "At last", limited, limited, limited)
    model = model_at(server, patient=True)
    assert (await model.complete(HELLO)).text == "At last"
    with pytest.raises(ModelError, match="rate limit"):
        await model.complete(HELLO)
