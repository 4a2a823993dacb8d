"""What a model or an agent has written about a concept."""

from engram_store.model.records import Authored, Evidence
from engram_store.text.citations import uncited

LONGEST_DEFINITION = 600
LONGEST_HISTORY = 3000


class CitedPassage(Evidence):
    ref: str
    at: float


class ConceptArticle(Authored):
    """In its text, [1] stands for the first of `cited`."""

    definition: str
    history: str
    cited: tuple[CitedPassage, ...]
    evidence: str  # the version of the dossier that it was written from
    author: str

    @property
    def plain_definition(self) -> str:
        """Without its citation marks."""
        return uncited(self.definition)


def article_key(key: str, project_id: str) -> str:
    """A project's own wiki has articles of its own, written from that project alone."""
    return f"{key} {project_id}" if project_id else key
