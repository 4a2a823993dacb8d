"""Two ways to spare the tests Kuzu's loading, which takes 0.2 s and 10 MB for even three rows."""

import hashlib
import re
import shutil

from engram_store.graph import Graph
from engram_store.graph.engine import Engine

_CSV_PATH = re.compile(r"(?<=FROM ').*(?=' \()")
_MOST_SHELVED = 60
_publish = Graph.publish


def publish_once_read(graph):
    """Stands for `Graph.publish`. The first graph is left to its first reader, which builds a missing one."""
    if graph.published_state():
        _publish(graph)


def reusing_engine(shelf):
    """A class to stand for `Engine` in a publish. It copies a file from `shelf` instead of building it again.

    Only the very same statements and rows count, so any new input still reaches Kuzu.
    """

    class ReusingEngine(Engine):
        def __init__(self, path, expected_size, read_only):
            super().__init__(path, expected_size, read_only)
            self.path, self.expected_size = path, expected_size
            self.shelve_as, self.is_whole = None, False

        def begin(self, statements):
            built = shelf / _checksum(statements, self.path.parent)
            if built.exists():
                self.close()
                built.touch()
                shutil.copyfile(built, self.path)
                super().__init__(self.path, self.expected_size, read_only=False)
            else:
                super().begin(statements)
                self.shelve_as = built

        def query(self, cypher, **parameters):
            rows = super().query(cypher, **parameters)
            self.is_whole |= cypher == "CHECKPOINT"
            return rows

        def close(self):
            super().close()
            if self.shelve_as and self.is_whole:
                shutil.copyfile(self.path, self.shelve_as)
                for unused in sorted(shelf.iterdir(), key=lambda path: path.stat().st_mtime)[:-_MOST_SHELVED]:
                    unused.unlink()

    return ReusingEngine


def _checksum(statements, folder):
    """Of the statements, with each CSV file's rows in place of its path."""
    digest = hashlib.sha256()
    for statement in statements:
        digest.update(_CSV_PATH.sub("", statement).encode())
        if path := _CSV_PATH.search(statement):
            digest.update((folder / path[0].rpartition("/")[2]).read_bytes())
    return digest.hexdigest()
