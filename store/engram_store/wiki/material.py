"""All that a wiki may draw on, read in bulk. Tool traffic is left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date

from msgspec import Struct, field

from engram_store.archive import Archive
from engram_store.graph.lexicon import HIDDEN, Lexicon
from engram_store.model.periods import DAY_SECONDS
from engram_store.model.records import Document, Passage, Scope, Term
from engram_store.model.refs import document_of
from engram_store.queries.cloud import EntityStats
from engram_store.sources.notes.files import is_generated


class EntityUse(Struct, gc=False):
    """How the documents in scope use one entity."""

    mentions: Counter[int] = field(default_factory=Counter)  # by document number
    passages: list[int] = []
    spellings: set[str] = set()


class Material:
    """Make it within a snapshot of the archive."""

    def __init__(self, archive: Archive, documents: list[Document], scope: Scope) -> None:
        admitted = [each for each in documents if _is_wiki_source(each, scope)]
        notes = {each.number: archive.notes.current(each.number) for each in admitted if each.kind == "note"}
        compiled = {number for number, version in notes.items() if is_generated(version.text)}
        self.documents = {each.number: each for each in admitted if each.number not in compiled}
        self._saved = {number: version.at for number, version in notes.items()}
        self.traces = dict(archive.digests.traces(self.documents))
        prose = sorted(each for trace in self.traces.values() for each in trace.prose)
        self.passages = {passage.id: passage for passage in archive.passages.get(prose)}
        self._lexicon = Lexicon.read(archive)
        self.uses = self._uses()
        if not scope.project_id:
            for term in archive.authored.all(Term):
                if term.taught and term.key not in self._lexicon.redirects:
                    self.uses.setdefault(term.key, EntityUse())

    def source(self, passage: Passage) -> Document:
        return self.documents[document_of(passage.id)]

    def use_of(self, keys: Iterable[str]) -> EntityUse:
        """Of these entities, taken as one."""
        joint = EntityUse()
        for use in map(self.uses.__getitem__, keys):
            joint.mentions.update(use.mentions)
            joint.passages += use.passages
            joint.spellings |= use.spellings
        return joint

    def is_dated(self, passage: Passage) -> bool:
        """False if a passage's time is only when its note was saved, not when it was written."""
        return passage.at != self._saved.get(document_of(passage.id))

    def candidates(self) -> list[EntityStats]:
        """The entities that come up in more than one document, and those that the person taught."""
        nodes = ((self._lexicon.node(key), use) for key, use in self.uses.items())
        return [
            EntityStats(key, name, shape, use.mentions.total(), *self._spread(use))
            for (key, name, shape), use in nodes
            if len(use.mentions) > 1 or shape == "taught"
        ]

    def _spread(self, use: EntityUse) -> tuple[int, int, int]:
        documents = [self.documents[number] for number in use.mentions]
        days = {each.ended // DAY_SECONDS for each in documents}
        projects = {each.project_id for each in documents}
        return len(documents), len(days), len(projects)

    def _uses(self) -> dict[str, EntityUse]:
        uses: dict[str, EntityUse] = defaultdict(EntityUse)
        redirects = self._lexicon.redirects
        for number, trace in self.traces.items():
            for mention in trace.mentions:
                if (key := redirects.get(mention.key, mention.key)) != HIDDEN:
                    use = uses[key]
                    use.mentions[number] += mention.count
                    use.passages.extend(mention.passages)
                    use.spellings.add(mention.name)
        return dict(uses)


def day_of(at: float) -> date | None:
    """The local day, unless the time is not known."""
    return date.fromtimestamp(at) if at > 0 else None


def time_order(passage: Passage) -> tuple[float, str]:
    """A sort key that does not depend on the order of ingest."""
    return passage.at, passage.ref


def _is_wiki_source(document: Document, scope: Scope) -> bool:
    """Chats only repeat other documents. A project's wiki leaves out notes that have no project."""
    return (
        document.kind != "chat" and scope.admits(document) and scope.project_id in (None, document.project_id)
    )
