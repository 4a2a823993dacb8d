"""Have a model read each passage once for decisions, and link in what it finds."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from engram_store.memory import Memory
from engram_store.model.decisions import Draft
from engram_store.model.records import Authored, Document, Passage, Scope
from engram_store.recall.packing import estimate_tokens
from engram_store.text.checksum import checksum
from engram_tui.llm.enrich.cached_model import CachedModel
from engram_tui.llm.enrich.critique import DecisionExtractor
from engram_tui.llm.enrich.run import BATCH_TOKENS, EnrichTask
from engram_tui.llm.model import TooLongError

_READ_KINDS = {"prompt", "reply", "plan", "question", "section"}
_SHORTEST_REPLY = 200  # characters; shorter ones say what the agent is about to do
_MARKUP_TOKENS = 12
_OVERHEAD = 300  # tokens of instructions and output
_TIMES_SENT = 2  # all of it to triage; what passes, to extraction and critique


class ReadForDecisions(Authored):
    """Under a document's id: the passages that a model has been through."""

    passages: tuple[str, ...] = ()


class DecisionJob:
    def __init__(self, memory: Memory) -> None:
        self._memory = memory
        self._budget = memory.settings.llm.context_tokens or BATCH_TOKENS
        self._drafts: defaultdict[str, list[Draft]] = defaultdict(list)
        self._read: defaultdict[str, list[str]] = defaultdict(list)

    def tasks(self, scope: Scope) -> Iterator[EnrichTask]:
        for document in filter(scope.admits, self._memory.library.by_number().values()):
            for batch in self._batches(self._unread(document)):
                tokens = _TIMES_SENT * (sum(map(_size, batch)) + _OVERHEAD)
                yield EnrichTask((document,), tokens, partial(self._go_through, document, batch))

    def save(self) -> int:
        """The decisions come first: if this is cut short, the answers are still there to make them from."""
        present = [document_id for document_id in self._read if self._memory.library.get(document_id)]
        drafts = [draft for document_id in present for draft in self._drafts[document_id]]
        added = self._memory.decisions.editor.add(*drafts) if drafts else []
        for document_id in present:
            keys = (*self._keys_read(document_id), *self._read[document_id])
            self._memory.authored.put(
                ReadForDecisions(key=document_id, sources=(document_id,), passages=keys)
            )
        return len({each.id for each in added})

    async def _go_through(self, document: Document, batch: list[Passage], model: CachedModel) -> None:
        try:
            self._drafts[document.id] += await DecisionExtractor(model, document, batch).decisions()
        except TooLongError:
            if not (half := len(batch) // 2):
                raise
            await self._go_through(document, batch[:half], model)
            await self._go_through(document, batch[half:], model)
        else:
            self._read[document.id] += map(_passage_key, batch)

    def _keys_read(self, document_id: str) -> tuple[str, ...]:
        record = self._memory.authored.get(ReadForDecisions, document_id)
        return record.passages if record else ()

    def _unread(self, document: Document) -> list[Passage]:
        read = set(self._keys_read(document.id))
        passages = sorted(self._memory.library.passages(document), key=lambda each: each.at)
        return [each for each in passages if _worth_reading(each) and _passage_key(each) not in read]

    def _batches(self, passages: list[Passage]) -> Iterator[list[Passage]]:
        batch: list[Passage] = []
        for passage in passages:
            if batch and sum(map(_size, (*batch, passage))) > self._budget:
                yield batch
                batch = []
            batch.append(passage)
        if batch:
            yield batch


def _worth_reading(passage: Passage) -> bool:
    if passage.kind == "recollection":
        return passage.origin == "person"
    return passage.kind in _READ_KINDS and (passage.kind != "reply" or len(passage.text) >= _SHORTEST_REPLY)


def _passage_key(passage: Passage) -> str:
    """A note's refs change with each version, so its sections go by their text."""
    return checksum(passage.text if passage.origin == "note" else passage.ref)[:12]


def _size(passage: Passage) -> int:
    return estimate_tokens(passage.text) + _MARKUP_TOKENS
