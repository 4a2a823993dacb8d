"""Arguments and options that mean the same in every command."""

import sys
from collections.abc import Iterator
from typing import Annotated

import typer

from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.records import DocumentKind

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Limit = Annotated[int, typer.Option("--limit", min=0, max=1 << 30, help="At most this many; 0 means all.")]
Batch = Annotated[
    bool, typer.Option("--batch", help="Read one query a line from stdin; print one JSON object a line.")
]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]
Kind = Annotated[DocumentKind | None, typer.Option("--kind", help="Only this kind of document.")]
Words = Annotated[
    list[str] | None, typer.Argument(metavar="TEXT", help="The text, or - to read it from stdin.")
]

# For commands that take free text, in which -word is not an option.
FREE_TEXT = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def project_names(incomplete: str) -> list[str]:
    with Memory() as memory:
        return [project.name for project in memory.library.projects() if project.name.startswith(incomplete)]


ProjectName = Annotated[
    str | None, typer.Option("--project", help="A project's name or path.", autocompletion=project_names)
]


def project_id(memory: Memory, name: str | None) -> str:
    return memory.library.project(name).id if name else ""


def texts(words: list[str] | None, batch: bool = False) -> Iterator[str]:
    """The free text of a command: its words joined, all of stdin for -, or each line of it with --batch."""
    if batch:
        return (line.rstrip("\r\n") for line in sys.stdin)
    if not words:
        raise EngramError("Nothing to look for. Give some text, or - to read it from stdin.")
    text = sys.stdin.read() if words == ["-"] else " ".join(words)
    return iter([text.encode("utf-8", "replace").decode()])


def confirm(question: str, yes: bool) -> None:
    """Stop unless the person agrees."""
    if not yes and not sys.stdin.isatty():
        raise EngramError(f"{question} There is no terminal to ask on: add --yes to go ahead.")
    if not yes:
        typer.confirm(question, abort=True, err=True)
