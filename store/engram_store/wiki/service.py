"""The contents of a wiki, and the articles on its concepts. All of it needs only the archive."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from engram_store.archive import Archive
from engram_store.decisions.service import Decisions
from engram_store.errors import EngramError, NotFoundError
from engram_store.library.authored import AuthoredRecords
from engram_store.library.documents import Library
from engram_store.model.decisions import Decision
from engram_store.model.records import Scope
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.session_days import session_days
from engram_store.wiki.articles import ConceptArticle, article_key
from engram_store.wiki.concepts import Concept
from engram_store.wiki.cooccurrence import Cooccurrence
from engram_store.wiki.days import Day, days_of
from engram_store.wiki.dossiers import Dossier, dossier_of
from engram_store.wiki.material import Material
from engram_store.wiki.selection import concepts_of


class WikiContents:
    def __init__(
        self,
        memory: ScopedMemory,
        material: Material,
        decisions: list[Decision],
        articles: dict[str, ConceptArticle],
    ) -> None:
        self._memory = memory
        self.material = material
        self.articles = articles  # by the key of their concept
        self.concepts = concepts_of(material, articles)
        self._decisions = decisions

    @property
    def first_source(self) -> str:
        """The id of the oldest document that the wiki draws on."""
        documents = self.material.documents.values()
        return min(((each.started, each.id) for each in documents), default=(0, ""))[1]

    @cached_property
    def days(self) -> list[Day]:
        parts = [
            each for each in session_days(self._memory) if each.session.number in self.material.documents
        ]
        return days_of(parts, self.concepts, self._decisions)

    @cached_property
    def cooccurrence(self) -> Cooccurrence:
        return Cooccurrence(self.concepts)

    def decisions_on(self, concept: Concept) -> list[Decision]:
        return concept.named_in(self._decisions_by_document)

    @cached_property
    def _decisions_by_document(self) -> dict[str, list[Decision]]:
        by_document = defaultdict(list)
        for decision in self._decisions:
            by_document[decision.document if decision.kind != "chat" else ""].append(decision)
        return by_document


class Wiki:
    def __init__(
        self,
        archive: Archive,
        library: Library,
        authored: AuthoredRecords,
        decisions: Decisions,
        within: Callable[[Scope], ScopedMemory],
    ) -> None:
        self._within = within
        self._archive = archive
        self._library = library
        self._authored = authored
        self._decisions = decisions
        self._cached: tuple[tuple[str, Scope], list[Dossier]] | None = None
        self._offered: dict[str, Dossier] = {}

    def contents(self, scope: Scope) -> WikiContents:
        with self._archive.snapshot():
            material = Material(self._archive, list(self._library.by_number().values()), scope)
            decisions = sorted(self._decisions.find(scope), key=lambda each: (each.at, each.id))
            keys = {each.key.partition(" ")[0] for each in self._authored.all(ConceptArticle)}
            articles = {key: article for key in keys if (article := self.article(key, scope))}
        sources = {"", *(each.id for each in material.documents.values())}
        drawn_on = (each for each in decisions if each.document in sources or each.kind == "chat")
        own = [each for each in drawn_on if scope.project_id in (None, each.project_id)]
        return WikiContents(self._within(scope), material, own, articles)

    def article(self, key: str, scope: Scope) -> ConceptArticle | None:
        """On the entity with this key, unless it was written from something outside the scope."""
        for name in dict.fromkeys((article_key(key, scope.project_id or ""), key)):
            article = self._authored.get(ConceptArticle, name)
            if article and self._draws_only_on(article, scope):
                return article
        return None

    def unwritten(self, scope: Scope) -> list[Dossier]:
        """The concepts with no article, then those whose evidence has changed; the most telling first."""
        written = {each: self.article(each.key, scope) for each in self._dossiers(scope)}
        due = [each for each, article in written.items() if not article or article.evidence != each.version]
        self._offered |= {each.version: each for each in due}
        return sorted(due, key=lambda each: written[each] is not None)

    def dossier(self, version: str, scope: Scope) -> Dossier:
        """One that `unwritten` gave. The session of an agent that writes can add evidence meanwhile."""
        found = self._offered.get(version)
        found = found or next((each for each in self._dossiers(scope) if each.version == version), None)
        if not found:
            raise NotFoundError(f"No concept has the evidence {version!r}, or no longer. Ask for it again.")
        return found

    def keep(self, article: ConceptArticle, scope: Scope) -> None:
        with self._authored.writing():
            if not self._draws_only_on(article, scope):
                raise EngramError("Some of that evidence has been forgotten or excluded. Ask for it again.")
            self._authored.put(article)

    def _draws_only_on(self, article: ConceptArticle, scope: Scope) -> bool:
        return all(source and scope.admits(source) for source in map(self._library.get, article.sources))

    def _dossiers(self, scope: Scope) -> list[Dossier]:
        cached, now = self._cached, (self._archive.state, scope)
        if cached is None or cached[0] != now:
            contents = self.contents(scope)
            dossiers = (
                dossier_of(each, contents.material, scope.project_id or "") for each in contents.concepts
            )
            cached = self._cached = now, [each for each in dossiers if each.exhibits]
        return cached[1]
