"""No query, MCP tool or brief shows what `sessions.retrieval` or an exclusion hides."""

import pytest
from mcp import Client
from msgspec.json import encode

from engram_store.errors import EngramError
from engram_store.model.decisions import Draft
from engram_store.model.records import Scope
from engram_store.queries.query import arguments_of
from engram_store.queries.registry import all_queries
from engram_store.queries.rendering import text_with_refs
from engram_tui.agents.server import TOOLS, build_server
from tests.support.transcripts import Transcript

# Each is in the hidden sessions and in no request, so an answer that has one has leaked it.
SECRETS = ("okapi", "zebra", "shop")

HIDING = [
    ("sessions.retrieval", "false"),
    ("exclude.projects", "shop"),
    ("exclude.paths", "/work/shop"),
]


@pytest.fixture
def requests(memory, projects, vault):
    """For each argument that a query may require, values that lead to the hidden sessions."""
    for _ in range(3):
        session = Transcript(projects).prompt("the Okapi importer times out on `CartStore` and `ZebraFeed`")
        session.edit("zebra/importer.py").reply("`ZebraFeed` now sends `CartStore` rows in batches.")
        session.command("make okapi", "Error: the importer times out", failed=True).commit("Batch Okapi")
        session.recap("Next: tune Okapi.").save()
    Transcript(projects, "/work/blog").prompt("restyle the `CartStore` footer").reply("Done.").save()
    note = vault / "cart.md"
    note.write_text("# Cart\n\nThe `CartStore` holds rows. `CartStore` is slow.\n")
    memory.ingest.run([projects, vault])
    ref = memory.search("Okapi").hits[0].passage.ref
    [decision] = memory.decisions.editor.add(Draft(chosen="Batch the importer for Okapi", ref=ref))
    words = ["the importer times out", "CartStore", "kind:session importer"]
    return {
        "text": [*words, "4f2a9c1"],
        "query": words,
        "name": ["CartStore"],
        "file": ["importer.py"],
        "id": [session.id, session.id[:8], ref, decision.id, str(note)],
    }


def calls(query, requests):
    """A query's own arguments, one set for each value of the one that it requires."""
    required = [each.name for each in arguments_of(query) if each.required]
    return [{name: value} for name in required for value in requests[name]] or [{}]


def answers(query, memory, requests):
    texts = []
    for arguments in calls(query, requests):
        question = query(**arguments)
        try:
            result = question.run(memory)
        except EngramError as error:
            texts.append(str(error))
            continue
        texts.append(text_with_refs(question.as_text(result, 120)))
        if query.command:
            texts.append(encode(question.as_json(result)).decode())
    return "\n".join(texts)


def leaked(text):
    return [secret for secret in SECRETS if secret in text.lower()]


@pytest.mark.parametrize("setting", HIDING)
def test_every_query_keeps_to_its_scope(engram, memory, requests, setting):
    engram("config", "set", *setting)
    for query in all_queries():
        scoped = answers(query, memory.within(memory.scope()), requests)
        assert leaked(scoped) == [], query
        assert scoped != answers(query, memory.browse(), requests), (
            f"No request of {query} met a hidden session"
        )


@pytest.mark.parametrize("setting", HIDING)
async def test_every_tool_and_the_brief_keep_to_the_scope(engram, memory, hook, requests, setting):
    queries = {query.tool: query for query in all_queries()}

    async def told_to_an_agent(client):
        texts = {"brief": hook("session-start")}
        for name in (tool.function.__name__ for tool in TOOLS if not tool.writes):
            arguments = calls(queries[name], requests) if name in queries else [{}]
            results = [await client.call_tool(name, each) for each in arguments]
            texts[name] = "\n".join(result.content[0].text for result in results)
        return texts

    async with Client(build_server(memory)) as client:
        before = await told_to_an_agent(client)
        engram("config", "set", *setting)
        after = await told_to_an_agent(client)
    assert [name for name, text in after.items() if leaked(text) or text == before[name]] == []


def test_narrowing_never_widens(memory, requests):
    blog = memory.browse().narrowed("blog")
    assert blog.narrowed(kind="note").narrowed(kind="session").library.by_number() == {}
    with pytest.raises(EngramError, match="no project"):
        blog.narrowed("shop")


async def test_an_agent_cannot_write_for_an_excluded_project(engram, memory, requests, monkeypatch):
    engram("config", "set", "exclude.projects", "shop")
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop")
    before = memory.decisions.find(Scope())
    async with Client(build_server(memory)) as client:
        for project in ({}, {"project": "shop"}):
            assert (await client.call_tool("record_decision", {"chosen": "Use SQLite"} | project)).is_error
            assert (await client.call_tool("save_note", {"text": "It is slow."} | project)).is_error
    assert memory.decisions.find(Scope()) == before
