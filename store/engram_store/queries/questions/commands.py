"""engram commands"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Annotated, Any

from msgspec import Struct

from engram_store.derive.command_lines import working_programs
from engram_store.model.commands import CommandRun
from engram_store.model.labels import day, iso
from engram_store.model.paths import base_name, is_absolute
from engram_store.model.records import Document
from engram_store.queries.actions import event_ref, events_named
from engram_store.queries.query import About, InProject, Limit, Query
from engram_store.queries.rendering import Remark, Row, Table
from engram_store.queries.scoped import ScopedMemory
from engram_store.sources.agents import short_id
from engram_store.text.plain import fold, one_line

_Runs = list[tuple[Document, CommandRun]]

_RECENT_RUNS = 5000  # that the ranking looks at, so that its cost does not grow with the history
_SESSIONS_A_PAGE = 50
_MARKS = {"ok": "✓", "failed": "✗"}


class KnownCommand(Struct, frozen=True):
    """All the runs of one command line. `session` and `ref` are those of the last."""

    last: CommandRun
    session: Document
    ref: str
    runs: int
    failures: int

    @property
    def folder(self) -> str:
        return self.last.folder or self.session.cwd


class ListCommands(Query[list[KnownCommand]], frozen=True):
    """List the shell commands that agents ran, the most used first, with how the last run ended."""

    command = "commands"
    browses = True

    text: Annotated[str, About("Only commands that hold these words.", "WORDS", free_text=True)] = ""
    project: InProject = None
    failed: Annotated[bool, About("Only commands whose last run failed.")] = False
    limit: Limit = 20

    def run(self, memory: ScopedMemory) -> list[KnownCommand]:
        memory = memory.narrowed(self.project, "session")
        recent = _by_command(self._recent_runs(memory))
        if self.failed:
            recent = {key: runs for key, runs in recent.items() if runs[-1][1].outcome == "failed"}
        keys = list(islice(_working_first(recent), self.limit or None))
        all_runs = _by_command(visible_runs(memory, memory.fact_rows(CommandRun, keys)))
        return [_summed(memory, all_runs[key]) for key in _working_first(all_runs)]

    def _recent_runs(self, memory: ScopedMemory) -> _Runs:
        patterns = list(map(_starting_a_word, fold(self.text).split()))
        runs: _Runs = []
        sessions, read = self._sessions(memory), 0
        while page := list(islice(sessions, _SESSIONS_A_PAGE)):
            rows = memory.fact_rows(CommandRun, documents=page)
            read += len(rows)
            for pattern in patterns:
                rows = [row for row in rows if pattern.search(fold(row[1].command))]
            runs += visible_runs(memory, rows)
            if self.limit and read >= _RECENT_RUNS and len(runs) >= self.limit * 10:
                break
        return runs

    def _sessions(self, memory: ScopedMemory) -> Iterator[Document]:
        """Newest first, and only those that the text index says hold the words."""
        words = [word for word in re.findall(r"[^\W_]+", self.text.lower()) if len(word) > 1]
        if not words:
            yield from memory.library.documents("session")
            return
        done, wanted = 0, 2 * _SESSIONS_A_PAGE
        while (
            found := memory.search(" ".join(f"{each}*" for each in words), wanted, "time")
        ).match == "exact":
            yield from (hit.document for hit in found.hits[done:])
            if len(found.hits) < wanted:
                return
            done, wanted = wanted, wanted * 4

    def as_json(self, result: list[KnownCommand]) -> dict[str, Any]:
        return {"commands": list(map(_json, result))}

    def as_text(self, result: list[KnownCommand], width: int) -> Iterator[Row]:
        if not result:
            yield Remark(f"No stored command{f' holds {self.text!r}' if self.text else ''}.")
            return
        rows = [
            (
                short_id(each.session),
                day(each.last.at),
                one_line(_short_folder(each), 24),
                each.runs,
                _MARKS.get(each.last.outcome, "?"),
                one_line(each.last.command, 2 * width),
            )
            for each in result
        ]
        yield Table(rows, ("cyan", "dim", "dim", "bold"))


def _starting_a_word(text: str) -> re.Pattern[str]:
    """The text comes before the look-behind, since `re` finds a literal start many times as fast."""
    return re.compile(rf"{re.escape(text)}(?<![^\W_]{re.escape(text)})")


def visible_runs(memory: ScopedMemory, runs: _Runs) -> _Runs:
    """Without those in an excluded folder, which a session can `cd` into."""
    return [
        (session, run) for session, run in runs if not (run.folder and memory.scope.hides_path(run.folder))
    ]


def _by_command(runs: _Runs) -> dict[str, _Runs]:
    by_command = defaultdict(list)
    for session, run in sorted(runs, key=lambda each: each[1].at):
        by_command[run.key].append((session, run))
    return by_command


def _working_first(by_command: dict[str, _Runs]) -> Iterator[str]:
    """The keys, the most run first. Commands that only look around come after all others."""
    looking = []
    for key in sorted(by_command, key=lambda key: (-len(by_command[key]), -by_command[key][-1][1].at, key)):
        if working_programs(by_command[key][0][1].command):
            yield key
        else:
            looking.append(key)
    yield from looking


def _summed(memory: ScopedMemory, runs: _Runs) -> KnownCommand:
    session, last = runs[-1]
    ref = "".join(event_ref(session, event) for event in events_named(memory.library, session, [last.event]))
    return KnownCommand(last, session, ref, len(runs), sum(run.outcome == "failed" for _, run in runs))


def _short_folder(command: KnownCommand) -> str:
    session = command.session
    inside = session.path_in_project(f"{command.folder}/file").removesuffix("file")
    if is_absolute(inside) or inside.startswith("~"):
        return base_name(command.folder)
    return f"{session.project_short_name}/{inside}".rstrip("/")


def _json(command: KnownCommand) -> dict[str, Any]:
    last = command.last
    return {
        "command": last.command,
        "runs": command.runs,
        "failures": command.failures,
        "ok": last.outcome == "ok",
        "outcome": last.outcome,
        "folder": command.folder,
        "at": iso(last.at),
        "session": command.session.id,
        "project": command.session.project,
        "ref": command.ref,
    }
