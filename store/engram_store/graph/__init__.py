"""The Kuzu graph. Readers open the current generation read-only, and so never wait for a writer."""

import threading
from functools import lru_cache

from engram_store.archive import Archive
from engram_store.graph.engine import Engine, Rows
from engram_store.graph.generations import Generation, current_generation, publish, remove_all_but

_DAMAGE = ("IO exception", "Storage exception", "not a valid", "Unable to open", "corrupt")


class Graph:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._folder = archive.home.graphs
        self._opened: tuple[Generation, Engine] | None = None
        self._opening = threading.Lock()
        self._answered = lru_cache(4)(lambda generation_number, state, cypher: self.query(cypher))

    def is_current(self) -> bool:
        return self.published_state() == self._archive.state

    def published_state(self) -> str | None:
        """The state of the archive that the graph reflects."""
        generation = current_generation(self._folder)
        return generation.state if generation else None

    def publish(self) -> None:
        """Catch up with the archive."""
        with self._archive.home.lock("graph"):
            if not self.is_current():
                publish(self._archive, current_generation(self._folder))

    def remove_leftovers(self) -> None:
        """Delete what a killed `publish` left: the generation that it replaced, or an unfinished one."""
        with self._archive.home.lock("graph"):
            if generation := current_generation(self._folder):
                remove_all_but(self._folder, generation)

    def generation(self) -> Generation:
        """The one that queries see now. It can trail the archive, so its ids may name nothing there."""
        return current_generation(self._folder) or self._rebuild(None)

    def query(self, cypher: str, **parameters: object) -> Rows:
        """For the other modules of this package."""
        generation, engine = self.generation(), None
        try:
            engine = self._engine(generation)
            return engine.query(cypher, **parameters)
        except RuntimeError as error:
            if engine and not any(sign in str(error) for sign in _DAMAGE):
                raise
        return self._engine(self._rebuild(generation)).query(cypher, **parameters)

    def repeated(self, cypher: str) -> Rows:
        """For a costly query that is asked often: it runs once a generation."""
        generation = self.generation()
        return self._answered(generation.number, generation.state, cypher)

    def close(self) -> None:
        """Gives back the engine's memory once its running queries end. A later query opens it again."""
        with self._opening:
            self._opened = None

    def _engine(self, generation: Generation) -> Engine:
        """The engine that this replaces closes when the last query on it ends."""
        with self._opening:
            if self._opened is None or self._opened[0] != generation:
                path = self._folder / generation.file_name
                self._opened = generation, Engine(path, generation.size, read_only=True)
            return self._opened[1]

    def _rebuild(self, unusable: Generation | None) -> Generation:
        """Unless another process has published a newer one meanwhile."""
        with self._archive.home.lock("graph"):
            generation = current_generation(self._folder)
            return generation if generation and generation != unusable else publish(self._archive, None)
