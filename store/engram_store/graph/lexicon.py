"""Which spellings are one entity, and what it is called."""

from collections.abc import Collection
from typing import Self

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.archive.mentions import Name
from engram_store.model.records import Shape, Term
from engram_store.text.names import could_be_variants, merge_variants, variant_pairs

HIDDEN = ""


class Lexicon(Struct, frozen=True):
    names: dict[str, Name]
    terms: dict[str, Term]
    variants: list[tuple[str, str]]  # a key, and one that it may be a variant of
    redirects: dict[str, str]  # each key that is no entity of its own, with the entity that it counts as

    @classmethod
    def read(cls, archive: Archive) -> Self:
        names = archive.mentions.names()
        return cls._resolved(names, stored_terms(archive), variant_pairs(_usage(names, names)))

    def recounted(self, archive: Archive, keys: set[str]) -> Self:
        """What `read` would return, if only the mentions of these keys have changed."""
        counted = archive.mentions.names(keys)
        changed = {key for key in keys if counted.get(key) != self.names.get(key)}
        if not changed:
            return self
        names = self.names | counted
        for key in changed - counted.keys():
            del names[key]
        found = variant_pairs(_usage(names, could_be_variants(changed, names)))
        pairs = [pair for pair in self.variants if changed.isdisjoint(pair)]
        return self._resolved(names, self.terms, pairs + [x for x in found if not changed.isdisjoint(x)])

    @classmethod
    def _resolved(cls, names: dict[str, Name], terms: dict[str, Term], pairs: list[tuple[str, str]]) -> Self:
        guessed = merge_variants(pairs, _usage(names, [key for pair in pairs for key in pair]))
        steps = {key: target for key, target in guessed.items() if key not in terms}
        for key, term in terms.items():
            if term.hidden or term.alias_of:
                steps[key] = HIDDEN if term.hidden else term.alias_of
        return cls(names, terms, pairs, {key: end for key in steps if (end := _follow(key, steps)) != key})

    def node(self, key: str) -> tuple[str, str, Shape]:
        """The entity's key, name and shape."""
        term, name = self.terms.get(key), self.names.get(key)
        if term and (term.taught or not name):
            return key, term.name, "taught"
        return (key, name.spelling, name.shape) if name else (key, key, "name")


def stored_terms(archive: Archive) -> dict[str, Term]:
    return {term.key: term for term in archive.authored.all(Term)}


def _usage(names: dict[str, Name], keys: Collection[str]) -> dict[str, tuple[Shape, int]]:
    return {key: (names[key].shape, names[key].count) for key in keys}


def _follow(key: str, steps: dict[str, str]) -> str:
    visited = []
    while key in steps and key not in visited:
        visited.append(key)
        key = steps[key]
    return min(visited[visited.index(key) :]) if key in visited else key
