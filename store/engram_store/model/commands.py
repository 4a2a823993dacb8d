"""The shell commands that sessions ran, the errors that they met, and what fixed those."""

from engram_store.model.facts import FactRow
from engram_store.model.records import Outcome


class CommandRun(FactRow, kw_only=True):
    """One run of a command. `key` is the checksum of `command`."""

    command: str  # without a leading `cd`, or an ending that only trims the output
    folder: str = ""  # empty if it is the session's own
    outcome: Outcome = "ok"
    event: str  # its key


class OtherFolder(FactRow, kw_only=True):
    """`key` is a folder other than the session's own, which an agent passed beside a command."""


class ErrorSeen(FactRow, kw_only=True):
    """An error that a command printed. `key` is the checksum of its `text.error_lines.signature`."""

    line: str
    event: str  # the key of the command


class Fix(FactRow, kw_only=True):
    """What was done from a failed command, whose event is `key`, up to its next success."""

    steps: tuple[str, ...] = ()  # the keys of the edits and commands in between
    success: str
