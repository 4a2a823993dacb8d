"""The protocol against a real server, such as llama.cpp's. What the model says is not judged."""

import os

import pytest

from engram_store.model.config import change_setting
from engram_tui.llm.chat import Chat
from engram_tui.llm.enrich.cached_model import CachedModel
from engram_tui.llm.enrich.critique import Triage
from engram_tui.llm.model import ChatMessage, Request, TooLongError
from engram_tui.llm.server import ServerModel

URL = os.environ.get("ENGRAM_TEST_LLM_URL")  # read now: each test starts with these variables cleared
MODEL = os.environ.get("ENGRAM_TEST_LLM_MODEL", "default")

pytestmark = pytest.mark.skipif(not URL, reason="ENGRAM_TEST_LLM_URL names no server")


@pytest.fixture(autouse=True)
def configured(memory):
    for name, value in {"base_url": URL, "model": MODEL, "timeout": 600}.items():
        change_setting(memory.home, f"llm.{name}", value)


async def test_an_answer_streams(memory):
    seen = []
    reply = (await Chat(memory).send("where does the job queue live?", memory.scope(), seen.append)).reply
    assert reply.model == MODEL, reply.notice
    assert len(seen) > 1
    assert reply.input_tokens > 100


async def test_structured_output_fits_its_form(memory):
    model = CachedModel(memory)
    assert isinstance(await model.ask(model.strong, Triage, "List the numbers.", "1 and 2", ()), Triage)


async def test_too_long_a_context_is_recognised(memory):
    with pytest.raises(TooLongError):
        await ServerModel(memory.settings.llm).complete(
            Request([ChatMessage("user", "word " * 40_000)], limit=16)
        )
