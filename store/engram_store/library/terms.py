"""The person's corrections to the entities: names that they taught, merged or hid."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Protocol

from msgspec.structs import replace

from engram_store.errors import EngramError, NotFoundError
from engram_store.library.authored import AuthoredRecords
from engram_store.model.records import Term
from engram_store.text.names import entity_key
from engram_store.text.plain import strip_controls

LONGEST_NAME = 200


class KnownEntity(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def name(self) -> str: ...


class Terms:
    def __init__(
        self,
        authored: AuthoredRecords,
        write_lock: Callable[[], AbstractContextManager[object]],
        entity_named: Callable[[str], KnownEntity | None],
    ) -> None:
        self._authored = authored
        self._write_lock = write_lock
        self._entity_named = entity_named

    def all(self) -> list[Term]:
        """Oldest first."""
        return self._authored.all(Term)

    def teach(self, name: str) -> None:
        """Look for this name everywhere, in any case, and spell it this way."""
        self._put(self._taught(name))

    def alias(self, name: str, target: str) -> None:
        """Count `name` as `target`. Only a name that is no entity yet is taught, so counts add up."""
        alias, own = self._taught(name), self._taught(target)
        if alias.key == own.key:
            raise EngramError(f"{name!r} and {target!r} are the same name. Give two that differ.")
        if self._entity_named(name):
            alias = replace(alias, taught=term_named(self._authored, name).taught)
        if (entity := self._entity_named(target)) and entity.key != alias.key:
            self._put(replace(alias, alias_of=entity.key))
        else:
            self._put(own, replace(alias, alias_of=own.key))

    def hide(self, name: str) -> None:
        if term_named(self._authored, name).hidden:
            return
        if not (entity := self._entity_named(name)):
            raise unknown_entity(name)
        term = self._authored.get(Term, entity.key) or Term(key=entity.key, name=entity.name)
        self._put(replace(term, hidden=True))

    def undo(self, name: str) -> Term:
        """Revert the last correction of a name, and return the term as it was."""
        term = term_named(self._authored, name)
        if not (term.hidden or term.taught or term.alias_of):
            raise NotFoundError(
                f"{name!r} was not taught, merged or hidden. `engram entities terms` shows what was."
            )
        with self._write_lock():
            if term.hidden and (term.taught or term.alias_of):
                self._authored.put(replace(term, hidden=False))
            else:
                self._authored.remove(Term, term.key)
        return term

    def _taught(self, name: str) -> Term:
        name = " ".join(strip_controls(name).split())
        if self._authored.redact(name) != name:
            raise EngramError("That name holds a secret. Choose another.")
        if len(name) > LONGEST_NAME or not any(map(str.isalnum, name)):
            raise EngramError(f"A name needs a letter or a digit, and at most {LONGEST_NAME} characters.")
        return Term(key=entity_key(name), name=name, taught=True)

    def _put(self, *terms: Term) -> None:
        with self._write_lock(), self._authored.writing():
            for term in terms:
                self._authored.put(term)


def term_named(authored: AuthoredRecords, name: str) -> Term:
    """A blank term if the name was never corrected."""
    key = entity_key(name)
    stored = (term for term in authored.all(Term) if key in (term.key, entity_key(term.name)))
    return next(stored, Term(key=key, name=name))


def term_status(term: Term) -> str:
    if term.hidden:
        return "hidden"
    return f"merged into {term.alias_of}" if term.alias_of else "taught"


def unknown_entity(name: str) -> NotFoundError:
    return NotFoundError(f"Nothing mentions an entity {name!r}. `engram entities list` shows them.")
