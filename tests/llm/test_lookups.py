import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.model.config import change_setting
from engram_store.model.decisions import Draft
from engram_store.model.refs import Ref
from engram_tui.llm.chat import Chat
from engram_tui.llm.lookups import Catalogue, before_calls, written_calls
from tests.support.model_server import Ending, Failure, tool_call

QUEUE = "where does the job queue live?"


async def ask(memory, question=QUEUE, **scope):
    return (await Chat(memory).send(question, memory.scope(**scope))).reply


def citing(words):
    """A model that cites the last source that holds these words, and one that it made up."""

    def respond(request):
        sources = re.findall(
            r'<source n="(\d+)"[^\n]*\n(.*?)</source>', request["messages"][-1]["content"], re.DOTALL
        )
        return f"So it is [{[number for number, text in sources if words in text][-1]}][99]."

    return respond


def opened(memory, reply):
    return [memory.library.cite(Ref.parse(source.ref)) for source in reply.cited]


@pytest.mark.parametrize(
    "call",
    [tool_call("search_memory", query="Atom feed"), tool_call("read_memory", id="feed")],
    ids=["search", "read"],
)
async def test_what_was_looked_up_is_cited_by_its_very_words(memory, server, call):
    server.script(call)
    server.respond = citing("twenty posts")
    reply = await ask(memory)
    assert reply.text == "So it is [1]."
    assert [each.text for each in opened(memory, reply)] == ["The Atom feed now lists twenty posts at most."]
    assert reply.steps[0] in reply.cited[0].why


async def test_a_row_of_a_list_cites_its_session(memory, server):
    server.script(tool_call("sessions", project=None, limit="5"))
    server.respond = citing("Atom feed")
    assert [each.document.id for each in opened(memory, await ask(memory))] == ["feed"]


async def test_a_listed_decision_cites_the_words_that_made_it(memory, server):
    [said] = [each for each in memory.library.passages(memory.library.find("feed")) if "twenty" in each.text]
    memory.decisions.editor.add(Draft(chosen="Cap it", subject="feed", ref=said.ref))
    server.script(tool_call("decisions"))
    server.respond = citing("Cap it")
    assert [each.text for each in opened(memory, await ask(memory))] == [said.text]


async def test_the_routed_result_comes_first_and_keeps_its_citations(memory, server):
    def respond(request):
        first = request["messages"][-1]["content"].partition("</source>")[0]
        assert "computed by engram" in first
        number = re.search(r"Atom feed[^[]*\[(\d+)", first)[1]
        return f"The feed [{number}][1]."

    server.respond = respond
    reply = await ask(memory, "what did I work on in March 2026?")
    assert [each.document.id for each in opened(memory, reply)] == ["feed"]


async def test_a_routed_look_up_brings_no_numbers_of_its_own(memory, server):
    server.script(tool_call("search_memory", query="what did I work on in March 2026?"))
    server.respond = citing("Atom feed")
    assert [each.document.id for each in opened(memory, await ask(memory))] == ["feed"]
    assert not re.search(r"\[\d+\]", server.requests[-1]["messages"][-1]["content"])


async def test_a_count_cites_nothing(memory, server):
    server.script(tool_call("projects_list"))
    server.respond = citing("blog")
    reply = await ask(memory)
    assert (reply.text, reply.unsupported) == ("So it is.", True)


async def test_a_source_is_read_by_its_number(memory, server):
    server.script(tool_call("read_memory", id="[1]"), "In SQLite [1].")
    assert (await ask(memory)).steps == ("read memory: Pick a store for the job queue",)
    assert "page 1 of the session" in server.sent()


async def test_the_steps_are_bounded(memory, server):
    server.configure(lookups=2).respond = lambda _: tool_call("stats")
    reply = await ask(memory)
    assert ["tools" in each for each in server.requests] == [True, True, False]
    assert reply.steps == ("stats", "stats")
    assert "without a model" in reply.notice


@pytest.mark.parametrize("scope", ["project", "exclusion", "switch"])
async def test_no_look_up_leaves_the_scope(memory, server, scope):
    values = {"string": "feed", "integer": 1, "array": ["feed"]}
    calls = []
    for tool in Catalogue().tools:
        needed = {
            name: values[tool.parameters["properties"][name]["type"]] for name in tool.parameters["required"]
        }
        calls.append(json.dumps({"look_up": tool.name, "arguments": needed}))
    calls.append(json.dumps({"look_up": "sessions", "arguments": {"project": "blog"}}))
    server.configure(lookups=20, context_tokens=200_000)
    if scope != "project":
        change_setting(
            memory.home,
            *(("exclude.projects", ["blog"]) if scope == "exclusion" else ("sessions.retrieval", False)),
        )
    within = {"project_id": memory.library.project("shop").id} if scope == "project" else {}
    for start in range(0, len(calls), 20):
        server.script("\n".join(calls[start : start + 20]), "So [1].")
        reply = await ask(memory, "LedgerMint?", **within)
        assert len(reply.steps) == len(calls[start : start + 20])
        assert "Atom" not in server.sent()


@pytest.mark.parametrize(
    ("call", "told"),
    [
        (tool_call("forget", id="queue"), "no look-up called 'forget'"),
        (tool_call("explain_code_origin", text=".env:1"), "no look-up called"),
        (tool_call("search_memory"), "needs query"),
        (tool_call("search_memory", query="a", limit=900), "limit: Expected `int` <= 20"),
        (tool_call("stats", colour="red"), "and no 'colour'"),
        ('{"look_up": "stats", ', "no look-up called ''"),
    ],
)
async def test_a_bad_call_is_explained_to_the_model(memory, server, call, told):
    server.script(call, "In SQLite [1].")
    assert (await ask(memory)).text == "In SQLite [1]."
    assert told in server.sent()


async def test_a_server_without_tool_calls_is_asked_in_text(memory, server):
    server.script(Failure(400, "big does not support tools"), '{"look_up": "stats"}', "In SQLite [1].")
    assert (await ask(memory)).steps == ("stats",)
    assert ["tools" in each for each in server.requests] == [True, False, False]
    assert '{"look_up"' in server.sent(1)


async def test_forgetting_what_was_only_looked_up_takes_the_reply(memory, server):
    server.script(tool_call("sessions"), "You also worked on a feed.")
    await (chat := Chat(memory)).send(QUEUE, memory.scope())
    memory.upkeep.forget([memory.library.find("feed")])
    assert [each.reply for each in memory.chats.exchanges(chat.id)] == [None]


@pytest.fixture
def many_notes(memory, vault):
    for number in range(60):
        words = " ".join(f"w{number}x{each}" for each in range(90))
        (vault / f"{number}.md").write_text(f"# Wombat {number}\n\nThe wombat {words}.", encoding="utf-8")
    memory.ingest.run([vault])


async def test_the_evidence_is_sized_to_the_model(memory, server, many_notes):
    server.respond = lambda _: "So [1]."
    await ask(memory, "wombat?")
    server.configure(context_tokens=1500)
    await ask(memory, "wombat?")
    assert server.sent(0).count("<source") > 20
    assert server.sent(1).count("<source") < 10
    assert "tools" not in server.requests[1]


@pytest.mark.parametrize(
    "too_long", [Failure(400, "context length exceeded"), Ending("Lost [1].", prompt_tokens=2048)]
)
async def test_too_long_a_request_is_shortened_for_good(memory, server, many_notes, too_long):
    server.respond = lambda request: too_long if len(str(request)) > 20_000 else "So [1]."
    assert (await ask(memory, "wombat?")).text == "So [1]."
    asked = len(server.requests)
    await ask(memory, "wombat?")
    assert len(server.requests) == asked + 1 > 2


@pytest.mark.parametrize("call", ['{"look_up": "stats"}', '```json\n{ "look_up": "stats"}\n```'])
def test_no_part_of_a_call_is_shown_while_it_is_written(call):
    assert {before_calls(call[:end]) for end in range(len(call) + 1)} == {""}


@given(st.lists(st.sampled_from(['{"look_up"', ":", '"a"', "}", "{", "[", ",", '"arguments"', "7", "```"])))
def test_any_reply_is_prose_or_calls(pieces):
    text = "".join(pieces)
    assert len(written_calls(text)) == text.count('{"look_up"')
    assert "look_up" not in before_calls(text)
