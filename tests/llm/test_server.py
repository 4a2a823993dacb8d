import asyncio

import pytest

from engram_store.model.settings import ModelSettings
from engram_tui.llm.endpoint import PLACEHOLDER_KEY, Endpoint
from engram_tui.llm.model import ChatMessage, ModelError, Request
from engram_tui.llm.server import ServerModel
from tests.support.model_server import INPUT_TOKENS, OUTPUT_TOKENS, Cut, Failure, ModelServer, Raw, Stall

HELLO = Request([ChatMessage("user", "hello")])


def model_at(server, **settings):
    return ServerModel(ModelSettings(model="big", base_url=server.url, **settings))


async def test_text_streams_and_usage_is_reported(server):
    server.script("<think>hm, so</think> one two\x1b[2J")
    seen = []
    completion = await model_at(server).complete(HELLO, seen.append)
    assert [text for text in seen if text] == ["one", "one two"]
    assert (completion.input_tokens, completion.output_tokens) == (INPUT_TOKENS, OUTPUT_TOKENS)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Failure(401), "refused the key"),
        (Failure(429), "rate limit"),
        (Failure(404), "does not serve big"),
        (Failure(307), "redirects elsewhere"),
        (Failure(400, "This model's maximum context length is 8192 tokens"), "too long"),
        (Failure(500, "out of\nmemory"), r"failed \(500\): out of memory"),
        (Cut("half an"), "cut short"),
        (Raw("<h1>Welcome</h1>", "text/html"), "not answer as a chat API"),
        (Raw("data: {broken\n\n", "text/event-stream"), "not answer as a chat API"),
        (Raw("data: 7\n\n", "text/event-stream"), "not answer as a chat API"),
    ],
)
async def test_each_failure_has_a_plain_message(server, reply, message):
    server.script(reply)
    with pytest.raises(ModelError, match=message):
        await model_at(server).complete(HELLO)
    assert len(server.requests) == 1


async def test_silence_times_out(server):
    server.script(Stall("well"))
    with pytest.raises(ModelError, match=r"silent for 0\.2 s"):
        await model_at(server, timeout=0.2).complete(HELLO)


async def test_a_server_that_has_stopped_is_named():
    with ModelServer() as stopped:
        model = model_at(stopped)
    with pytest.raises(ModelError, match=f"Cannot reach 127.0.0.1:{stopped.server_port}"):
        await model.complete(HELLO)


async def test_cancelling_closes_the_connection(server):
    server.script(Stall("well"))
    request = asyncio.create_task(model_at(server).complete(HELLO, lambda _: request.cancel()))
    await asyncio.wait([request])
    assert request.cancelled()
    assert await asyncio.to_thread(server.hung_up.wait, 30)


async def test_the_environment_neither_redirects_nor_adds_to_a_request(server, monkeypatch):
    with ModelServer() as other:
        for name in ("OPENAI_BASE_URL", "HTTP_PROXY", "http_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, other.url)
        for name in ("NO_PROXY", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
        for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
            monkeypatch.setenv(f"OPENAI_{name}", "private")
        monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: private\nX-Team: private")
        server.script("hi")
        await model_at(server).complete(HELLO)
    assert not other.requests
    assert "private" not in str(server.headers)
    assert server.headers[0]["authorization"] == f"Bearer {PLACEHOLDER_KEY}"


async def test_a_proxy_in_the_settings_is_used(server):
    with ModelServer() as proxy:
        proxy.script("through the proxy")
        completion = await model_at(server, proxy=proxy.url.removesuffix("/v1")).complete(HELLO)
    assert completion.text == "through the proxy"


async def test_the_named_variable_is_sent_and_never_shown(server, monkeypatch):
    model = model_at(server, api_key_env="TEST_MODEL_KEY")
    with pytest.raises(ModelError, match="TEST_MODEL_KEY holds no key"):
        await model.complete(HELLO)
    monkeypatch.setenv("TEST_MODEL_KEY", "swordfish")
    server.script(Failure(400, "bad swordfish"))
    with pytest.raises(ModelError, match="bad …"):
        await model.complete(HELLO)
    assert server.headers[0]["authorization"] == "Bearer swordfish"


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("", True),
        ("https://api.openai.com/v1", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@proxy.example/v1", False),
    ],
)
def test_openais_key_is_for_openai_alone(monkeypatch, url, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", "private")
    assert (Endpoint(ModelSettings(base_url=url)).key() == "private") == is_sent


def test_an_address_that_is_in_doubt_is_refused(monkeypatch):
    with pytest.raises(ModelError, match="not a web address"):
        Endpoint(ModelSettings(base_url="localhost:11434")).url()
    monkeypatch.setenv("OPENAI_BASE_URL", "http://models.example/v1")
    with pytest.raises(ModelError, match="does not follow OPENAI_BASE_URL"):
        Endpoint(ModelSettings()).url()
