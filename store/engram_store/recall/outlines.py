"""Gathers a scope's passages: from the graph's layers, or from the archive where those are behind."""

import numpy as np
from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.library.documents import Library
from engram_store.model.exclusions import Hidden
from engram_store.model.records import Listing
from engram_store.recall.arrays import Integers, locate
from engram_store.recall.corpus import Corpus
from engram_store.recall.hidden_passages import hidden_passages, with_hidden_files
from engram_store.recall.layers import Layers


class _Outline(Struct, frozen=True):
    """Passages' ids and shapes, as `Postings.outline` gives them."""

    ids: Integers
    shapes: Integers


class Outlines:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._made_for = "", Hidden()
        self._read: dict[int, tuple[Listing, _Outline]] = {}

    def corpus(self, library: Library, hidden: Hidden, layers: Layers) -> Corpus:
        if self._made_for != (made_for := (self._archive.epoch, hidden)):
            self._made_for, self._read = made_for, {}
        ordered = sorted(library.listings().values(), key=lambda each: each.number)
        sources = [_Outline(layer.arrays["ids"], layer.arrays["shapes"]) for layer in layers.all]
        source, starts, ends = spans = self._spans(ordered, layers)
        if hidden.exclusions:
            with_hidden = with_hidden_files(self._archive, library.by_number().values(), hidden)
            source[[each.number in with_hidden for each in ordered]] = -1
        is_published = source >= 0
        for index in np.flatnonzero(~is_published):
            outline = self._outline(ordered[index], library, hidden)
            spans[:, index] = len(sources), 0, len(outline.ids)
            sources.append(outline)
        filled = np.flatnonzero(ends > starts)
        whole = _joined(sources, *spans[:, filled])
        shown = [ordered[each] for each in filled.tolist()]
        return Corpus(library, shown, is_published[filled], (ends - starts)[filled], whole.ids, whole.shapes)

    def _spans(self, documents: list[Listing], layers: Layers) -> Integers:
        """Three rows: the layer that holds each document as it is now, or -1, and its start and end there."""
        numbers = np.array([each.number for each in documents], np.int64)
        revisions = np.array([each.revision for each in documents], np.int64)
        spans = np.full((3, len(documents)), -1)
        for position, layer in enumerate(layers.all if layers.epoch == self._archive.epoch else ()):
            found, present = locate(layer.documents, numbers)
            same = layer.arrays["revisions"][found] == revisions[present]
            held, starts = np.flatnonzero(present)[same], layer.arrays["document_starts"]
            spans[0, held], spans[1:, held] = position, (starts[found[same]], starts[found[same] + 1])
        return spans

    def _outline(self, document: Listing, library: Library, hidden: Hidden) -> _Outline:
        """Read again only when the document has changed."""
        known = self._read.get(document.number)
        if known is None or known[0] != document:
            outline = np.array(Postings(self._archive.database).outline(document.number), np.int64)
            for whole in library.numbered([document.number]).values() if hidden.exclusions else ():
                outline = outline[:, ~np.isin(outline[0], hidden_passages(self._archive, whole, hidden))]
            known = self._read[document.number] = document, _Outline(outline[0], outline[1].astype(np.int32))
        return known[1]


def _joined(sources: list[_Outline], source: Integers, starts: Integers, ends: Integers) -> _Outline:
    """These spans, one after the other. Neighbours in one source are copied as one run."""
    if not len(source):
        return _Outline(np.zeros(0, np.int64), np.zeros(0, np.int32))
    breaks = np.flatnonzero((source[1:] != source[:-1]) | (starts[1:] != ends[:-1]))
    bounds = zip([0, *(breaks + 1)], [*breaks, -1], strict=True)
    runs = [(sources[source[first]], slice(starts[first], ends[last])) for first, last in bounds]
    return _Outline(
        np.concatenate([each.ids[run] for each, run in runs]),
        np.concatenate([each.shapes[run] for each, run in runs]),
    )
