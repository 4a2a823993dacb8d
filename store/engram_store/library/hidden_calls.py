"""The shell commands and other tool calls that name an excluded path."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.postings import Postings
from engram_store.model.commands import OtherFolder
from engram_store.model.exclusions import Hidden
from engram_store.model.paths import typed_path
from engram_store.model.records import Action, Document, Event
from engram_store.model.refs import Lane, document_of, event_of, lane_of
from engram_store.sources.actions import absolute
from engram_store.sources.shell import programs
from engram_store.text.plain import fold
from engram_store.text.terms import Phrase

_WILDCARD = re.compile(r"[*?]|\[[^\]]*\]")
_WORD = re.compile(r"[^\W_]+")
_UNQUOTED = re.compile(r"""(?:[A-Za-z]:(?=[\\/]))?[^\s'"`;&|()<>=,:]+""")
_QUOTED = re.compile(r"""'([^'\n]+)'|"([^"\n]+)\"""")
_PATH_SIGN = re.compile(r"[/\\]|\.\w")
_MATCHED_FILE = re.compile(r"^(?:[A-Za-z]:(?=[\\/]))?[^\s:]+(?=:)", re.MULTILINE)  # as grep prints it
_HOME = re.compile(r"(?:~|\$HOME|\$\{HOME\}|\$env:USERPROFILE|%USERPROFILE%)(?=[\\/]|$)")
_MOST_FOLDERS = 8  # of one command line


class _Clue(Struct, frozen=True):
    """Text that every path holds which an entry covers."""

    text: str
    phrase: Phrase | None = None  # None if it starts within a word, where the text index cannot find it
    is_above: bool = False  # it names a folder above what is excluded, so a session's own folder can hold it


def hidden_calls(archive: Archive, sessions: list[Document], hidden: Hidden) -> Iterator[tuple[int, Event]]:
    """With their ids. Only the calls that hold a clue are read."""
    clues, folders = _clues(hidden), {each.number: each.cwd or each.checkout for each in sessions}
    passages = archive.passages.matching(clue.phrase for clue in clues if clue.phrase)
    for clue in clues:
        if not clue.phrase:
            passages += Postings(archive.database).calls_holding(clue.text if clue.text.isascii() else "")
    near = {number for number, folder in folders.items() if _lies_above(folder, clues)}
    near.update(number for number, row in archive.facts.rows(OtherFolder, None) if _has_clue(row.key, clues))
    for number in near:
        passages += archive.passages.ids_of(number)
    ids = {event_of(each) for each in passages if lane_of(each) == Lane.TOOL and document_of(each) in folders}
    for event_id, event in archive.events.get(sorted(ids)):
        if event.action and names_hidden_path(event.action, folders[document_of(event_id)], hidden):
            yield event_id, event


def names_hidden_path(action: Action, cwd: str, hidden: Hidden) -> bool:
    """As its folder, in its arguments, or as the file that a line of its output was found in."""
    if action.kind not in ("command", "git", "other"):
        return False
    clues, cwd = _clues(hidden), action.folder or cwd
    if action.folder and _is_hidden(hidden, action.folder):
        return True
    is_near = _lies_above(cwd, clues)
    paths = _written_paths(action) if is_near or _has_clue(action.target, clues) else set()
    paths.update(filter(_PATH_SIGN.search, _MATCHED_FILE.findall(action.output)))
    folders = _folders(action.target, cwd) if paths else []
    resolved = (_resolved(path, folder) for path in paths for folder in folders)
    return any(_is_hidden(hidden, path) for path in resolved if is_near or _has_clue(path, clues))


def _has_clue(text: str, clues: frozenset[_Clue]) -> bool:
    folded = fold(text)
    return any(clue.text in folded for clue in clues)


@lru_cache(1 << 12)
def _lies_above(folder: str, clues: frozenset[_Clue]) -> bool:
    """Whether a command in this folder can reach an excluded file without writing a clue."""
    return any(clue.is_above and clue.text in fold(f"{folder} {typed_path(folder)}") for clue in clues)


def _written_paths(action: Action) -> set[str]:
    """Any argument can be a path. Within a script or a message, only what looks like one counts."""
    text = action.target
    quoted = (single or double for single, double in _QUOTED.findall(text))
    paths = set(filter(_PATH_SIGN.search, [*_UNQUOTED.findall(text), *quoted]))
    if action.kind == "other":
        return paths | set(filter(_PATH_SIGN.search, [text]))
    return paths.union(*((*each.arguments, each.writes) for each in programs(text))) - {""}


def _folders(command: str, cwd: str) -> list[str]:
    """Where a command line starts, and each folder that it changes to."""
    folders = [cwd]
    for program in programs(command):
        if program.name in ("cd", "pushd"):
            folders.append(_resolved(next(iter(program.operands), "~"), folders[-1]))
        elif program.name in ("git", "make", "tar") and (folder := program.option("-C")):
            folders.insert(0, _resolved(folder, folders[-1]))
    return list(dict.fromkeys(folders))[:_MOST_FOLDERS]


def _resolved(path: str, folder: str) -> str:
    if home := _HOME.match(path):
        path = str(Path.home()) + path[home.end() :]
    return absolute(path, folder)


@lru_cache(1 << 15)
def _is_hidden(hidden: Hidden, path: str) -> bool:
    """Cached, since it resolves links on disk."""
    return hidden.covers_path(path)


@lru_cache(8)
def _clues(hidden: Hidden) -> frozenset[_Clue]:
    exclusions = hidden.exclusions
    return frozenset(map(_clue, exclusions.paths | exclusions.projects | hidden.roots))


def _clue(entry: str) -> _Clue:
    """From the last name without a wildcard, if any has none: in `notes/*.md`, `notes` is the rarer word."""
    names = _WILDCARD.sub("*", fold(entry)).split("/")
    plain = next((name for name in reversed(names) if "*" not in name and _WORD.search(name)), names[-1])
    return replace(_longest_word(plain), is_above=plain != names[-1])


def _longest_word(name: str) -> _Clue:
    """One that the index can find, if there is any."""
    clues = [
        _Clue(word[0])
        if name.endswith("*", 0, word.start())
        else _Clue(word[0], Phrase(word[0], prefix=name.startswith("*", word.end())))
        for word in _WORD.finditer(name)
    ]
    return max(clues, key=lambda each: (bool(each.phrase), len(each.text)), default=_Clue(""))
