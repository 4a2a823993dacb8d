"""Which spellings are one entity, and what it is called."""

from engram_store.archive import Archive
from engram_store.model.records import Shape, Term
from engram_store.text.names import resolve_variants

HIDDEN = ""


class Lexicon:
    def __init__(self, archive: Archive) -> None:
        self._names = archive.digests.names()
        self._terms = {term.key: term for term in archive.authored.all(Term)}
        guessed = resolve_variants({key: (name.shape, name.count) for key, name in self._names.items()})
        steps = {key: target for key, target in guessed.items() if key not in self._terms}
        for key, term in self._terms.items():
            if term.hidden or term.alias_of:
                steps[key] = HIDDEN if term.hidden else term.alias_of
        # Each key that is no entity of its own, with the entity that it counts as.
        self.redirects = {key: end for key in steps if (end := _follow(key, steps)) != key}

    def knows(self, key: str) -> bool:
        return key in self._names or key in self._terms

    def node(self, key: str) -> tuple[str, str, Shape]:
        """The entity's key, name and shape."""
        term, name = self._terms.get(key), self._names.get(key)
        if term and (term.taught or not name):
            return key, term.name, "taught"
        return (key, name.spelling, name.shape) if name else (key, key, "name")


def _follow(key: str, steps: dict[str, str]) -> str:
    visited = []
    while key in steps and key not in visited:
        visited.append(key)
        key = steps[key]
    return min(visited[visited.index(key) :]) if key in visited else key
