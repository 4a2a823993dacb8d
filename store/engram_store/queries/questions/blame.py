"""engram blame"""

from collections.abc import Iterator
from typing import Annotated, Any

from msgspec import Struct

from engram_store.model.labels import counted, day, iso
from engram_store.model.records import Document
from engram_store.queries.actions import diff_lines, event_ref
from engram_store.queries.files import PromptEdits, SessionEdits
from engram_store.queries.query import About, InProject, Limit, Query
from engram_store.queries.rendering import Remark, Row, Styled, line
from engram_store.queries.scoped import ScopedMemory
from engram_store.queries.shapes import session_json
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line


class Blame(Struct, frozen=True):
    path: str
    sessions: list[tuple[SessionEdits, list[PromptEdits]]]
    total: int


class BlameFile(Query[Blame], frozen=True):
    """List the sessions that edited a file, with what was asked and what changed."""

    command = "blame"
    browses = True

    file: Annotated[str, About("A path, or as much of its end as is unique.", "FILE")]
    project: InProject = None
    diff: Annotated[bool, About("Show the lines that changed.")] = False
    limit: Limit = 20

    def run(self, memory: ScopedMemory) -> Blame:
        files = memory.narrowed(self.project).files
        found = files.find(self.file, memory.folder)
        history = files.history(*found)
        shown = [(edits, files.by_prompt(edits)) for edits in history[: self.limit or None]]
        return Blame(found[0].path if found else self.file, shown, len(history))

    def as_json(self, result: Blame) -> dict[str, Any]:
        hits = [
            session_json(edits.session)
            | {"edits": len(edits.times), "changes": [_change_json(edits.session, each) for each in changes]}
            for edits, changes in result.sessions
        ]
        return {"path": result.path, "total": result.total, "hits": hits}

    def as_text(self, result: Blame, width: int) -> Iterator[Row]:
        for edits, changes in result.sessions:
            session = edits.session
            facts = f"{day(edits.times[-1])}  {session.agent}  {counted(len(edits.times), 'edit')}"
            name = Styled(short_id(session), "cyan")
            title = Styled(session.title, "bold")
            yield line(name, Styled(facts, "dim"), title, separator="  ")
            for change in changes:
                yield from self._change_lines(session, change, width)
        if not result.total:
            yield Remark(f"No stored session edited {self.file}. `engram stats` lists the most edited files.")
        elif len(result.sessions) < result.total:
            yield Remark(f"{len(result.sessions)} of {result.total} sessions; --limit 0 lists all.")

    def _change_lines(self, session: Document, change: PromptEdits, width: int) -> Iterator[Row]:
        asked = one_line(change.prompt.text, max(width - 16, 40)) if change.prompt else ""
        added = Styled(f"{change.added:>+5}", "green")
        removed = Styled(f"-{change.removed:<4}", "red")
        yield line(" ", added, removed, asked, ref=event_ref(session, change.edits[0]))
        if self.diff:
            for edit in change.edits:
                yield from diff_lines(edit.text, 8)


def _change_json(session: Document, change: PromptEdits) -> dict[str, Any]:
    return {
        "asked": change.prompt.text if change.prompt else "",
        "ref": event_ref(session, change.edits[0]),
        "at": iso(change.edits[0].at),
        "added": change.added,
        "removed": change.removed,
        "diff": "\n".join(edit.text for edit in change.edits),
    }
