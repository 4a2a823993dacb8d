"""The chat model: the only module that uses openai. Cancel the awaiting task to stop a request."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, to_builtins

from engram_store.model.settings import ModelSettings
from engram_store.recall.packing import estimate_tokens
from engram_store.text.plain import one_line, strip_controls
from engram_tui.llm.endpoint import Endpoint, ModelError

if TYPE_CHECKING:
    import httpx2
    import openai

_PLAIN_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "user-agent"}
_ACCOUNT_HEADERS = {"openai-organization", "openai-project"}
_TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)|too many tokens", re.IGNORECASE)
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)


class TooLongError(ModelError):
    """The request does not fit the model's context."""


class Message(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Completion(Struct):
    """Token counts are the server's, or estimates if it gave none."""

    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    finish: str = ""  # "length" if the model ran out of room


class Model:
    def __init__(self, settings: ModelSettings, *, cheap: bool = False, retries: int = 0) -> None:
        if not settings.model:
            raise ModelError("No model is set. Name one with `engram config set llm.model NAME`.")
        self.name = settings.cheap_model if cheap and settings.cheap_model else settings.model
        self.endpoint = Endpoint(settings)
        self._settings = settings
        self._retries = retries

    def __str__(self) -> str:
        return f"{self.name} at {self.endpoint.host}"

    async def complete(
        self,
        messages: Sequence[Message],
        on_text: Callable[[str], None] = lambda _: None,
        schema: dict[str, Any] | None = None,
        limit: int | None = None,
    ) -> Completion:
        """`on_text` gets the whole text so far as it grows. With a JSON `schema`, the text should fit it."""
        await asyncio.to_thread(import_module, "openai.resources.chat")  # slow enough to freeze a screen
        import openai

        try:
            async with self._client() as client:
                completion = await self._read(client, self._request(messages, schema, limit), on_text)
        except openai.APIError as error:
            raise self._explained(error) from error
        except (ValueError, AttributeError, TypeError) as error:  # the client does not validate replies
            raise ModelError(
                f"{self.endpoint.host} does not answer as a chat API does. Check llm.base_url."
            ) from error
        completion.input_tokens = completion.input_tokens or size_of(messages)
        completion.output_tokens = completion.output_tokens or estimate_tokens(completion.text)
        return completion

    def _request(
        self, messages: Sequence[Message], schema: dict[str, Any] | None, limit: int | None
    ) -> dict[str, Any]:
        request = {"model": self.name, "messages": to_builtins(list(messages))}
        if schema:
            shape = {"name": schema["title"], "schema": schema, "strict": True}
            request["response_format"] = {"type": "json_schema", "json_schema": shape}
        if limit:
            request["max_completion_tokens" if self.endpoint.is_openai else "max_tokens"] = limit
        return request | {"stream_options": {"include_usage": True}}

    async def _read(
        self, client: openai.AsyncOpenAI, request: dict[str, Any], on_text: Callable[[str], None]
    ) -> Completion:
        import openai

        completion, raw = Completion(), ""
        async with await client.chat.completions.create(stream=True, **request) as stream:
            if "html" in stream.response.headers.get("content-type", ""):
                raise ValueError("a web page")
            try:
                async for chunk in stream:
                    if usage := chunk.usage:
                        completion.input_tokens = usage.prompt_tokens
                        completion.output_tokens = usage.completion_tokens
                    for choice in chunk.choices or ():
                        completion.finish = choice.finish_reason or completion.finish
                        if choice.delta and choice.delta.content:
                            raw += choice.delta.content
                            completion.text = strip_controls(_THINKING.sub("", raw)).strip()
                            on_text(completion.text)
            except openai.APIConnectionError as error:
                if isinstance(error, openai.APITimeoutError) and not completion.finish:
                    raise
        if not completion.finish:
            raise ModelError(f"The answer from {self.endpoint.host} was cut short. Try again.")
        return completion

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
            max_retries=self._retries,
            http_client=http,
        )

    def _explained(self, error: openai.APIError) -> ModelError:
        import openai

        host, status = self.endpoint.host, getattr(error, "status_code", 0)
        if isinstance(error, openai.APITimeoutError):
            seconds = self._settings.timeout
            return ModelError(f"{host} was silent for {seconds:g} s. Try again, or raise llm.timeout.")
        if isinstance(error, openai.APIConnectionError):
            return ModelError(f"Cannot reach {host}. Check that it is running, and llm.base_url.")
        if status in (401, 403):
            variable = self.endpoint.key_variable
            cure = f"Check the key in {variable}" if variable else "Name a key's variable in llm.api_key_env"
            return ModelError(f"{host} refused the key ({status}). {cure}.")
        if status == 429:
            return ModelError(f"{host} says its rate limit or your quota is reached (429). Try again later.")
        if status == 413 or _TOO_LONG.search(f"{error.code} {error.message}"):
            return TooLongError(f"The context is too long for {self.name}. Lower llm.context_tokens.")
        if status == 404:
            return ModelError(f"{host} does not serve {self.name} (404). Check llm.model and llm.base_url.")
        if 300 <= status < 400:
            return ModelError(
                f"{host} redirects elsewhere, which engram does not follow. Check llm.base_url."
            )
        said = error.body.get("message", "") if isinstance(error.body, dict) else ""
        said = one_line(strip_controls(str(said)).replace(self.endpoint.key(), "…"), 160).rstrip(".")
        return ModelError(
            f"{host} failed{f' ({status})' if status else ''}{f': {said}' if said else ''}. Try again."
        )


def size_of(messages: Sequence[Message]) -> int:
    return sum(estimate_tokens(message.content) + 4 for message in messages)
