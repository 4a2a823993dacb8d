"""What sessions did to their repositories: edits, commits, branches and pull requests."""

from engram_store.model.facts import FactRow

SHORT_HASH = 7  # the fewest digits that git prints


class Commit(FactRow, kw_only=True):
    """A commit that a session made. `key` is the first `SHORT_HASH` digits of `hash`."""

    hash: str = ""  # as printed, so usually abbreviated; empty if git printed none
    subject: str = ""
    branch: str = ""
    folder: str = ""  # where the command ran
    ref: str  # of the command
    passage: int  # the id of that passage
    amended: bool = False  # a later commit of the session replaced it, so lists leave it out
    pushed: bool = False  # by this session; `Push` rows tell of the others

    def has_hash(self, full_or_short: str) -> bool:
        return bool(self.hash) and (
            full_or_short.startswith(self.hash) or self.hash.startswith(full_or_short)
        )


class OtherCheckout(FactRow, kw_only=True):
    """`key` is a folder outside the session's own, in which it left commits unpushed."""


class Push(FactRow, kw_only=True):
    """A push that succeeded. `key` is the local branch, or empty if it is not known."""

    ref: str


class PullRequest(FactRow, kw_only=True):
    """A pull request that a session opened, or that its agent linked it to. `key` is its number."""

    url: str
    title: str = ""
    branch: str = ""
    ref: str
    merged: bool = False  # by this session


class WorkBranch(FactRow, kw_only=True):
    """`key` is the branch that a session's work went to, if it began on another."""


class EditedLines(FactRow, kw_only=True):
    """An edit that succeeded, for finding it by a line of code. `key` is the file's name."""

    path: str
    event: str  # its key
    added: bytes = b""  # see text/fingerprints.py
    removed: bytes = b""
