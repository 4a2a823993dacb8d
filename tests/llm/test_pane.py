import asyncio

from engram_store.model.refs import Ref
from engram_tui.llm.chat import Chat
from engram_tui.screens.chat import pane
from engram_tui.ui.navigation import OpenDocument
from tests.support.app import running
from tests.support.model_server import Failure, Stall

WIDE = (200, 40)


async def send(user, message):
    user.shell.chat.query_one("Input").value = message
    await user.press("enter")


async def consolidated(user):
    async with asyncio.timeout(60):
        while user.shell.memory.chats.working_memory():
            await user.pilot.pause(0.05)


async def test_a_citation_says_why_it_was_retrieved_and_opens_its_passage(memory):
    async with running(memory, WIDE) as user:
        await user.press("c")
        await send(user, "what trouble hit invoice numbering? [/a]")
        assert "numbering? [/a]" in user.screen
        assert "nothing is sent" in user.screen
        await user.press("up", "down")
        assert "session · via" in user.screen
        await user.press("enter")
        assert user.shell.document.id == "deadlock"
        await user.click("[1]")
        assert user.shell.document.kind == "note"


async def test_one_key_goes_through_the_scopes(memory):
    async with running(memory, WIDE) as user:
        await user.go(OpenDocument(memory.library.find("feed")))
        await user.press("c")
        assert "in everything" in user.screen
        await user.press("ctrl+s")
        assert "in this session · Shorten the Atom feed" in user.screen
        await send(user, "LedgerMint?")
        assert "nothing in this scope mentions" in user.screen


async def test_escape_stops_a_stream_and_enter_asks_again(memory, server):
    server.script(Stall("The queue lives in"), Failure(429), "It is in SQLite [1].")
    async with running(memory, WIDE) as user:
        await user.press("c")
        assert f"big at 127.0.0.1:{server.server_port}" in user.screen
        await user.pilot.press(*"job queue?", "enter")
        async with asyncio.timeout(60):
            while "The queue lives in" not in user.screen:
                await user.pilot.pause(0.02)
        await user.press("escape")
        assert "Stopped." in user.screen
        await user.press("enter")
        assert "rate limit" in user.screen
        await user.press("enter")
        assert "It is in SQLite [1]." in user.screen
        assert "120 tokens in, 30 out" in user.screen


async def test_a_saved_conversation_is_resumed_and_deleted(memory):
    await Chat(memory).send("how long is the Atom feed?", memory.scope())
    async with running(memory, WIDE) as user:
        await user.press("c", "ctrl+o", "enter")
        assert "twenty posts at most. [1]" in user.screen
        await user.press("ctrl+o", "d", "y", "escape")
        assert "at most. [1]" not in user.screen
        await send(user, "job queue?")
        await send(user, "why?")
    assert len(memory.chats.conversations()) == 1


async def test_closing_consolidates(memory):
    async with running(memory, WIDE) as user:
        await user.press("c")
        await send(user, "how long is the Atom feed?")
        assert not memory.chats.recollections()
    [kept] = memory.chats.recollections()
    assert Ref.parse(kept.refs[0]).document == "feed"


async def test_an_open_chat_is_consolidated_from_time_to_time(memory, monkeypatch):
    monkeypatch.setattr(pane, "CONSOLIDATION_SECONDS", 0.5)
    async with running(memory, WIDE) as user:
        await user.press("c")
        await send(user, "how long is the Atom feed?")
        await consolidated(user)
        assert memory.chats.recollections()


async def test_what_a_killed_app_left_is_consolidated_at_the_next_start(memory):
    memory.chats.say("", "we deploy on Fridays", told="we deploy on Fridays")
    async with running(memory) as user:
        await consolidated(user)
        assert len(memory.chats.recollections()) == 1


async def test_a_recollection_is_inspected_and_deleted(memory):
    async with running(memory, WIDE) as user:
        await user.press("c")
        await send(user, "we deploy on Fridays")
        await user.press("ctrl+n", "ctrl+l")
        assert "In your words" in user.screen
        await user.press("d", "y")
        assert "Nothing is remembered yet" in user.screen


async def test_one_key_offers_the_clients_and_none_runs_before_it_is_chosen(memory, clients):
    clients.install(
        "claude", '{"look_up": "search_memory", "arguments": {"query": "[b]feed"}}', "In SQLite [1]."
    )
    async with running(memory, WIDE) as user:
        await user.press("c")
        assert "lets Claude Code write" in user.screen
        await user.press("ctrl+g")
        assert all(words in user.screen for words in ("Sends your question", "Anthropic", "quota"))
        assert "Codex" not in user.screen
        await user.press("escape", "ctrl+g", "enter")
        assert "→ Claude Code" in user.screen
        assert not clients.seen
        await send(user, "job queue?")
        assert "↳ search memory: [b]feed" in user.screen
        assert "In SQLite [1]." in user.screen
        await user.press("ctrl+g", "end", "enter")
        assert "nothing is sent" in user.screen
