"""Ask a model for structured output, and keep every answer that was paid for."""

import re
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from engram_store.memory import Memory
from engram_store.model.records import Authored
from engram_store.recall.packing import QUOTED_DATA
from engram_store.text.checksum import checksum
from engram_tui.llm.client import Message, Model, size_of

_LONGEST_ANSWER = 4000  # tokens
_SHORTEST_ANSWER = 300
_RETRIES = 2
_OBJECT = re.compile(r"\{.*\}", re.DOTALL)


class Form(BaseModel):
    """What a model fills in. Strict output needs every field required; small models need lists bounded."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, str_strip_whitespace=True)


F = TypeVar("F", bound=Form)


class PaidAnswer(Authored, kw_only=True):
    """Under the checksum of what was asked."""

    model: str
    form: dict[str, Any]


class MalformedError(Exception):
    """The model's output does not fit the form."""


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
        self.strong, self.cheap = (
            Model(settings, retries=_RETRIES),
            Model(settings, cheap=True, retries=_RETRIES),
        )
        self.input_tokens = self.output_tokens = 0
        self._authored = memory.authored
        self._library = memory.library
        self._budget = budget

    async def ask(
        self, model: Model, form: type[F], instructions: str, text: str, sources: tuple[str, ...]
    ) -> F:
        """Free if any model was asked the same before. `sources` are the ids of the documents in `text`."""
        key = checksum(f"{form.__name__}\n{text}")
        if not (paid := self._authored.get(PaidAnswer, key)):
            filled = await self._buy(model, form, instructions, text)
            paid = self._keep(
                PaidAnswer(key=key, sources=sources, model=model.name, form=filled.model_dump())
            )
        return form.model_validate(paid.form)

    def _keep(self, answer: PaidAnswer) -> PaidAnswer:
        with self._authored.writing():
            if not all(map(self._library.get, answer.sources)):
                raise ForgottenError
            return self._authored.put(answer)

    async def _buy(self, model: Model, form: type[F], instructions: str, text: str) -> F:
        messages = [Message("system", f"{instructions}\nReply in JSON. {QUOTED_DATA}"), Message("user", text)]
        left, asked = self._budget - self.input_tokens - self.output_tokens, size_of(messages)
        limit = min(_LONGEST_ANSWER, left - asked) if self._budget else _LONGEST_ANSWER
        if limit < _SHORTEST_ANSWER:
            raise BudgetSpentError(left, asked + _SHORTEST_ANSWER)
        completion = await model.complete(messages, schema=form.model_json_schema(), limit=limit)
        self.input_tokens += completion.input_tokens
        self.output_tokens += completion.output_tokens
        bare = _OBJECT.search(completion.text)  # some servers ignore the schema, and wrap it in prose
        try:
            return form.model_validate_json(bare[0] if bare else "")
        except ValidationError as error:
            raise MalformedError(f"{model.name} gave malformed output.") from error
