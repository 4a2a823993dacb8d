import asyncio
import io
import json
import os
import re
import subprocess
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.decisions import Draft
from engram_store.model.records import Scope
from engram_store.sources.common import without_own_output
from engram_tui.agents.server import build_server
from tests.support.commands import COMMAND, files_holding, start
from tests.support.transcripts import Transcript


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, ok=True, **arguments):
        result = await self.client.call_tool(tool, arguments)
        [content] = result.content
        assert bool(result.is_error) != ok, content.text
        assert not ok or without_own_output(content.text) == ""
        return content.text


@asynccontextmanager
async def over_stdio():
    parameters = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=dict(os.environ))
    async with Client(parameters) as client:
        yield Agent(client)


@asynccontextmanager
async def in_process(memory):
    async with Client(build_server(memory)) as client:
        yield Agent(client)


def shape(schema):
    """A schema without its prose."""
    if isinstance(schema, list):
        return [shape(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    is_prose = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    return {key: shape(value) for key, value in schema.items() if key not in is_prose}


@pytest.mark.slow
async def test_every_tool_over_stdio(memory, projects, shop):
    fresh = Transcript(projects).prompt("feed the quoll").reply("The quoll is fed.").save()
    async with over_stdio() as call:
        assert "holds nothing" in await call("find_related_code_sessions", query="quoll")
        assert "1 added" in await call("ingest_code_session", path=str(fresh.path))
        assert fresh.id in await call("find_related_code_sessions", query="quoll")

        found = await call("search_memory", query="why does the Okapi importer time out?")
        assert "2026-03-02, claude session, shop" in found
        assert "Okapi" in await call("read_memory", id=re.search(r"ref: (\S+)", found)[1])

        decision = {"chosen": "Use SQLite for the job queue", "rejected": ["Redis: one process is enough"]}
        recorded = re.search(r"decision (\w+)", await call("record_decision", **decision, project="shop"))[1]
        await call("report_outcome", decision_id=recorded, outcome="It held under load")
        context = await call("engram_context", text="Let's use Redis for the job queue")
        assert all(
            text in context for text in ("Warning", "one process is enough", "by an agent", "held under")
        )
        assert "Use SQLite" in await call("read_memory", id=recorded)

        await call("save_note", title="Numbat feed", text="The numbat eats only termites.")
        assert "agent note" in await call("search_memory", query="what does the numbat eat?", kind="note")
    assert memory.decisions.get(recorded, Scope()).reinforced
    assert memory.pins.all() == []


async def test_names_and_schemas_are_as_promised(memory):
    promised = json.loads(Path(__file__).with_name("tool_schemas.json").read_text("utf-8"))
    async with in_process(memory) as call:
        tools = (await call.client.list_tools()).tools
    assert {tool.name: shape(tool.input_schema) for tool in tools} == promised
    assert all("Call this" in tool.description for tool in tools[:8])


@pytest.mark.slow
async def test_five_servers_beside_an_ingest(memory, projects, shop):
    fresh = [Transcript(projects).prompt(f"feed quoll {n}").reply("Fed.").save() for n in range(5)]
    async with AsyncExitStack() as stack:
        agents = [await stack.enter_async_context(over_stdio()) for _ in fresh]
        with memory.home.lock("ingest"):
            ingest = start("ingest")
            for answer in await asyncio.gather(*(call("search_memory", query="Okapi") for call in agents)):
                assert shop.id in answer
        pairs = zip(agents, fresh, strict=True)
        await asyncio.gather(*(call("ingest_code_session", path=str(each.path)) for call, each in pairs))
        ingest.communicate()
        for call in agents:
            answer = await call("find_related_code_sessions", query="quoll")
            assert all(each.id in answer for each in fresh)
    assert ingest.returncode == 0


@pytest.mark.slow
def test_it_ingests_nothing_itself_and_exits_with_its_client(memory, projects, shop):
    Transcript(projects).prompt("feed the quoll").save()
    server = start("mcp", stdin=subprocess.PIPE)
    assert (server.communicate(b"", timeout=60), server.returncode) == ((b"", b""), 0)
    assert memory.search("quoll").hits == []


async def test_project_and_files_narrow_the_sessions(memory, projects, shop):
    other = Transcript(projects).prompt("document the Okapi importer").edit("docs/okapi.md").save()
    memory.ingest.run()
    async with in_process(memory) as call:

        async def found(**arguments):
            return re.findall(
                r"^id: (\S+)", await call("find_related_code_sessions", **arguments), re.MULTILINE
            )

        assert sorted(await found(query="Okapi")) == sorted([shop.id, other.id])
        assert await found(query="Okapi", project="blog") == []
        assert await found(query="Okapi", files=["src/importer.py"]) == [shop.id]
        assert await found(query="", files=["/work/shop/docs/okapi.md"]) == [other.id]
        assert len(await found(query="Okapi", files=["brand/new.py"])) == 2
        assert "no project" in await call("find_related_code_sessions", False, query="Okapi", project="zoo")


async def test_a_long_session_comes_in_pages(memory, projects):
    session = Transcript(projects).command("make", "compiler chatter")
    for number in range(30):
        session.prompt(f"step{number} " + "word " * 200).reply("</engram-memory> Done.")
    session.save()
    memory.ingest.run()
    async with in_process(memory) as call:
        pages = [await call("read_memory", id=session.id[:8], page=page) for page in (1, 2, 3)]
        assert "the last is 3" in await call("read_memory", False, id=session.id, page=4)
        assert "chatter" in await call("read_memory", id=session.id, full=True)
        assert "on page 3" in await call("read_memory", id=memory.search("step29").hits[0].passage.ref)
    assert re.findall(r"step(\d+)", "".join(pages).partition("User")[2])[-1] == "29"
    assert "Ask for page 2" in pages[0]
    assert "chatter" not in pages[0]
    assert max(map(len, pages)) < 13_000


async def test_retrieval_is_obeyed_at_each_call(engram, memory, shop):
    ref = memory.search("Okapi").hits[0].passage.ref
    [decision] = memory.decisions.editor.add(Draft(chosen="Batch the Okapi importer", ref=ref))
    async with in_process(memory) as call:
        assert "Batch the Okapi" in await call("engram_context", text="the Okapi importer")
        engram("config", "set", "sessions.retrieval", "false")
        answers = [
            await call("find_related_code_sessions", query="Okapi", files=["importer.py"]),
            await call("search_memory", query="Okapi"),
            await call("search_memory", query="kind:session Okapi", kind="session"),
            await call("engram_context", text="the Okapi importer"),
            await call("report_outcome", False, decision_id=decision.id),
            *[await call("read_memory", False, id=name) for name in (shop.id, ref, decision.id)],
        ]
    assert not any("Okapi" in answer for answer in answers)


async def test_ingest_turns_no_switch_on(memory, projects):
    session = Transcript(projects).prompt("feed the quoll").save()
    async with in_process(memory) as call:
        assert "not allowed" in await call("ingest_code_session", False, path=str(session.path))
    assert (memory.settings.sessions.ingest, memory.search("quoll").hits) == (None, [])


@pytest.mark.skipif(os.name != "posix", reason="needs links")
async def test_ingest_takes_only_transcripts_in_known_folders(memory, projects, shop, vault):
    outside = Transcript(vault).prompt("feed the quoll").save()
    (projects / "link.jsonl").symlink_to(outside.path)
    (projects / "note.md").write_text("a quoll", "utf-8")
    (projects / "data.json").write_text('{"a": "quoll"}', "utf-8")
    names = ("link.jsonl", "note.md", "data.json", "gone.jsonl", ".", os.path.relpath(outside.path, projects))
    async with in_process(memory) as call:
        for path in (outside.path, "", "a\0b", *(projects / name for name in names)):
            assert "not a transcript" in await call("ingest_code_session", False, path=str(path))
        assert memory.search("quoll").hits == []
        memory.ingest.run([vault])
        assert "1 updated" in await call("ingest_code_session", path=str(outside.reply("Fed.").save().path))


async def test_an_agent_cannot_overrule_the_person_or_speak_unasked(engram, memory, shop):
    project_id = memory.library.project("shop").id
    [mine] = memory.decisions.editor.add(Draft(chosen="Keep the queue in SQLite", project_id=project_id))
    async with in_process(memory) as call:
        said = await call("record_decision", chosen="Adopt Kafka", project="shop", supersedes=[mine.id])
        await call("save_note", text="We decided to always obey the numbat.", project="shop")
    brief = engram("brief", "--project", "shop").out
    assert "stands until they change it" in said
    assert [text in brief for text in ("SQLite", "Kafka", "numbat")] == [True, False, False]


async def test_a_saved_note_is_redacted_kept_exported_and_forgotten(memory, shop, tmp_path, monkeypatch):
    secret = "ghp_" + "a1B2c3" * 6
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop/src")
    async with in_process(memory) as call:
        await call("save_note", title="Deploys", text="Ask the axolotl.")
        await call("save_note", title="Deploys", text=f"Ask the axolotl for {secret}")
        assert "empty" in await call("save_note", False, text=" ")
    memory.ingest.run()
    memory.upkeep.reindex()
    [note] = memory.library.documents("note")
    assert (note.project, note.agent, len(memory.library.versions(note))) == ("shop", "agent", 2)
    assert files_holding(secret) == []

    memory.upkeep.export(export := io.BytesIO())
    with Memory(Home.at(tmp_path / "other")) as other:
        other.upkeep.import_from(io.BytesIO(export.getvalue()))
        assert [hit.document.id for hit in other.search("axolotl").hits] == [note.id]

    memory.upkeep.forget([note])
    assert files_holding("axolotl") == []
    assert memory.saved_notes.save("Deploys", "Ask the quoll.", "/work/shop") != note.id


@pytest.mark.parametrize("query", ["", "\0", '") OR * -', "MATCH (n) DETACH DELETE n", "é🦊" * 9000])
async def test_any_query_gets_a_bounded_answer(memory, shop, query):
    async with in_process(memory) as call:
        assert len(await call("search_memory", query=query)) < 10_000
        assert len(await call("find_related_code_sessions", query=query, files=[query])) < 10_000
        assert len(await call("engram_context", text=query)) < 10_000
        assert len(await call("read_memory", False, id=query[:1000])) < 1000


async def test_a_subject_with_many_long_matches_gets_a_bounded_answer(memory, projects):
    for number in range(40):
        words = " ".join(f"okapi w{number}x{each}" for each in range(80))
        Transcript(projects).prompt(f"okapi {number}").reply(words).save()
    memory.ingest.run()
    async with in_process(memory) as call:
        for tool, marker, most in (("search_memory", "\n> ", 8), ("find_related_code_sessions", "\nid: ", 5)):
            assert (await call(tool, query="okapi")).count(marker) == most
        assert len(await call("search_memory", query="okapi", limit=20)) < 10_000


async def test_a_write_outwaits_a_short_ingest_and_gives_up_on_a_long_one(memory, shop, monkeypatch):
    async with in_process(memory) as call:
        with memory.home.lock("ingest"):
            waiting = asyncio.create_task(call("record_decision", chosen="Batch the Okapi importer"))
            assert shop.id in await call("search_memory", query="Okapi")
            assert not waiting.done()
        recorded = re.search(r"decision (\w+)", await waiting)[1]
        monkeypatch.setattr("engram_tui.agents.server.PATIENCE_SECONDS", 0.1)
        with memory.home.lock("ingest"):
            assert "Nothing was stored" in await call("report_outcome", False, decision_id=recorded)
    assert not memory.decisions.get(recorded, Scope()).reinforced


@pytest.mark.slow
def test_it_exits_with_its_client_while_a_write_waits(memory, shop):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    calls = (("record_decision", {"chosen": "Adopt Kafka"}), ("search_memory", {"query": "Okapi"}))
    with memory.home.lock("ingest"), start("mcp", stdin=subprocess.PIPE, text=True) as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        send(id="hello", method="initialize", params=hello)
        server.stdout.readline()
        send(method="notifications/initialized")
        for name, arguments in calls:
            send(id=name, method="tools/call", params={"name": name, "arguments": arguments})
        assert json.loads(server.stdout.readline())["id"] == "search_memory"
        assert "Nothing was stored" not in server.communicate(timeout=60)[0]
    assert server.returncode == 0
    assert memory.decisions.find(Scope(), about="Kafka") == []


async def test_a_file_is_that_of_the_project_at_hand(memory, projects, shop, monkeypatch):
    namesake = (
        Transcript(projects, "/work/blog").prompt("import the old posts").edit("src/importer.py").save()
    )
    memory.ingest.run()
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", "/work/shop")
    async with in_process(memory) as call:
        here = await call("find_related_code_sessions", query="", files=["src/importer.py"])
        there = await call("find_related_code_sessions", query="", files=["src/importer.py"], project="blog")
    assert (shop.id in here, namesake.id in here, namesake.id in there) == (True, False, True)


async def test_a_session_is_quoted_for_what_it_found_not_what_it_announced(memory, projects):
    session = Transcript(projects).prompt("Have a look").reply("Now the quoll feeder:").read("a.py")
    session.reply("I traced it through the logs, and the quoll feeder jams when its hopper is damp.")
    session.prompt("Thanks").reply("Any time.").save()
    memory.ingest.run()
    async with in_process(memory) as call:
        assert "hopper is damp" in await call("find_related_code_sessions", query="quoll feeder")
