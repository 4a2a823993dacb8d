"""A model behind a chat completions API. The only module that uses openai."""

from __future__ import annotations

import asyncio
import re
from importlib import import_module
from typing import TYPE_CHECKING, Any

from msgspec import to_builtins

from engram_store.model.settings import ModelSettings
from engram_tui.llm.endpoint import Endpoint
from engram_tui.llm.model import (
    TOO_LONG,
    Call,
    Completion,
    DeclinedError,
    Model,
    ModelError,
    OnText,
    Request,
    TooLongError,
    size_of,
    without_thinking,
)
from engram_tui.llm.server_errors import explained, server_words

if TYPE_CHECKING:
    import httpx2
    import openai
    from openai.types.chat import ChatCompletionChunk

RATE_LIMIT_PAUSES = (5.0, 15.0, 40.0)  # seconds; limits are usually counted by the minute

RETRIES = 2
_CONTEXT_TOKENS = 16_000
_OLLAMA_CONTEXT_TOKENS = 3000  # its default window is 4,096
_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_ACCOUNT_HEADERS = {"openai-organization", "openai-project"}
_THINKS_ALOUD = re.compile(r"thinking|qwq|\br1\b", re.IGNORECASE)  # in a model's name
_SMALLEST_WINDOW = 500  # tokens; a lower count is a server's way of counting, not a window

# The parts of a request that some servers refuse, and how an error names each.
_REFUSABLE = {
    "max_tokens": re.compile(r"max_completion_tokens|unsupported.{0,20}max_tokens", re.IGNORECASE),
    "response_format": re.compile(r"response_format|json_schema", re.IGNORECASE),
    "stream_options": re.compile(r"stream_options"),
    "tools": re.compile(r"\btools?\b|tool_choice|function.call", re.IGNORECASE),
}


class NoToolCallsError(ModelError):
    """The server refused the request's tools. `takes_tools` is false from now on."""


class ServerModel(Model):
    takes_tools = True

    def __init__(self, settings: ModelSettings, cheap: bool = False, patient: bool = False) -> None:
        self.endpoint = Endpoint(settings)
        usual = _OLLAMA_CONTEXT_TOKENS if self.endpoint.host.endswith(":11434") else _CONTEXT_TOKENS
        name = settings.cheap_model if cheap and settings.cheap_model else settings.model
        super().__init__(name, settings.context_tokens or usual)
        self._settings, self._patient = settings, patient
        self._refused = {"max_tokens"} if self.endpoint.is_openai else set()

    def __str__(self) -> str:
        return f"{self.name} at {self.endpoint.host}"

    async def complete(self, request: Request, on_text: OnText = lambda _: None) -> Completion:
        await asyncio.to_thread(import_module, "openai.resources.chat")  # slow enough to freeze a screen
        import openai

        try:
            async with self._client() as client:
                reply = await self._send_with_retries(client, request, on_text)
        except openai.APIError as error:
            if getattr(error, "status_code", 0) != 429 and _is_too_long(error):
                raise TooLongError(self.name) from error
            raise explained(error, self.endpoint, self.name) from error
        except (ValueError, AttributeError, TypeError) as error:  # the client does not validate replies
            raise ModelError(
                f"{self.endpoint.host} does not answer as a chat API does. Check llm.base_url."
            ) from error
        completion = reply.completion
        self._count(request, completion)
        if _was_truncated(request, completion.input_tokens):
            raise TooLongError(self.name, completion.input_tokens)
        if reply.refusal:
            raise DeclinedError(f"{self.name} refused: {server_words(reply.refusal, self.endpoint)}.")
        if completion.finish in ("content_filter", "refusal"):
            raise DeclinedError(f"The content filter of {self.endpoint.host} stopped the answer.")
        return completion

    async def _send_with_retries(
        self, client: openai.AsyncOpenAI, request: Request, on_text: OnText
    ) -> _Reply:
        """Sends again without a part that the server refuses and, if patient, after a rate limit."""
        import openai

        pauses = list(RATE_LIMIT_PAUSES if self._patient else ())
        while True:
            body = self._body(request)
            try:
                return await self._read(client, body, on_text)
            except openai.RateLimitError as error:
                # The library has already waited for as long as a Retry-After header asked.
                was_told = any(name.startswith("retry-after") for name in error.response.headers)
                if was_told or not pauses or error.code == "insufficient_quota":
                    raise
                await asyncio.sleep(pauses.pop(0))
            except (
                openai.BadRequestError,
                openai.UnprocessableEntityError,
                openai.InternalServerError,
            ) as error:
                named = (
                    part for part in body if part in _REFUSABLE and _REFUSABLE[part].search(error.message)
                )
                if _is_too_long(error) or not (part := next(named, "")):
                    raise
                if part == "tools":
                    self.takes_tools = False
                    raise NoToolCallsError(f"{self} takes no tools.") from error
                self._refused.add(part)

    def _body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.name, "messages": to_builtins(list(request.messages))}
        if request.schema:
            shape = {"name": request.schema["title"], "schema": request.schema, "strict": True}
            body["response_format"] = {"type": "json_schema", "json_schema": shape}
        if request.limit:
            body["max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"] = request.limit
        if request.tools:
            body["tools"] = [{"type": "function", "function": to_builtins(tool)} for tool in request.tools]
        body["stream_options"] = {"include_usage": True}
        return {part: value for part, value in body.items() if part not in self._refused}

    async def _read(self, client: openai.AsyncOpenAI, body: dict[str, Any], on_text: OnText) -> _Reply:
        import openai

        reply = _Reply(may_be_thinking=bool(_THINKS_ALOUD.search(self.name)))
        async with await client.chat.completions.create(stream=True, **body) as stream:
            if "html" in stream.response.headers.get("content-type", ""):
                raise ValueError("a web page")
            try:
                async for chunk in stream:
                    reply.add(chunk, on_text)
            except openai.APIConnectionError as error:
                if isinstance(error, openai.APITimeoutError) and not reply.completion.finish:
                    raise
        if not reply.completion.finish:
            raise ModelError(f"The answer from {self.endpoint.host} was cut short. Try again.")
        if reply.may_be_thinking and reply.completion.finish == "length":
            reply.completion.text = ""
        return reply

    def _client(self) -> openai.AsyncOpenAI:
        import httpx2
        import openai

        url, key = self.endpoint.url(), self.endpoint.key()
        allowed = _PLAIN_HEADERS | (_ACCOUNT_HEADERS if self.endpoint.is_openai else set())

        async def own_headers_only(request: httpx2.Request) -> None:
            """The library adds headers from OPENAI_* variables, which were not meant for other servers."""
            for name in set(request.headers) - allowed:
                del request.headers[name]
            request.headers.update({"host": request.url.netloc.decode(), "authorization": f"Bearer {key}"})

        try:
            # With a transport of its own, the client ignores HTTP_PROXY and its kin.
            transport = httpx2.AsyncHTTPTransport(proxy=self._settings.proxy or None)
        except (ValueError, ImportError, httpx2.InvalidURL) as error:
            raise ModelError(
                "llm.proxy cannot be used. Give an address such as http://proxy:3128."
            ) from error
        http = httpx2.AsyncClient(transport=transport, event_hooks={"request": [own_headers_only]})
        return openai.AsyncOpenAI(
            base_url=url,
            api_key=key,
            timeout=self._settings.timeout,
            max_retries=RETRIES if self._patient else 0,
            http_client=http,
        )


class _Reply:
    """Puts a streamed reply together."""

    def __init__(self, may_be_thinking: bool) -> None:
        self.completion = Completion()
        self.refusal = ""
        self.may_be_thinking = may_be_thinking  # the text so far may be reasoning with no opening tag
        self._raw = ""

    def add(self, chunk: ChatCompletionChunk, on_text: OnText) -> None:
        completion = self.completion
        if usage := chunk.usage:
            completion.input_tokens = usage.prompt_tokens or 0
            completion.output_tokens = usage.completion_tokens or 0
        for choice in chunk.choices or ():
            completion.finish = choice.finish_reason or completion.finish
            if not (delta := choice.delta):
                continue
            self.refusal += delta.refusal or ""
            self._raw += delta.content or ""
            thinks_apart = getattr(delta, "reasoning_content", "") or getattr(delta, "reasoning", "")
            if thinks_apart or "</think>" in self._raw:
                self.may_be_thinking = False
            for call in delta.tool_calls or ():
                if call.function:
                    self._add_to_call(call.function.name or "", call.function.arguments or "")
            if delta.content:
                completion.text = without_thinking(self._raw)
                on_text("" if self.may_be_thinking else completion.text)

    def _add_to_call(self, name: str, arguments: str) -> None:
        """A name starts a call. The index is no guide, since Gemini gives every call the same."""
        calls = self.completion.calls
        if name or not calls:
            calls.append(Call(name))
        calls[-1].arguments += arguments


def _is_too_long(error: openai.APIError) -> bool:
    return getattr(error, "status_code", 0) == 413 or bool(TOO_LONG.search(f"{error.code} {error.message}"))


def _was_truncated(request: Request, read: int) -> bool:
    """Ollama drops the start of a prompt that exceeds its window, and answers as if it had read it all.

    The signs are fewer tokens read than there are words, or just a window's worth of a longer prompt.
    """
    if read < _SMALLEST_WINDOW:
        return False
    words = sum(len(re.findall(r"\w+", message.content)) for message in request.messages)
    fills_a_window = abs(read - 2 ** (read + 8).bit_length() // 2) <= 8
    return read < 0.9 * words or (fills_a_window and size_of(request.messages) > 1.1 * read)
