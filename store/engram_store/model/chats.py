"""What is kept of a chat. Every key starts with the id of its conversation.

The person's words and engram's replies are records apart, so that forgetting a session takes
the replies that drew on it and leaves the rest.
"""

from engram_store.model.records import Authored, DocumentKind, Evidence, Origin, Place
from engram_store.model.refs import Ref


class Conversation(Authored, kw_only=True):
    title: str
    started: float
    ended: float
    place: Place | None = None  # of the project that it began in


class Turn(Authored, kw_only=True):
    """A message of the person's."""

    at: float
    text: str
    told: str = ""  # the part that states something, as opposed to asking
    consolidated: bool = False


class CitedSource(Evidence):
    ref: str
    kind: DocumentKind
    title: str
    at: float
    why: str  # how recall came to it


class Reply(Authored, kw_only=True):
    """It has the key of its turn. `[1]` in the text cites the first of `cited`."""

    text: str
    found: bool = False
    cited: tuple[CitedSource, ...] = ()
    searched: str = ""
    notice: str = ""  # what went wrong
    model: str = ""  # empty when no model wrote the text
    steps: tuple[str, ...] = ()  # what the model looked up
    input_tokens: int = 0
    output_tokens: int = 0

    @property
    def unsupported(self) -> bool:
        return bool(self.model) and not self.cited


class Recollection(Authored, kw_only=True):
    """Long-term memory: what the person told, or what engram answered, on one subject."""

    at: float
    origin: Origin
    text: str
    entities: tuple[str, ...] = ()  # keys
    refs: tuple[str, ...] = ()  # the passages that the answers cited
    model: str = ""

    @property
    def anchor(self) -> str:
        return self.key.partition(".")[2]

    @property
    def ref(self) -> str:
        return str(Ref(conversation_of(self), self.anchor, 0, len(self.text)))


def conversation_of(record: Authored) -> str:
    return record.key.partition(".")[0]
