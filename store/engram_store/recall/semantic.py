"""Recall by meaning: an optional local model embeds passages, and the nearest to a question seed the walk."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from engram_store.archive import Archive
from engram_store.archive.vectors import Vectors
from engram_store.errors import EngramError
from engram_store.model.settings import Settings
from engram_store.recall.arrays import Floats, largest, relative
from engram_store.recall.corpus import Corpus
from engram_store.recall.encoder import Encoder, extra_is_installed, model_file
from engram_store.recall.vector_index import VectorIndex, packed

_BATCH = 32
_NEAREST = 100
_MEANING_WEIGHT = 0.3

_encoder = lru_cache(1)(Encoder)


class Semantic:
    def __init__(self, archive: Archive, settings: Callable[[], Settings]) -> None:
        self._archive = archive
        self._settings = settings
        self._vectors = Vectors(archive.database)
        self._index = VectorIndex(self._vectors)

    @property
    def folder(self) -> Path:
        """Where the model's files are, or are to be put."""
        settings = self._settings().semantic
        own = self._archive.home.data / "models" / "--".join(re.findall(r"\w[\w.-]*", settings.model))
        return Path(settings.folder).expanduser() if settings.folder else own

    @property
    def enabled(self) -> bool:
        """Switched on, with the extra and the model in place."""
        return self._settings().semantic.enabled and extra_is_installed() and bool(model_file(self.folder))

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """A row of length one for each text."""
        return _encoder(self.folder).embed(texts)

    def counts(self) -> tuple[int, int]:
        """The passages that are embedded, and those still to do."""
        with self._archive.snapshot():
            done, missing = sum(self._vectors.counts().values()), len(self._missing())
            return (done, missing) if self._vectors.model == self._model() else (0, done + missing)

    def catch_up(
        self,
        progress: Callable[[int, int], None] = lambda done, total: None,
        should_stop: Callable[[], bool] = lambda: False,
    ) -> int:
        """Embed what is missing, newest first, and return how much. Each batch is saved as it is done."""
        if not self.enabled:
            return 0
        model = self._model()
        if self._vectors.model != model:
            self._vectors.start_over(model)
        missing, done = self._missing(), 0
        while done < len(missing) and not should_stop() and self.enabled and self._model() == model:
            batch = missing[done : done + _BATCH]
            passages = self._archive.passages.get(batch)
            vectors = self.embed([f"{each.heading}\n{each.text}".strip() for each in passages])
            self._vectors.save(zip(passages, map(packed, vectors), strict=True))
            done += len(batch)
            progress(done, len(missing))
        return done

    def erase(self) -> None:
        self._vectors.start_over("")

    def blend(self, question: str, corpus: Corpus, scores: Floats) -> Floats:
        """Scores by words, raised where the meaning is near. With no working model they stay as they are."""
        if not self.enabled or self._vectors.model != self._model():
            return scores
        try:
            cosines = self._index.cosines(self.embed([question])[0], corpus)
        except EngramError:
            return scores
        nearest = largest(cosines, _NEAREST)
        meaning = np.zeros(len(corpus))
        floor = cosines[nearest].min() if len(nearest) == _NEAREST else 0
        meaning[nearest] = relative(cosines[nearest] - floor)
        return relative(scores + _MEANING_WEIGHT * meaning)

    def _model(self) -> str:
        """Vectors of two models cannot be compared, so each is known by its file."""
        file = model_file(self.folder)
        return f"{self.folder.name} {file.name} {file.stat().st_size}" if file else "none"

    def _missing(self) -> list[int]:
        documents = self._archive.documents.listings()
        return [each for document in documents for each in reversed(self._vectors.missing(document.number))]
