"""Have a model answer one question: it reads the evidence, may look up more, and then writes."""

import asyncio
import re
from collections.abc import Callable, Sequence

from msgspec import to_builtins

from engram_store.chat.inquiry import Inquiry
from engram_store.errors import EngramError
from engram_store.queries.scoped import ScopedMemory
from engram_store.recall.packing import Quote, estimate_tokens, pack
from engram_store.recall.results import RecallHit
from engram_store.text.citations import CitationMark, renumbered, replace_citations, without_open_citation
from engram_store.text.plain import one_line
from engram_tui.llm import prompts
from engram_tui.llm.exhibits import Exhibit, LookupResult, exhibit_of, look_up
from engram_tui.llm.lookups import SOURCE_NUMBER, Catalogue, before_calls, described, written_calls
from engram_tui.llm.model import Call, Completion, Model, OnText, Request, Tool, TooLongError, size_of
from engram_tui.llm.server import NoToolCallsError

OnStep = Callable[[str], None]

_LEAST_BUDGET = 400  # tokens
_LEAST_FOR_LOOKUPS = 6000  # tokens; their descriptions alone take about 2,000
_LEFT_OUT = Exhibit(
    Quote("engram", "There was no room for the rest of that look-up. A narrower one gives less.")
)
reduced_budgets: dict[str, int] = {}  # by model: the budget that was left after a request had proved too long


class Research:
    def __init__(
        self,
        model: Model,
        inquiry: Inquiry,
        memory: ScopedMemory,
        lookups: int,
        on_text: OnText,
        on_step: OnStep,
    ) -> None:
        self._model, self._inquiry, self._memory, self._lookups = model, inquiry, memory, lookups
        self._on_text, self._on_step = on_text, on_step
        self._budget = min(model.context_tokens, reduced_budgets.get(str(model), model.context_tokens))
        self._catalogue = Catalogue()
        self._results: dict[str, LookupResult] = {}  # by the description of their call
        self._exhibits: list[Exhibit] = []  # as numbered in the last request
        self._caveats: list[Exhibit] = []
        self._calls = 0
        self.steps: list[str] = []  # as the person is shown them
        self.documents: set[str] = set()  # the ids of all that the model was shown
        self.written = ""  # the answer so far, citing `offered`

    @property
    def offered(self) -> list[RecallHit]:
        return [each.hit for each in self._exhibits if each.hit]

    async def write(self, hits: list[RecallHit], computed: str = "", is_sure: bool = True) -> Completion:
        """`computed` is the exact answer of a query, which cites the first `hits` by their position."""
        evidence = list(map(exhibit_of, hits))
        self._caveats = [] if is_sure else [Exhibit(prompts.DOUBT)]
        if computed:
            self.documents |= {hit.document.id for hit in hits}
            self._step("the history: exact dates and counts")
        while True:
            may_look_up = self._calls < self._lookups and self._budget >= _LEAST_FOR_LOOKUPS
            request = self._request(evidence, computed, self._catalogue.tools if may_look_up else [])
            self._show("")
            try:
                completion = await self._model.complete(request, self._show_so_far)
            except NoToolCallsError:
                continue
            except TooLongError as error:
                self._shrink(request, error)
                continue
            calls = completion.calls or written_calls(completion.text)
            if not (calls and may_look_up):
                self._show(before_calls(completion.text) if calls else completion.text)
                return completion
            self._show("")
            for call in calls[: self._lookups - self._calls]:
                await self._look_up(call)

    def _request(self, evidence: list[Exhibit], computed: str, tools: Sequence[Tool]) -> Request:
        """Each request holds all that is known so far, so no server or client needs a history of calls."""
        dialogue = prompts.dialogue(self._inquiry.history, self._budget // 4)
        room = self._budget - size_of(dialogue)
        has_lookups = bool(tools or self._results)
        for_lookups = room // 2 if has_lookups else 0
        first = _fitted(evidence, room - for_lookups - min(estimate_tokens(computed), room // 4))
        exact = _fitted([_computed(computed, list(first))] if computed else [], room // 4)
        self._exhibits = [*exact.values(), *first.values(), *self._caveats]
        for result in self._results.values():
            share = for_lookups // max(len(self._results), 2)
            shown = _fitted(result.exhibits, share, repeats=True)
            self._exhibits += shown.values()
            if len(shown) < len(result.exhibits):
                self._exhibits.append(_LEFT_OUT)
        self.documents |= {hit.document.id for hit in self.offered}
        quotes = [each.quote for each in self._exhibits]
        native = tools if self._model.takes_tools else []
        messages = prompts.answering(
            self._inquiry.question, dialogue, quotes, list(self._results), tools, bool(native)
        )
        return Request(messages, tools=native)

    def _shrink(self, request: Request, error: TooLongError) -> None:
        sent = size_of(request.messages) + estimate_tokens(str(to_builtins(request.tools)))
        self._budget = min(self._budget, sent, error.window or sent) * (7 if error.window else 5) // 10
        if self._budget < _LEAST_BUDGET:
            raise error
        reduced_budgets[str(self._model)] = self._budget

    async def _look_up(self, call: Call) -> None:
        """A call that fails uses up its step, and the model is told why."""
        self._calls += 1
        self._step(step := SOURCE_NUMBER.sub(self._title_of, described(call)))
        try:
            query = self._catalogue.query(call, self._ref_of)
            result = await asyncio.to_thread(look_up, query, self._memory, step)
        except EngramError as error:
            result = LookupResult([Exhibit(Quote("a look-up that failed", str(error)))])
        self._results[described(call)] = result
        self.documents |= result.documents

    def _step(self, step: str) -> None:
        self.steps.append(step)
        self._on_step(step)

    def _hit(self, number: int) -> RecallHit | None:
        return self._exhibits[number - 1].hit if 1 <= number <= len(self._exhibits) else None

    def _ref_of(self, number: int) -> str:
        return hit.passage.ref if (hit := self._hit(number)) else ""

    def _title_of(self, number: re.Match[str]) -> str:
        """The person never sees the numbers that the model does."""
        return one_line(hit.document.title, 60) if (hit := self._hit(int(number[1]))) else number[0]

    def _show_so_far(self, text: str) -> None:
        self._show(without_open_citation(before_calls(text)))

    def _show(self, text: str) -> None:
        """Only an exhibit with stored words behind it can be cited."""
        citable = [number for number, each in enumerate(self._exhibits, 1) if each.hit]
        self.written = _citing(text, citable)
        self._on_text(renumbered(self.written, len(citable))[0])


def _fitted(exhibits: list[Exhibit], budget: int, repeats: bool = False) -> dict[int, Exhibit]:
    """Those that fit, by their position. The rows of a list may look alike and still differ: `repeats`."""
    packed = pack((each.quote for each in exhibits), budget, repeats)
    return {position: Exhibit(quote, exhibits[position].hit) for position, quote in packed.items()}


def _computed(text: str, shown: list[int]) -> Exhibit:
    """It is the first source, so those that it cites start at 2."""
    return Exhibit(Quote(prompts.COMPUTED, _citing(text, [-1, *(position + 1 for position in shown)])))


def _citing(text: str, kept: list[int]) -> str:
    """The text citing each of the numbers `kept` by its place among them. Other citations are dropped."""
    places = {number: place for place, number in enumerate(kept, 1)}

    def rewrite(mark: CitationMark) -> str:
        if mark.is_attached and mark.numbers == [0]:  # argv[0]
            return text[mark.start : mark.end]
        cited = "".join(f"[{places[number]}]" for number in mark.numbers if number in places)
        return mark.gap + cited if cited else ""

    return replace_citations(text, rewrite, attached=True)
