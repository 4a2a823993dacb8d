"""Each run of a shell command."""

from collections.abc import Iterator, Sequence

from engram_store.derive.command_lines import folder_and_rest, true_outcome, without_output_trimming
from engram_store.derive.fact import Context, Fact, SessionEvent
from engram_store.model.commands import CommandRun, OtherFolder
from engram_store.model.facts import FactRow
from engram_store.model.paths import portable
from engram_store.text.checksum import checksum


class CommandsFact(Fact[FactRow]):
    name = "commands"
    version = 3

    def __init__(self) -> None:
        self._folders: set[str] = set()

    def read_events(self, events: Sequence[SessionEvent], context: Context) -> Iterator[FactRow]:
        cwd = portable(context.entry.cwd)
        for each in events:
            event, action = each.event, each.event.action
            if action and action.kind in ("command", "git") and action.outcome != "refused":
                if (start := portable(action.folder) or cwd) != cwd and start not in self._folders:
                    self._folders.add(start)
                    yield OtherFolder(key=start)
                folder, rest = folder_and_rest(action.target, start)
                if command := without_output_trimming(rest):
                    yield CommandRun(
                        key=checksum(command),
                        at=event.at,
                        command=command,
                        folder="" if folder == cwd else folder,
                        outcome=true_outcome(action),
                        event=event.key,
                    )
