"""Remove deleted text from every copy that engram made of it. Each pending step is a stored `Duty`."""

import shutil
from collections.abc import Callable

from msgspec import Struct
from msgspec.json import decode, encode

from engram_store.archive import Archive
from engram_store.graph import Graph
from engram_store.library.wiki_folders import WikiFolder, wiki_folders
from engram_store.upkeep.backups import replace_backups

RefreshWiki = Callable[[WikiFolder], str]  # returns why it failed, or ""


class _WikiAttempt(Struct):
    """The last try at the wikis, so that one out of reach is tried again without the others."""

    token: str = ""
    problems: dict[str, str] = {}  # by folder


def purge(archive: Archive, graph: Graph, refresh_wiki: RefreshWiki) -> None:
    """The caller holds the ingest lock, and the derived tier is up to date. Every step can be repeated."""
    duties = archive.duties
    pending = duties.pending()
    # What frees space comes first, and what needs most of it last.
    if token := pending.get("damaged"):
        if archive.home.damaged.exists():
            shutil.rmtree(archive.home.damaged)
        duties.complete("damaged", token)
    if token := pending.get("graph"):
        graph.publish()
        graph.remove_leftovers()
        duties.complete("graph", token)
    if (token := pending.get("wikis")) and _refresh_wikis(archive, token, refresh_wiki):
        duties.complete("wikis", token)
    if token := pending.get("backups"):
        archive.tombstones.save_copy()
        replace_backups(archive)
        duties.complete("backups", token)
    if (token := pending.get("archive")) and archive.eraser.scrub():
        duties.complete("archive", token)


def wiki_problems(archive: Archive) -> list[str]:
    """A line for each wiki that may still hold deleted text, because it could not be refreshed."""
    return list(_last_attempt(archive).problems.values())


def _refresh_wikis(archive: Archive, token: str, refresh_wiki: RefreshWiki) -> bool:
    last = _last_attempt(archive)
    folders = [
        each for each in wiki_folders(archive.home) if token != last.token or each.path in last.problems
    ]
    problems = {each.path: problem for each in reversed(folders) if (problem := refresh_wiki(each))}
    archive.database.set_meta("wiki attempt", encode(_WikiAttempt(token, problems)))
    return not problems


def _last_attempt(archive: Archive) -> _WikiAttempt:
    return decode(archive.database.meta("wiki attempt") or "{}", type=_WikiAttempt)
