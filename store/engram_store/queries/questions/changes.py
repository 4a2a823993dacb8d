"""engram changes"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.model.commits import Commit, PullRequest
from engram_store.model.labels import counted, iso
from engram_store.model.paths import is_absolute, portable
from engram_store.model.records import Action, Document, Event
from engram_store.queries.actions import diff_lines, event_ref, line_counts
from engram_store.queries.query import About, Query
from engram_store.queries.rendering import Line, Remark, Row, Styled, Table, headline, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import session_json


class ChangedFile(Struct):
    path: str  # within the project; absolute if it lies outside
    edits: list[Event] = []
    added: int = 0
    removed: int = 0


class Changes(Struct, frozen=True):
    session: Document
    files: list[ChangedFile]  # in the order they were first edited, those outside the project last
    commits: list[Commit]
    pull_requests: list[PullRequest]

    @property
    def branches(self) -> list[str]:
        """The session's own comes first."""
        names = [self.session.branch, *(each.branch for each in self.commits)]
        names += [each.branch for each in self.pull_requests]
        return [name for name in dict.fromkeys(names) if name not in ("", "HEAD")]


class ShowChanges(Query[Changes], frozen=True):
    """Show what a session changed: its files with their diffs, its commits and its pull requests."""

    command = "changes"
    browses = True

    id: Annotated[str, About("A session's id, or the start of it.", "ID")]
    file: Annotated[str, About("Only the files whose path holds this.")] = ""
    stat: Annotated[bool, About("Leave out the diffs.")] = False

    def run(self, memory: ScopedMemory) -> Changes:
        session = memory.library.find(self.id)
        if session.kind != "session":
            raise EngramError(f"{self.id} is a {session.kind}, not a session. `engram show` prints it.")
        files = _changed_files(session, memory.library.events(session))
        return Changes(
            session,
            [each for each in files if portable(self.file) in each.path],
            [row for _, row in memory.fact_rows(Commit, documents=[session]) if not row.amended],
            [row for _, row in memory.fact_rows(PullRequest, documents=[session])],
        )

    def as_json(self, result: Changes) -> dict[str, Any]:
        return session_json(result.session) | {
            "files": [self._file_json(result.session, each) for each in result.files],
            "branches": result.branches,
            "commits": [_json(each, "hash", "subject", "branch", "pushed", "ref") for each in result.commits],
            "pull_requests": [
                _json(each, "url", "title", "branch", "merged", "ref") for each in result.pull_requests
            ],
        }

    def _file_json(self, session: Document, file: ChangedFile) -> dict[str, Any]:
        diffs = [
            {
                "at": iso(edit.at),
                "ref": event_ref(session, edit),
                "diff": edit.text,
                "undone": edit.undone,
                "cut": _is_cut(edit),
            }
            for edit in file.edits
        ]
        counts = {"edits": len(file.edits), "added": file.added, "removed": file.removed}
        return {"path": file.path, **counts, "diffs": [] if self.stat else diffs}

    def as_text(self, result: Changes, width: int) -> Iterator[Row]:
        yield headline(result.session)
        if result.branches:
            yield line(Styled("on", "dim"), ", ".join(result.branches))
        if result.commits or result.pull_requests:
            yield Line()
        for commit in result.commits:
            notes = [commit.branch if len(result.branches) > 1 else "", "pushed" if commit.pushed else ""]
            yield _entry(Styled(commit.hash or "commit ", "yellow"), commit.subject, notes, commit.ref)
        for each in result.pull_requests:
            yield _entry(Styled(each.url, "cyan"), each.title, ["merged" if each.merged else ""], each.ref)
        if not result.files:
            yield Remark(f"It edited no file{f' whose path holds {self.file!r}' if self.file else ''}.")
            return
        yield Line()
        yield Table(list(map(_stat_row, result.files)), ("green", "red", "dim"))
        for file in () if self.stat else result.files:
            yield from _file_lines(result.session, file)


def _changed_files(session: Document, events: list[Event]) -> list[ChangedFile]:
    files: dict[str, ChangedFile] = {}
    for event in events:
        if (action := event.action) and action.kind == "edit" and action.outcome == "ok":
            path = session.path_in_project(action.target)
            file = files.setdefault(path, ChangedFile(path))
            file.edits.append(event)
            file.added += action.added
            file.removed += action.removed
    return sorted(files.values(), key=lambda file: is_absolute(file.path))


def _is_cut(edit: Event) -> bool:
    """Whether only the start of its diff is stored, because it was too long or an old release cut it."""
    action, lines = edit.action or Action(), edit.text.count("\n")
    return edit.text.endswith("\n…") or (
        edit.text.endswith("…") and lines + 1 < action.added + action.removed
    )


def _json(row: Commit | PullRequest, *names: str) -> dict[str, Any]:
    return {name: getattr(row, name) for name in names} | {"at": iso(row.at)}


def _entry(name: Styled, title: str, notes: list[str], ref: str) -> Line:
    note = " · ".join(filter(None, notes))
    return line(*filter(None, (name, title, note and Styled(note, "dim"))), separator="  ", ref=ref)


def _stat_row(file: ChangedFile) -> tuple[str, str, str, str]:
    return f"+{file.added}", f"-{file.removed}", counted(len(file.edits), "edit"), file.path


def _file_lines(session: Document, file: ChangedFile) -> Iterator[Row]:
    yield Line()
    yield line(Styled(file.path, "bold"), *line_counts(file.added, file.removed))
    for number, edit in enumerate(file.edits, 1):
        notes = [
            f"@@ edit {number}",
            iso(edit.at)[:16].replace("T", " "),
            "only its start is stored" if _is_cut(edit) else "",
            "by a subagent" if edit.thread else "",
            "in a turn that was rewound" if edit.undone else "",
        ]
        yield line(Styled(" · ".join(filter(None, notes)), "cyan"), ref=event_ref(session, edit))
        yield from diff_lines(edit.text, 0)
