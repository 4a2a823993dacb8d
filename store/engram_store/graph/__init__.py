"""The Kuzu graph. Readers open the current generation read-only, and so never wait for a writer."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from msgspec import DecodeError, msgpack

from engram_store.archive import Archive
from engram_store.graph.engine import Engine, Rows
from engram_store.graph.generations import File, Generation, current_generation, remove_all_but
from engram_store.graph.lexicon import Lexicon

T = TypeVar("T")

_DAMAGE = ("IO exception", "Storage exception", "not a valid", "Unable to open", "corrupt")
_MOST_REMEMBERED = 12


class Graph:
    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self.folder = archive.home.graphs
        self._engines: dict[File, Engine] = {}
        self._opening = threading.Lock()
        self._remembering = threading.RLock()  # a screen's panes all ask at once, and one load serves them
        self._remembered: tuple[Generation | None, dict[object, Any]] = None, {}

    def is_current(self) -> bool:
        return self.published_state() == self._archive.state

    def published_state(self) -> str | None:
        """The state of the archive that the graph reflects."""
        generation = current_generation(self.folder)
        return generation.state if generation else None

    def publish(self) -> None:
        """Catch up with the archive."""
        from engram_store.graph.publish import publish

        with self._archive.home.lock("graph"):
            if not self.is_current():
                publish(self._archive, current_generation(self.folder))

    def remove_leftovers(self) -> None:
        """Delete what a killed `publish` left: the generation that it replaced, or an unfinished one."""
        with self._archive.home.lock("graph"):
            if generation := current_generation(self.folder):
                remove_all_but(self.folder, generation)

    def generation(self) -> Generation:
        """The one that queries see now. It can trail the archive, so its ids may name nothing there."""
        # The second look is for a manifest that was replaced, and its files removed, during the first.
        return current_generation(self.folder) or current_generation(self.folder) or self._rebuild(None)

    def query(self, cypher: str, **parameters: object) -> Rows:
        """Run it on each layer, and return the rows of all. For the other modules of this package.

        A document lies whole in one layer. `$replaced` lists those of a layer that no longer count.
        """

        def run(generation: Generation) -> Rows:
            engines = [self._engine(generation, layer.graph) for layer in generation.layers]
            return [
                row
                for layer, engine in zip(generation.layers, engines, strict=True)
                for row in engine.query(cypher.replace("$replaced", str([0, *layer.replaced])), **parameters)
            ]

        return self.read(run)

    def query_links(self, cypher: str, **parameters: object) -> Rows:
        """Run it on the decisions and the edges between documents."""

        def run(generation: Generation) -> Rows:
            file = generation.links.graph
            return self._engine(generation, file).query(cypher, **parameters) if file else []

        return self.read(run)

    def lexicon(self) -> Lexicon:
        return self.remembered("lexicon", lambda each: load(self.folder / each.lexicon.name, Lexicon))

    def remembered(self, key: object, work: Callable[[Generation], T]) -> T:
        """Like `read`, but the work is done once a generation. The result is shared, so do not modify it."""

        def look_up(generation: Generation) -> T:
            with self._remembering:
                made_for, results = self._remembered
                if made_for != generation or len(results) >= _MOST_REMEMBERED:
                    _, results = self._remembered = generation, {}
                if key not in results:
                    results[key] = work(generation)
            result: T = results[key]
            return result

        return self.read(look_up)

    def read(self, work: Callable[[Generation], T]) -> T:
        """If a file is gone or damaged, the work is done again on a newer or a rebuilt generation."""
        generation = self.generation()
        try:
            return work(generation)
        except (OSError, DecodeError):
            pass
        except RuntimeError as error:
            if not any(sign in str(error) for sign in _DAMAGE):
                raise
        newer = current_generation(self.folder)
        return self.read(work) if newer and newer != generation else work(self._rebuild(generation))

    def close(self) -> None:
        """Gives back the engines' memory once their running queries end. A later query opens them again."""
        with self._opening:
            self._engines, self._remembered = {}, (None, {})

    def _engine(self, generation: Generation, file: File) -> Engine:
        """The engines of files that are no longer published close when the last query on them ends."""
        with self._opening:
            published = generation.files
            self._engines = {each: engine for each, engine in self._engines.items() if each in published}
            if file not in self._engines:
                try:
                    self._engines[file] = Engine(self.folder / file.name, file.size, read_only=True)
                except RuntimeError as error:
                    raise OSError(str(error)) from error
            return self._engines[file]

    def _rebuild(self, unusable: Generation | None) -> Generation:
        """Unless another process has published a newer one meanwhile."""
        from engram_store.graph.publish import publish

        with self._archive.home.lock("graph"):
            generation = current_generation(self.folder)
            return generation if generation and generation != unusable else publish(self._archive, None)


def load(path: Path, kind: type[T]) -> T:
    """One of a generation's MessagePack files."""
    return msgpack.decode(path.read_bytes(), type=kind)
