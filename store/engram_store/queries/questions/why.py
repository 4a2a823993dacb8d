"""engram why"""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from msgspec import Struct

from engram_store.errors import NotFoundError
from engram_store.git.history import BlamedLine, Checkout, GitCommit
from engram_store.model.commits import SHORT_HASH
from engram_store.model.decisions import Decision
from engram_store.model.labels import counted, day, iso
from engram_store.model.paths import portable, typed_path
from engram_store.model.records import Event
from engram_store.model.refs import Ref
from engram_store.queries.actions import event_ref
from engram_store.queries.attribution import Attribution, Tracer, commits_named
from engram_store.queries.query import About, Limit, Query
from engram_store.queries.rendering import Line, Remark, Row, Styled, headline, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import session_json
from engram_store.queries.turns import ActionTurn, turn_behind
from engram_store.text.fingerprints import fingerprints
from engram_store.text.markdown import plain_text, with_headings_run_in
from engram_store.text.plain import one_line

FILE_AND_LINE = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?::\d+)?:?")
_MOST_DECISIONS = 3
_LINKS = {
    "hash": "made the commit",
    "subject": "made the commit, known by its subject and time",
    "pull request": "opened its pull request",
}


class CodeOrigin(Struct, frozen=True):
    attribution: Attribution
    turn: ActionTurn
    decisions: list[Decision]


class Explanation(Struct, frozen=True):
    commit: GitCommit | None  # None if only a session still knows the hash
    line: BlamedLine | None
    hits: list[CodeOrigin]

    @property
    def code(self) -> str:
        """The line as its edit stored it. The file's own text is never shown: it has not been redacted."""
        edit = self.hits[0].turn.action if self.hits else None
        if not (self.line and edit and (wanted := fingerprints(self.line.text))):
            return ""
        added = (text[1:] for text in edit.text.split("\n") if text.startswith("+"))
        return next((text.strip() for text in added if fingerprints(text) == wanted), "")


class ExplainCode(Query[Explanation], frozen=True):
    """Trace a line of code or a commit to the session, the prompt and the reasoning behind it."""

    command = "why"
    tool = "explain_code_origin"
    when_to_call = "Call this before you change or remove code whose purpose is unclear."
    browses = True

    text: Annotated[
        str,
        About("FILE:LINE, or a commit's hash or name.", "TARGET", free_text=True, longest=1000),
    ]
    repo: Annotated[str, About("The repository's folder. Default: the working one.", longest=1000)] = ""
    limit: Limit = 3

    def run(self, memory: ScopedMemory) -> Explanation:
        folder = typed_path(self.repo if self.repo.startswith("~") else memory.folder / self.repo)
        name, commit, blamed = self.text.strip(), None, None
        if place := FILE_AND_LINE.fullmatch(name):
            checkout, path = _checkout_of(memory, folder, place[1])
            blamed = checkout.blame(path, int(place[2]))
            commit, found = blamed.commit, Tracer(memory, checkout.root).line(blamed)
        else:
            commit, found = _trace_commit(memory, folder, name)
        return Explanation(commit, blamed, [origin_of(memory, each) for each in found[: self.limit or None]])

    def as_json(self, result: Explanation) -> dict[str, Any]:
        commit, blamed = result.commit, result.line
        return {
            "commit": commit
            and {
                "hash": commit.hash,
                "subject": commit.subject,
                "author": commit.author,
                "at": iso(commit.authored),
            },
            "line": blamed and {"path": blamed.path, "number": blamed.number, "text": result.code},
            "hits": list(map(_origin_json, result.hits)),
        }

    def as_text(self, result: Explanation, width: int) -> Iterator[Row]:
        if result.line:
            parts = Styled(self.text.strip(), "bold"), one_line(result.code, width)
            yield line(*filter(None, parts), separator="  ")
        if (commit := result.commit) and commit.hash:
            author = Styled(f"{commit.author} · {day(commit.authored)}", "dim")
            yield line(Styled(commit.hash[:SHORT_HASH], "yellow"), commit.subject, author, separator="  ")
        elif commit:
            yield line(Styled("not committed yet", "yellow"))
        for hit in result.hits:
            yield Line()
            yield from _origin_lines(hit, result.line is not None, width)
        if not result.hits:
            yield Remark(
                f"No stored session {'wrote this line' if result.line else 'is behind this commit'}."
            )


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113 - Path.is_file raises if the name is too long


def _checkout_of(memory: ScopedMemory, folder: Path, name: str) -> tuple[Checkout, str]:
    """A file's checkout and its path there. The name may be relative to the folder or to the checkout."""
    file = typed_path(name if name.startswith("~") else folder / name)
    if not _is_file(file):
        file = typed_path(Checkout.at(folder).root / name)
    if not _is_file(file) or memory.scope.hides_path(portable(str(file))):
        raise NotFoundError(f"There is no file {name} in {folder}. `engram blame` also knows deleted files.")
    checkout = Checkout.at(file.parent)
    return checkout, Path(os.path.relpath(file, checkout.root)).as_posix()


def _trace_commit(
    memory: ScopedMemory, folder: Path, name: str
) -> tuple[GitCommit | None, list[Attribution]]:
    printed = [Attribution(session, "hash", row.ref) for session, row in commits_named(memory, name.lower())]
    try:
        checkout = Checkout.at(folder)
    except NotFoundError:
        if printed:
            return None, printed
        raise
    if memory.scope.hides_path(portable(str(checkout.root))):
        raise NotFoundError("This repository is excluded in engram's settings.")
    if commit := checkout.commit(name):
        return commit, Tracer(memory, checkout.root).commit(commit)
    if printed:
        return None, printed
    if _is_file(folder / name):
        raise NotFoundError(f"Give a line, as in {name}:12. `engram blame` lists a whole file's sessions.")
    raise NotFoundError(f"{name!r} is neither a commit of {checkout.root} nor FILE:LINE.")


def origin_of(memory: ScopedMemory, attribution: Attribution) -> CodeOrigin:
    command = Ref.parse(attribution.ref)
    key = attribution.edits[0].row.event if attribution.edits else command.anchor if command else ""
    turn = turn_behind(memory.library.events(attribution.session), key)
    decisions = [
        each
        for each in memory.narrowed(document=attribution.session).decisions()
        if (ref := Ref.parse(each.ref)) and (ref.anchor in turn.keys or each.ref == attribution.ref)
    ]
    return CodeOrigin(attribution, turn, decisions[:_MOST_DECISIONS])


def _evidence(attribution: Attribution, of_line: bool) -> str:
    if of_line:
        wrote = "wrote the line" if attribution.lines else "no stored edit wrote the line"
    else:
        wrote = f"changed {counted(attribution.lines, 'line')} of it ({attribution.share:.0%})"
    parts = [_LINKS.get(attribution.link), wrote if of_line or attribution.lines else ""]
    return "; ".join(filter(None, parts))


def _origin_lines(origin: CodeOrigin, of_line: bool, width: int) -> Iterator[Row]:
    session, turn = origin.attribution.session, origin.turn
    yield headline(session, turn.action.at if turn.action else 0)
    ref = event_ref(session, turn.action) if turn.action else ""
    yield line(" ", Styled(_evidence(origin.attribution, of_line), "dim"), ref=ref)
    quotes = {"Asked": turn.prompt, "Then": turn.go_ahead, "Reasoning": turn.reasoning, "Result": turn.result}
    for label, event in quotes.items():
        if event:
            yield _labelled(label, quote_of(event, 3 * width), event_ref(session, event))
    for decision in origin.decisions:
        rejected = ", ".join(each.option for each in decision.rejected if not each.is_old_behaviour)
        parts = (
            decision.chosen,
            rejected and f"not: {rejected}",
            decision.reason and f"why: {decision.reason}",
        )
        label = "Decided" if decision.status == "active" else decision.status.capitalize()
        yield _labelled(label, one_line(" · ".join(filter(None, parts)), 3 * width), decision.ref)


def quote_of(event: Event, length: int, keep_ticks: bool = True) -> str:
    """The start of a message, on one line."""
    text = event.text[: 4 * length]
    if event.kind != "prompt":
        text = plain_text(with_headings_run_in(text), keep_ticks=keep_ticks)
    return re.sub(r"\.+…$", "…", one_line(text, length))


def _labelled(label: str, text: str, ref: str) -> Line:
    return line(" ", Styled(f"{label:<10}", "green"), text, ref=ref)


def _origin_json(origin: CodeOrigin) -> dict[str, Any]:
    attribution, turn = origin.attribution, origin.turn
    session = attribution.session
    quotes: dict[str, Event | None] = {
        "prompt": turn.prompt,
        "go_ahead": turn.go_ahead,
        "reasoning": turn.reasoning,
        "result": turn.result,
    }
    return {
        **session_json(session),
        **{name: event.text if event else "" for name, event in quotes.items()},
        "refs": {name: event_ref(session, event) if event else "" for name, event in quotes.items()},
        "ref": event_ref(session, turn.action) if turn.action else attribution.ref,
        "link": attribution.link or "lines",
        "lines": attribution.lines,
        "decisions": [
            {name: getattr(each, name) for name in ("id", "chosen", "reason", "status", "ref")}
            for each in origin.decisions
        ],
    }
