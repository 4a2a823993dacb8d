"""Write the next generation: one new layer for what changed, beside the files that still hold."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec import DecodeError, json, msgpack
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.errors import EngramError
from engram_store.graph import adjacency, build, links, load, plan, schema, totals
from engram_store.graph.engine import Engine
from engram_store.graph.generations import (
    FULL_LAYOUT,
    MANIFEST,
    SCRATCH,
    File,
    Generation,
    Layer,
    Links,
    described,
    remove_all_but,
)
from engram_store.graph.totals import Totals
from engram_store.home import OWNER_ONLY, write_atomically

_SPARE_DISK = 64 << 20
_BYTES_A_PASSAGE = 700  # of a Kuzu file, with room to spare


def publish(archive: Archive, base: Generation | None) -> Generation:
    """Keeps what it can of `base`. The caller holds the graph's lock."""
    folder = archive.home.graphs
    # A scratch folder means that the last build was killed, perhaps by a fault in `base`: start afresh.
    is_killed = (folder / SCRATCH).exists()
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        with archive.snapshot():
            generation = _next(
                archive, base if base and not is_killed and base.epoch == archive.epoch else None
            )
        write_atomically(folder / MANIFEST, json.encode(generation))
    except (OSError, RuntimeError) as error:
        is_full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "No space" in str(error)
        cure = "free some space and ingest again" if is_full else "the next ingest tries again"
        cause = getattr(error, "strerror", None) or error
        raise EngramError(
            f"Cannot build the graph in {folder}: {cause}. The archive is whole; {cure}."
        ) from error
    finally:
        shutil.rmtree(folder / SCRATCH, ignore_errors=True)
    remove_all_but(folder, generation)
    return generation


def _next(archive: Archive, base: Generation | None) -> Generation:
    if base:
        with suppress(RuntimeError, DecodeError):  # one of its files is damaged
            return _Writer(archive).generation(base)
    return _Writer(archive).generation(None)


class _Writer:
    """Use it within one snapshot of the archive. No reader sees its files until the manifest names them."""

    def __init__(self, archive: Archive) -> None:
        self._archive = archive
        self._folder = archive.home.graphs
        self._scratch = self._folder / SCRATCH
        self._editions = archive.documents.editions()
        numbers = (path.name[:6] for path in self._folder.iterdir())
        self._number = 1 + max((int(each) for each in numbers if each.isdigit()), default=0)
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir(mode=0o700)

    def generation(self, base: Generation | None) -> Generation:
        archive, editions = self._archive, self._editions
        planned = plan.extending(archive, editions, base) if base else plan.from_nothing(archive, editions)
        size = _BYTES_A_PASSAGE * sum(editions[number].passages for number in planned.documents)
        # Kuzu ends the whole process when a write fails.
        if shutil.disk_usage(self._folder).free < size + _SPARE_DISK:
            raise OSError(errno.ENOSPC, "the disk is nearly full")
        layers = [self._without_replaced(each) for each in planned.kept]
        with ExitStack() as loading:
            linked = self._begin_links(base.links if base else Links(), loading)
            if planned.documents:
                layers.append(self._layer(planned, size))
        if linked.pairs and not linked.graph:
            linked = replace(linked, graph=self._seal(self._path("links.kuzu")))
        lexicon = self._save("lexicon", planned.lexicon)
        return Generation(
            self._number, FULL_LAYOUT, archive.epoch, archive.state, (*layers,), linked, lexicon
        )

    def _layer(self, planned: plan.Plan, size: int) -> Layer:
        graph, arrays = self._path("layer.kuzu"), self._path("arrays")
        with closing(Engine(graph, size, read_only=False)) as engine, arrays.open("wb") as file:
            documents = {each.number: each for each in self._archive.documents.catalog(planned.documents)}
            build.begin_layer(engine, self._archive, planned.lexicon, documents, self._scratch)
            passages = adjacency.outlines(self._archive, documents.values())
            build.check(engine, schema.DOCUMENT_TABLES.values(), len(documents))
            stamps = {number: self._editions[number].stamp for number in documents}
            contents = adjacency.write(file, engine, stamps, passages)
            counted = totals.count(engine.query)
        return Layer(
            self._seal(graph),
            self._save("contents", contents),
            self._seal(arrays),
            self._save("totals", counted),
        )

    def _without_replaced(self, kept: plan.KeptLayer) -> Layer:
        """The layer, with the documents that have just changed taken out of its totals."""
        layer = kept.layer
        if not (numbers := kept.newly_replaced):
            return layer
        counted = load(self._folder / layer.totals.name, dict[str, Totals])
        with closing(Engine(self._folder / layer.graph.name, layer.graph.size, read_only=True)) as engine:
            for project, gone in totals.count(engine.query, f"{{number}} IN {numbers}").items():
                counted[project].add(gone, -1)
        file = self._save(f"{layer.graph.name[:6]}.totals", counted)
        return replace(layer, totals=file, replaced=(*layer.replaced, *numbers))

    def _begin_links(self, earlier: Links, loading: ExitStack) -> Links:
        """If they have changed, the result has no graph yet: Kuzu loads it until `loading` is closed."""
        archive, editions = self._archive, self._editions
        if (inputs := links.inputs_checksum(archive, editions)) == earlier.inputs:
            return earlier
        pairs = links.linked_documents(archive, editions)
        if (checksum := links.rows_checksum(archive, pairs)) == earlier.checksum:
            return replace(earlier, inputs=inputs)
        if not (tables := links.link_rows(archive, editions, pairs)):
            return Links(None, None, inputs, checksum)
        engine = loading.enter_context(self._links_engine(len(tables.get(("Document",), ()))))
        build.begin_links(engine, tables, self._scratch)
        joined = [pair for each in pairs.values() for pair in each]
        return Links(None, self._save("pairs", joined), inputs, checksum)

    @contextmanager
    def _links_engine(self, documents: int) -> Iterator[Engine]:
        with closing(Engine(self._path("links.kuzu"), 0, read_only=False)) as engine:
            yield engine
            build.check(engine, ["Document"], documents)

    def _path(self, ending: str) -> Path:
        return self._scratch / f"{self._number:06}.{ending}"

    def _save(self, ending: str, value: object) -> File:
        self._path(ending).write_bytes(msgpack.encode(value))
        return self._seal(self._path(ending))

    def _seal(self, path: Path) -> File:
        path.chmod(OWNER_ONLY)
        with path.open("rb+") as written:
            os.fsync(written.fileno())
        return described(path.replace(self._folder / path.name))
