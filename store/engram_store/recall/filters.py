"""Which documents a query's filters let through."""

from collections import defaultdict
from collections.abc import Callable, Mapping

from engram_store.archive import Archive
from engram_store.model.paths import portable
from engram_store.model.records import Listing, Scope
from engram_store.model.refs import document_of, first_id
from engram_store.model.work import Tags
from engram_store.recall.search_syntax import Filter, SearchQuery

Test = Callable[[Listing], bool]


def admitted(
    archive: Archive, catalog: Mapping[int, Listing], query: SearchQuery, scope: Scope
) -> Mapping[int, Listing]:
    """Two filters of one name mean either; all others must hold together."""
    tests: list[Test] = [scope.admits] if scope != Scope() else []
    alternatives: dict[str, list[Test]] = defaultdict(list)
    for each in query.filters:
        if each.name == "by":  # it narrows passages, not documents
            continue
        test = _test(archive, catalog, each)
        if each.negated:
            tests.append(_negated(test))
        else:
            alternatives[each.name].append(test)
    tests += map(_either, alternatives.values())
    if query.origins is not None and "note" not in query.origins:
        tests.append(lambda document: document.kind != "note")
    if (since := query.since) is not None:
        tests.append(lambda document: document.ended >= since)
    if (until := query.until) is not None:
        tests.append(lambda document: document.started < until)
    for test in tests:
        catalog = {number: document for number, document in catalog.items() if test(document)}
    return catalog


def unmet_filter(archive: Archive, catalog: Mapping[int, Listing], query: SearchQuery, scope: Scope) -> str:
    """Says which filter no document of the scope passes, if one does not."""
    if query.since is not None and query.until is not None and query.since >= query.until:
        return "Nothing can match: since: is not before until:."
    for each in query.filters:
        if not each.negated and not admitted(archive, catalog, SearchQuery(filters=[each]), scope):
            return f"Nothing has {each.name}:{each.value}."
    return ""


def _negated(test: Test) -> Test:
    return lambda document: not test(document)


def _either(tests: list[Test]) -> Test:
    return tests[0] if len(tests) == 1 else lambda document: any(test(document) for test in tests)


def _test(archive: Archive, catalog: Mapping[int, Listing], wanted: Filter) -> Test:
    value = wanted.value.casefold()
    if wanted.name == "file":
        touching = archive.digests.touching(portable(wanted.value.replace("\\", "/")))
        return lambda document: document.number in touching
    if wanted.name == "tag":
        tagged = _tagged(archive, catalog)
        tags = _matching(value.removeprefix("#"), {(name,) for name in tagged})
        ids = {each for name in tags for each in tagged[name]}
        return lambda document: document.id in ids
    if wanted.name == "kind":
        return lambda document: document.kind.startswith(value.removesuffix("s"))
    if wanted.name == "project" and ("/" in value or "\\" in value):
        root = portable(wanted.value)
        projects = {document.project_id for document in catalog.values() if document.root == root}
        return lambda document: document.project_id in projects
    if wanted.name == "project":
        names = _matching(value, {(each.project, each.project_short_name) for each in catalog.values()})
        return lambda document: document.project in names
    agents = _matching(value, {(each.agent,) for each in catalog.values()})
    return lambda document: document.agent in agents


def _tagged(archive: Archive, catalog: Mapping[int, Listing]) -> dict[str, list[str]]:
    """Document ids by tag: the person's tags, and a note's own, which its title passage lists."""
    tagged = defaultdict(list)
    for tags in archive.authored.all(Tags):
        for name in tags.names:
            tagged[name].append(tags.key)
    for title in archive.passages.get(
        first_id(each.number) for each in catalog.values() if each.kind == "note"
    ):
        for label in title.text.split(" · ")[1:]:
            if label.startswith("#"):
                tagged[label[1:].casefold()].append(catalog[document_of(title.id)].id)
    return tagged


def _matching(value: str, spellings: set[tuple[str, ...]]) -> set[str]:
    """The names that have this spelling, else those that start with it: it may still be being typed.

    Each tuple holds the spellings of one name, the full one first.
    """
    whole = {each[0] for each in spellings if value in map(str.casefold, each)}
    return whole or {each[0] for each in spellings if each[0].casefold().startswith(value)}
