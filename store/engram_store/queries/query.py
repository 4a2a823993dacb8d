"""The Query seam: a typed, read-only question, with its answer as JSON and as text."""

from collections.abc import Iterator
from typing import Annotated, Any, ClassVar, Generic, TypeVar, get_args

from msgspec import NODEFAULT, Struct
from msgspec.structs import fields

from engram_store.model.records import DocumentKind
from engram_store.queries.rendering import Row
from engram_store.queries.scoped import ScopedMemory

Result = TypeVar("Result")


class Query(Struct, Generic[Result], frozen=True):
    """The fields are the arguments, each annotated with `About`. The docstring is the help text."""

    command: ClassVar[str] = ""  # such as "stats" or "entities list"; empty if it is no command
    tool: ClassVar[str] = ""  # its name as an MCP tool; empty if it is none
    when_to_call: ClassVar[str] = ""  # added to the description that an agent reads
    # Whether the command also shows what `sessions.retrieval` and exclusions hide. A tool never does.
    browses: ClassVar[bool] = False

    def run(self, memory: ScopedMemory) -> Result:
        raise NotImplementedError

    def as_text(self, result: Result, width: int) -> Iterator[Row]:
        """`width` is the number of columns to fit excerpts into."""
        raise NotImplementedError

    def as_json(self, result: Result) -> dict[str, Any]:
        """Only a command needs it. Keys may be added, but never renamed or removed."""
        raise NotImplementedError

    def warnings(self, result: Result) -> list[str]:
        """Problems with the arguments that the asker must be told of, even with --json."""
        return []


QueryType = type[Query[Any]]


class About(Struct, frozen=True):
    """Describes an argument to people and agents."""

    help: str
    positional: str = ""  # its name in the usage line, such as "FILE"; empty for an --option
    free_text: bool = False  # takes all the words of the command line, - for stdin, or --batch
    piped: bool = False  # free text that is also read from a pipe when no words are given
    least: int | None = None
    most: int | None = None
    longest: int | None = None  # the characters or items that a tool call may send


class Argument(Struct, frozen=True):
    name: str
    type: Any
    default: Any
    about: About

    @property
    def required(self) -> bool:
        return self.default is NODEFAULT


def arguments_of(query: QueryType) -> list[Argument]:
    """What a front needs to build the query's command or tool."""
    arguments = []
    for field in fields(query):
        value_type, about = get_args(field.type)
        arguments.append(Argument(field.name, value_type, field.default, about))
    return arguments


FreeText = Annotated[str, About("The text, or - to read it from stdin.", "TEXT", free_text=True)]
InProject = Annotated[str | None, About("A project's name or path. Default: all projects.", longest=1000)]
OfKind = Annotated[DocumentKind | None, About("Only this kind of document.")]
Since = Annotated[str, About("From this time on, such as 7d, monday or 2026-05-01.", longest=100)]
Until = Annotated[str, About("Up to and including this time.", longest=100)]
Limit = Annotated[int, About("At most this many; 0 means all.", least=0, most=1 << 30)]
