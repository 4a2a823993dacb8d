"""The tokens that each session used, summed as far as days and prices allow."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.events import by_model
from engram_store.model.records import SLOT_SECONDS, Usage
from engram_store.model.work import TokenSlot

# Some models cost more once a request's input passes one of these sizes.
_PRICE_TIERS = (128_000, 200_000, 256_000, 272_000, 512_000)


class TokensFact(Fact[TokenSlot]):
    name = "tokens"
    version = 1

    def __init__(self) -> None:
        self._slot = 0
        self._requests: dict[tuple[str, int], list[Usage]] = {}  # by model and price tier

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[TokenSlot]:
        for each in events:
            usage = each.event.usage
            if usage is None or not (usage.all_input or usage.output):
                continue
            slot = int(each.event.at // SLOT_SECONDS) or self._slot
            if slot != self._slot:
                yield from self.finish_session(context)
                self._slot, self._requests = slot, {}
            tier = bisect_left(_PRICE_TIERS, usage.all_input)
            self._requests.setdefault((usage.model, tier), []).append(usage)

    def finish_session(self, context: Context) -> Iterator[TokenSlot]:
        for requests in self._requests.values():
            [total] = by_model(requests)
            yield TokenSlot(at=float(self._slot * SLOT_SECONDS), tokens=total, requests=len(requests))
