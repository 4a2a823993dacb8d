import re
from functools import partial

import pytest
from mcp import Client

from engram_store.model.config import change_setting
from engram_store.model.records import Scope
from engram_tui.agents.server import build_server
from tests.support.model_server import Failure, ModelServer
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

pytestmark = pytest.mark.usefixtures("history")


def asked_about(request):
    return re.findall(r"^Concept: (.+)", request["messages"][-1]["content"], re.MULTILINE)


def articles(request, history="It came [1], and went [2, 99] with [[a link]]."):
    written = [
        {"name": name, "definition": f"{name} holds jobs.", "history": history}
        for name in asked_about(request)
    ]
    return {"articles": written}


@pytest.fixture
def server():
    with ModelServer() as running:
        running.respond = articles
        yield running.configure()


@pytest.fixture
def enrich(server, engram):
    return partial(engram.json, "enrich", "--yes", "--only", "concepts")


def test_the_article_is_shown_with_its_citations_as_days(enrich, compiled):
    enrich()
    pages = compiled()
    assert "\nRedis holds jobs.\n" in pages["concepts/Redis.md"]
    assert "It came ([[days/2026-03-02|2026-03-02]]), and went ([[days/" in pages["concepts/Redis.md"]
    assert r"]]) with \[\[a link" in pages["concepts/Redis.md"]
    assert "Redis]] - Redis holds jobs." in pages["index.md"]


def test_five_go_in_a_batch_and_a_stopped_run_resumes(memory, server, enrich):
    for name in ("okapi", "wombat", "orders", "server", "memory"):
        memory.terms.teach(name)
    due = len(memory.wiki.unwritten(Scope()))
    server.respond = lambda request: articles(request) if len(server.requests) == 1 else Failure(401)
    assert enrich(ok=False)["made"] == {"concepts": 5}
    server.respond = articles
    assert enrich()["made"] == {"concepts": due - 5}
    assert not set(asked_about(server.requests[0])) & set(asked_about(server.requests[-1]))


def test_it_is_written_again_only_when_the_evidence_has_changed(memory, projects, server, enrich, engram):
    enrich()
    engram("reindex")
    enrich()
    assert len(server.requests) == 1
    Transcript(projects, day="2026-04-01").prompt("Take the last server off Redis").save()
    memory.ingest.run()
    enrich()
    assert [asked_about(request) for request in server.requests[1:]] == [["Redis"]]


def test_an_answer_that_cites_nothing_is_not_kept(server, enrich):
    server.respond = partial(articles, history="Trust me [99].")
    assert enrich()["failures"]
    server.respond = articles
    assert enrich()["made"]["concepts"] > 0


def test_an_article_is_shown_only_where_all_its_sources_may_be(memory, enrich, engram, compiled):
    enrich()
    assert "Redis holds jobs" not in compiled("--project", "blog").get("concepts/Redis.md", "")
    assert memory.wiki.article("redis", Scope(frozenset({"note"}))) is None
    engram("forget", "second", "--yes")
    assert memory.wiki.article("redis", Scope()) is None


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    return result.is_error, result.content[0].text


async def evidence_ids(client):
    return re.findall(r"evidence_id: (\w+)", (await call(client, "next_concepts"))[1])


def saving(client, evidence_id, history="It came [1]."):
    return call(client, "save_concept", evidence_id=evidence_id, definition="A store.", history=history)


async def test_an_agent_writes_them_up_while_its_session_adds_evidence(memory, projects, compiled):
    async with Client(build_server(memory)) as client:
        assert "[1] 2026-03-02" in (await call(client, "next_concepts"))[1]
        offered = await evidence_ids(client)
        Transcript(projects, day="2026-04-01").reply("I am writing up Redis for the wiki.").save()
        memory.ingest.run()
        assert [(await saving(client, each))[0] for each in offered] == [False] * len(offered)
        [again] = await evidence_ids(client)
        await saving(client, again)
        assert await evidence_ids(client) == []
    assert "written by your agent" in compiled()["concepts/Redis.md"]


async def test_what_an_agent_gets_wrong_is_refused(memory):
    async with Client(build_server(memory)) as client:
        first, *_ = await evidence_ids(client)
        assert "Cite the evidence" in (await saving(client, first, "It came [99]."))[1]
        assert "No concept has" in (await saving(client, "made-up"))[1]
        change_setting(memory.home, "sessions.retrieval", False)
        assert "forgotten or excluded" in (await saving(client, first))[1]
        assert await evidence_ids(client) == []


@pytest.mark.parametrize("citation", ["[1][2][3]", "[1-3]", "[1; 2, 3]"])
def test_citations_are_understood_however_a_model_joins_them(memory, server, enrich, citation):
    server.respond = partial(articles, history=f"It came {citation}.")
    enrich()
    assert memory.wiki.article("redis", Scope()).history == "It came [1, 2, 3]."


def test_the_day_a_note_was_saved_is_not_passed_off_as_history(memory, vault, server, enrich):
    memory.ingest.run([write_notes(vault, {"ops.md": "# Servers\n\nWe watch Redis from the pager rota.\n"})])
    enrich()
    assert re.search(r"\[\d\] note: We watch Redis", server.sent())


def test_a_project_does_not_pay_again_for_the_same_evidence(server, enrich):
    enrich()
    enrich("--project", "shop")
    assert "CartStore" in asked_about(server.requests[0])
    assert not [request for request in server.requests[1:] if "CartStore" in asked_about(request)]
