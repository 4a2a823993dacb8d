"""What the chat and `enrich` need of a model, whether a server or an agent's client is behind it."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.recall.packing import estimate_tokens
from engram_store.text.plain import strip_controls

OnText = Callable[[str], None]  # gets the whole text so far, as a model writes it

TOO_LONG = re.compile(r"context[ _](?:length|size|window)|too (?:long|large)|too many tokens", re.IGNORECASE)

_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
# Qwen3-Thinking and DeepSeek-R1 have the opening tag in their prompt template, and send only the closing one.
_UNOPENED_THINKING = re.compile(r"\A(?!\s*\{\s*\")(?:(?!<think>).)*?(?<!`)</think>\s*", re.DOTALL)


class ModelError(EngramError):
    """A request could not be made, or failed."""


class TooLongError(ModelError):
    """The request does not fit the model's context."""

    def __init__(self, model: str, window: int = 0) -> None:
        super().__init__(f"The context is too long for {model}. Lower llm.context_tokens.")
        self.window = window  # in tokens, if known


class DeclinedError(ModelError):
    """The model or a content filter turned down this one request. Others may well pass."""


class ChatMessage(Struct, frozen=True):
    role: Literal["system", "user", "assistant"]
    content: str


class Tool(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]  # a JSON schema


class Call(Struct):
    """A tool call that a model asked for."""

    name: str = ""
    arguments: str = ""  # JSON, if the model wrote it well


class Request(Struct, frozen=True):
    messages: Sequence[ChatMessage]
    schema: dict[str, Any] | None = None  # for servers that can enforce it; say it in the prompt too
    limit: int | None = None  # tokens of output; a client has no such limit
    tools: Sequence[Tool] = ()  # only if the model `takes_tools`


class Completion(Struct):
    text: str = ""
    calls: list[Call] = []
    input_tokens: int = 0
    output_tokens: int = 0
    finish: str = ""  # "length" if the model ran out of room


class Model:
    """Cancel the awaiting task to stop a request."""

    quota = ""  # whose quota it uses, if its name does not show that
    takes_tools = False  # whether the protocol has tool calls

    def __init__(self, name: str, context_tokens: int) -> None:
        self.name = name
        self.context_tokens = context_tokens  # how much evidence to give it
        self.input_tokens = self.output_tokens = 0  # of all requests, also those that came to nothing

    def __str__(self) -> str:
        """Its name, and where it runs."""
        return self.name

    async def complete(self, request: Request, on_text: OnText = lambda _: None) -> Completion:
        raise NotImplementedError

    def _count(self, request: Request, completion: Completion) -> None:
        """Token counts are estimated where none were reported."""
        self.input_tokens += completion.input_tokens or size_of(request.messages)
        self.output_tokens += completion.output_tokens or estimate_tokens(completion.text)


def size_of(messages: Sequence[ChatMessage]) -> int:
    return sum(estimate_tokens(message.content) + 4 for message in messages)


def without_thinking(raw: str) -> str:
    """What a model wrote, less the reasoning before its answer and any control characters."""
    thinking = _THINKING.match(raw) or ("</think>" in raw and _UNOPENED_THINKING.match(raw))
    return strip_controls(raw[thinking.end() :] if thinking else raw).strip()
