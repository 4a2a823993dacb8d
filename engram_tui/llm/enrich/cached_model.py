"""Ask a model for structured output, and keep every answer that was paid for."""

import json
import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from engram_store.memory import Memory
from engram_store.model.records import Authored
from engram_store.recall.packing import QUOTED_DATA
from engram_store.text.checksum import checksum
from engram_tui.llm.choice import chosen_model
from engram_tui.llm.model import (
    ChatMessage,
    Completion,
    DeclinedError,
    Model,
    ModelError,
    Request,
    TooLongError,
    size_of,
)

_LONGEST_ANSWER = 4000  # tokens
_LONGEST_WITH_THINKING = 16_000
_SHORTEST_ANSWER = 300
_OBJECT = re.compile(r"\{.*\}", re.DOTALL)


class Form(BaseModel):
    """What a model fills in. Strict output needs every field required; small models need lists bounded."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, str_strip_whitespace=True)


F = TypeVar("F", bound=Form)


class PaidAnswer(Authored, kw_only=True):
    """Under the checksum of what was asked."""

    model: str
    form: dict[str, Any]
    refusal: str = ""  # why this model gave no answer; it is not asked the same again


class MalformedError(Exception):
    """The model's output does not fit the form."""


class DeclinedBeforeError(Exception):
    """This model has already turned the request down, or has spent all its room on it."""


class OnlyThoughtError(ModelError):
    """The model's thinking used up even the highest limit."""


class ForgottenError(Exception):
    """A source was forgotten while the model wrote about it."""


class BudgetSpentError(Exception):
    """The next request could go over the budget."""

    def __init__(self, left: int, needed: int) -> None:
        super().__init__(
            f"The budget has {max(left, 0):,} tokens left, and the next request needs {needed:,}."
        )


class CachedModel:
    def __init__(self, memory: Memory, budget: int = 0) -> None:
        """The budget is in tokens, in and out together; 0 is none."""
        settings = memory.settings.llm
        self.strong = chosen_model(settings, patient=True)
        self.cheap = chosen_model(settings, cheap=True, patient=True)
        self._limit = _LONGEST_ANSWER
        self._too_long: dict[str, int] = {}  # by model: the size of the shortest request that did not fit
        self._authored = memory.authored
        self._library = memory.library
        self._budget = budget

    @property
    def input_tokens(self) -> int:
        return self.strong.input_tokens + self.cheap.input_tokens

    @property
    def output_tokens(self) -> int:
        return self.strong.output_tokens + self.cheap.output_tokens

    async def ask(
        self, model: Model, form: type[F], instructions: str, text: str, sources: tuple[str, ...]
    ) -> F:
        """Free if any model was asked the same before. `sources` are the ids of the documents in `text`."""
        key = checksum(f"{form.__name__}\n{text}")
        paid = self._authored.get(PaidAnswer, key)
        if paid and not paid.refusal:
            return form.model_validate(paid.form)
        if paid and paid.model == model.name:
            raise DeclinedBeforeError(f"{paid.refusal} It is not sent to this model again.")
        try:
            filled = await self._ask_model(model, form, instructions, text)
        except (DeclinedError, OnlyThoughtError) as error:
            self._keep(PaidAnswer(key=key, sources=sources, model=model.name, form={}, refusal=str(error)))
            raise
        paid = self._keep(PaidAnswer(key=key, sources=sources, model=model.name, form=filled.model_dump()))
        return form.model_validate(paid.form)

    def _keep(self, answer: PaidAnswer) -> PaidAnswer:
        with self._authored.writing():
            if not all(map(self._library.get, answer.sources)):
                raise ForgottenError
            return self._authored.put(answer)

    async def _ask_model(self, model: Model, form: type[F], instructions: str, text: str) -> F:
        """The schema is in the prompt too, since clients and some servers have no other way to take it."""
        schema = form.model_json_schema()
        shape = json.dumps(_without_titles(schema), separators=(",", ":"))
        system = (
            f"{instructions}\n{QUOTED_DATA}\nReply with only a JSON object that fits this schema:\n{shape}"
        )
        completion = await self._complete(
            model, [ChatMessage("system", system), ChatMessage("user", text)], schema
        )
        bare = _OBJECT.search(completion.text)  # some models wrap it in prose
        try:
            return form.model_validate_json(bare[0] if bare else "")
        except ValidationError as error:
            if completion.finish == "length":
                raise MalformedError(f"{model.name} ran out of room before its answer was whole.") from error
            raise MalformedError(f"{model.name} gave malformed output.") from error

    async def _complete(
        self, model: Model, messages: list[ChatMessage], schema: dict[str, Any]
    ) -> Completion:
        """The first time that thinking takes all the room, the limit is raised for the rest of the run."""
        asked = size_of(messages)
        if asked >= self._too_long.get(model.name, asked + 1):
            raise TooLongError(model.name)
        left = self._budget - self.input_tokens - self.output_tokens
        limit = min(self._limit, left - asked) if self._budget else self._limit
        if limit < _SHORTEST_ANSWER:
            raise BudgetSpentError(left, asked + _SHORTEST_ANSWER)
        try:
            completion = await model.complete(Request(messages, schema, limit))
        except TooLongError as error:
            self._too_long[model.name] = min(asked, error.window or asked)
            raise
        if completion.text or completion.finish != "length":
            return completion
        if limit == _LONGEST_WITH_THINKING:
            raise OnlyThoughtError(
                f"{model.name} spent {limit:,} tokens thinking and gave no answer. Use another model."
            )
        if limit < self._limit:
            raise BudgetSpentError(self._budget - self.input_tokens - self.output_tokens, asked + self._limit)
        self._limit = _LONGEST_WITH_THINKING
        return await self._complete(model, messages, schema)


def _without_titles(schema: object) -> object:
    """pydantic's titles only repeat the names. A property called "title" is an object, and stays."""
    if not isinstance(schema, dict):
        return schema
    noise = {key for key in ("title", "description") if isinstance(schema.get(key), str)}
    return {key: _without_titles(value) for key, value in schema.items() if key not in noise}
