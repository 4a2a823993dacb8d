"""What a session changed, as blocks: its pull requests, its commits, and each file with its whole diffs."""

from collections.abc import Sequence
from functools import partial

from textual.content import Content

from engram_store.model.commits import SHORT_HASH, Commit, PullRequest
from engram_store.model.labels import counted
from engram_store.model.records import Event
from engram_store.model.refs import anchor_of
from engram_store.queries.questions.changes import ChangedFile, Changes
from engram_tui.screens.reader.actions import change_size
from engram_tui.widgets.pager.blocks import Block, DrawnLine, undrawn
from engram_tui.widgets.pager.code import diff_lines, language_of
from engram_tui.widgets.text import FAINT, MUTED, dim_folder, line, section, short_moment, spread, tail

_LONGEST_CAPTION = 48
_MOST_UNFOLDED = 3  # with more files than this, they start as a list
_MOST_COMMITS_FIRST = 5  # more commits than this would push the files off the screen


def change_blocks(changes: Changes) -> list[Block]:
    """A commit's, pull request's or edit's block has the key of the event that made it."""
    has_branches = len(changes.branches) > 1
    requests = _titled("Pull requests", list(map(_pull_request, changes.pull_requests)))
    commits = _titled("Commits", [_commit(each, has_branches) for each in changes.commits])
    files = [_file(each, folded=len(changes.files) > _MOST_UNFOLDED) for each in changes.files]
    if files:
        added = sum(each.added for each in changes.files)
        removed = sum(each.removed for each in changes.files)
        title = partial(section, counted(len(files), "file"), aside=change_size(added, removed))
        files.insert(0, Block("files", "", undrawn, title, spaced=True))
    return requests + (files + commits if len(commits) > _MOST_COMMITS_FIRST else commits + files)


def _titled(title: str, blocks: list[Block]) -> list[Block]:
    for first in blocks[:1]:
        first.heading = partial(section, title)
        first.spaced = True
        first.landmark = True
    return blocks


def _one_line(left: Content, notes: Sequence[str], text: str, width: int) -> list[DrawnLine]:
    """Notes are dropped, the first one first, until the left side fits."""
    shown = [note for note in notes if note]
    while len(shown) > 1 and left.cell_length + len(" · ".join(shown)) + 2 > width:
        shown.pop(0)
    return [DrawnLine(spread(left, " " + line(" · ".join(shown), FAINT), width), 0)]


def _pull_request(request: PullRequest) -> Block:
    left = line(f"#{request.key}", "$text-secondary") + "  " + line(request.title or request.url)
    notes = (request.url if request.title else "", request.branch, "merged" if request.merged else "")
    draw = partial(_one_line, left, (*notes, short_moment(request.at)))
    return Block(anchor_of(request.ref), f"{request.title} {request.url}", draw, whole=request.url)


def _commit(commit: Commit, has_branch: bool) -> Block:
    left = line(commit.hash[:SHORT_HASH] or "·" * SHORT_HASH, "$text-warning") + "  " + line(commit.subject)
    notes = (commit.branch if has_branch else "", "pushed" if commit.pushed else "", short_moment(commit.at))
    text = f"{commit.hash} {commit.subject}"
    return Block(
        anchor_of(commit.ref),
        text,
        partial(_one_line, left, notes),
        whole=commit.hash or commit.subject,
        is_change=True,
    )


def _file(file: ChangedFile, folded: bool) -> Block:
    edits = [_edit(file, number, edit) for number, edit in enumerate(file.edits, 1)]
    return Block(
        f"file {file.path}", file.path, undrawn, partial(_file_heading, file), folded, edits, landmark=True
    )


def _file_heading(file: ChangedFile, width: int) -> Content:
    aside = change_size(file.added, file.removed) + Content.styled(
        f"{counted(len(file.edits), 'edit'):>10}", MUTED
    )
    path = tail(file.path, max(width - aside.cell_length - 1, 8))
    return spread(dim_folder(path, MUTED), aside, width)


def _edit(file: ChangedFile, number: int, edit: Event) -> Block:
    notes = (
        f"edit {number} of {len(file.edits)}" if len(file.edits) > 1 else "",
        short_moment(edit.at),
        "by a subagent" if edit.thread else "",
        "in a turn that was rewound" if edit.undone else "",
    )
    heading = line(" · ".join(filter(None, notes)), FAINT)
    draw = partial(diff_lines, language=language_of(file.path)) if edit.text else undrawn
    return Block(
        edit.key,
        edit.text,
        draw,
        lambda width: heading,
        caption=tail(file.path, _LONGEST_CAPTION),
        is_change=True,
    )
