"""The lines that each edit added and removed, as fingerprints, so that a commit can be traced to it."""

import re
from collections.abc import Iterator, Sequence

from engram_store.derive.command_lines import folder_and_rest
from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.commits import EditedLines
from engram_store.model.paths import base_name, portable
from engram_store.model.records import Event
from engram_store.sources.actions import absolute
from engram_store.sources.shell import programs
from engram_store.text.fingerprints import fingerprints, packed

_CAT = re.compile(r"cat (?:<<-? ?\S+ )?>")


class EditedLinesFact(Fact[EditedLines]):
    name = "edited_lines"
    version = 1

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[EditedLines]:
        for each in events:
            event, action = each.event, each.event.action
            if action is None or action.outcome in ("failed", "refused"):
                continue
            if action.kind == "edit":
                added, removed = _by_sign(event.text) if action.removed else (event.text, "")
                yield _row(event, absolute(action.target, context.entry.cwd), added, removed)
            elif action.kind in ("command", "git") and "<<" in action.target and _CAT.search(action.target):
                yield from _here_documents(event, action.target, action.folder or context.entry.cwd)


def _by_sign(diff: str) -> tuple[str, str]:
    lines = diff.split("\n")
    added, removed = ("\n".join([line for line in lines if line[:1] == sign]) for sign in "+-")
    return added, removed


def _here_documents(event: Event, command: str, cwd: str) -> Iterator[EditedLines]:
    """Files that are written with `cat > FILE <<EOF`."""
    folder, _ = folder_and_rest(command, cwd)
    for program in programs(command):
        if program.name == "cat" and program.writes:
            body = command.partition("<<")[2].partition("\n")[2]
            yield _row(event, absolute(program.writes, folder), body.rpartition("\n")[0], "")


def _row(event: Event, path: str, added: str, removed: str) -> EditedLines:
    return EditedLines(
        key=base_name(path),
        at=event.at,
        path=portable(path),
        event=event.key,
        added=packed(fingerprints(added)),
        removed=packed(fingerprints(removed)) if removed else b"",
    )
