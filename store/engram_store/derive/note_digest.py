"""Derive a note's passages and digest from its current version."""

from collections.abc import Iterator

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.decisions.notes import note_decisions
from engram_store.derive.entities import MentionFinder, Vocabulary
from engram_store.derive.passages import note_passages, title_passage
from engram_store.model.paths import base_name
from engram_store.model.records import Digest, Outline, Passage, Trace
from engram_store.sources.notes.markdown import outline
from engram_store.text.names import entity_key, title_forms


def titles_of(structure: Outline) -> list[str]:
    return [structure.title, *structure.aliases]


class NoteDerivation:
    def __init__(self, archive: Archive, entry: Entry, vocabulary: Vocabulary) -> None:
        self._entry = entry
        self._vocabulary = vocabulary
        self._version = archive.notes.current(entry.number)
        self._outline = outline(self._version.text, entry.path)
        at = self._outline.dated or self._version.at
        self.digest = Digest(self._outline.title, self._outline.summary, at, at, Trace())

    def steps(self) -> Iterator[list[Passage]]:
        """A deleted note keeps its title and its history, and leaves search."""
        entry, structure, digest = self._entry, self._outline, self.digest
        if entry.removed:
            return
        sections = note_passages(entry.number, entry.id, self._version, structure, digest.ended)
        mentions = MentionFinder(self._vocabulary)
        mentions.add(*sections)
        digest.titles = titles_of(structure)
        digest.links = [link for link in structure.links if link.target and "://" not in link.target]
        digest.files = [entry.path]
        digest.decisions = note_decisions(entry.id, self._version, structure, digest.ended)
        digest.trace.prose = [passage.id for passage in sections]
        digest.trace.mentions = mentions.mentions()
        digest.trace.names = sorted(
            {entity_key(form) for title in digest.titles for form in title_forms(title)}
        )
        labels = dict.fromkeys(
            [*digest.titles, *(f"#{tag}" for tag in structure.tags), base_name(entry.path)]
        )
        yield [title_passage(entry.number, entry.id, "note", digest.ended, " · ".join(labels)), *sections]
