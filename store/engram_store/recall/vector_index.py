"""The stored vectors, held in memory a byte a dimension, and their cosines with a question."""

import numpy as np
from numpy.typing import NDArray

from engram_store.archive.vectors import Vectors
from engram_store.model.records import Listing
from engram_store.recall.arrays import Floats, Integers, locate
from engram_store.recall.corpus import Corpus

_LARGEST_BYTE = 127


def packed(vector: NDArray[np.float32]) -> bytes:
    """Only the direction matters, so each vector is stretched to use the whole of a byte."""
    return np.round(vector * _LARGEST_BYTE / (float(np.abs(vector).max()) or 1)).astype(np.int8).tobytes()


class _Block:
    """The vectors of one document."""

    def __init__(self, document: Listing, rows: list[tuple[int, bytes]]) -> None:
        self.document = document
        self.ids: Integers = np.array([row[0] for row in rows], np.int64)
        self.matrix = np.frombuffer(b"".join(row[1] for row in rows), np.int8).reshape(len(rows), -1)
        self.lengths = np.maximum(np.linalg.norm(self.matrix.astype(np.float32), axis=1), 1)


class VectorIndex:
    """Reads a document's vectors again only when they have changed."""

    def __init__(self, vectors: Vectors) -> None:
        self._vectors = vectors
        self._blocks: dict[int, _Block] = {}
        self._counts: dict[int, int] = {}
        self._stamp = self._origin = ""

    def cosines(self, question: NDArray[np.float32], corpus: Corpus) -> Floats:
        """Zero for a passage that has no vector yet."""
        self._catch_up()
        cosines = np.zeros(len(corpus))
        if blocks := [block for document in corpus.documents if (block := self._block(document))]:
            indices, present = locate(corpus.ids, np.concatenate([block.ids for block in blocks]))
            cosines[indices] = np.concatenate([each.matrix @ question / each.lengths for each in blocks])[
                present
            ]
        return cosines

    def _catch_up(self) -> None:
        if self._origin != (origin := self._vectors.origin):
            self._origin, self._stamp, self._blocks = origin, "", {}
        if self._stamp != (stamp := self._vectors.stamp):
            self._stamp, self._counts = stamp, self._vectors.counts()

    def _block(self, document: Listing) -> _Block | None:
        block, count = self._blocks.get(document.number), self._counts.get(document.number)
        if block and block.document == document and len(block.ids) == count:
            return block
        self._blocks.pop(document.number, None)
        if count and (rows := self._vectors.of(document.number)):
            self._blocks[document.number] = _Block(document, rows)
        return self._blocks.get(document.number)
