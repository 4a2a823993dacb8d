"""Group places into projects. The result depends on the set of places alone, never on their order."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import takewhile

from engram_store.archive import Archive
from engram_store.archive.places import Membership
from engram_store.model.paths import base_name, comparable, is_catch_all
from engram_store.model.records import Place, ProjectRule
from engram_store.text.checksum import checksum


def regroup(archive: Archive) -> None:
    """A project's id changes when it is merged or gains a remote or a clone. Records that hold it follow."""
    places, earlier = archive.places.in_use(), archive.places.memberships()
    memberships = group(places, archive.authored.all(ProjectRule))
    current = {each.id for each in memberships.values()}
    strays = archive.authored.project_ids() - current
    moves = {old: new for old, new in _former_ids(places, earlier, memberships) if old in strays}
    if moves or memberships != earlier:
        with archive.writing():
            archive.places.regroup(memberships)
            archive.authored.move_to_projects(moves)


def _former_ids(
    places: Mapping[int, Place], earlier: Mapping[int, Membership], memberships: Mapping[int, Membership]
) -> Iterator[tuple[str, str]]:
    """Each id that a place's project had, or could have had here or on another machine, with its id now."""
    for number, now in sorted(memberships.items()):
        place = places[number]
        for remote, root in ((place.remote, now.root), ("", now.root), ("", place.root)):
            yield _project_id([(remote, root)]), now.id
        if number in earlier and earlier[number].root == now.root:
            yield earlier[number].id, now.id


def _project_id(remotes_and_roots: Iterable[tuple[str, str]]) -> str:
    return checksum(min(remote or f"~{root}" for remote, root in remotes_and_roots))[:12]


def group(places: Mapping[int, Place], rules: list[ProjectRule]) -> dict[int, Membership]:
    repositories = {place.root for place in places.values() if place.repository}
    roots = {number: _outermost(place, repositories) for number, place in places.items()}
    projects = _connected(places, _ties(places, roots, rules))
    chosen = {rule.key: rule.name for rule in rules if rule.name}
    homes = [_home(project, places, roots, chosen) for project in projects]
    short_names = [chosen.get(home) or base_name(home) for home in homes]
    names = _distinct(short_names, homes)
    memberships: dict[int, Membership] = {}
    for project, name, short_name in zip(projects, names, short_names, strict=True):
        id_ = _project_id((places[number].remote, roots[number]) for number in project)
        memberships |= {number: Membership(id_, name, short_name, roots[number]) for number in project}
    return memberships


def _outermost(place: Place, repositories: set[str]) -> str:
    return next((each for each in possible_roots(place) if each in repositories), place.root)


def possible_roots(place: Place) -> list[str]:
    """A folder that was gone at ingest, but was under version control, may lie in a repository above."""
    if place.fingerprint or not place.repository:
        return []
    parts = place.root.split("/")
    above = ("/".join(parts[:depth]) for depth in range(2, len(parts)))
    return [each for each in above if not is_catch_all(each)]


def _ties(
    places: Mapping[int, Place], roots: dict[int, str], rules: list[ProjectRule]
) -> Iterator[list[int]]:
    """Lists of places that are one project."""
    alike: dict[tuple[str, str], list[int]] = defaultdict(list)
    for number, place in places.items():
        root = comparable(roots[number])
        for mark in (("root", root), ("remote", place.remote), ("fingerprint", place.fingerprint)):
            alike[mark].append(number)
    for (kind, value), numbers in alike.items():
        # One path can hold different repositories, as /workspace does in containers.
        repositories = {_bare(base_name(places[number].remote)) for number in numbers} - {""}
        if value and (kind != "root" or len(repositories) < 2):
            yield numbers
        elif value:
            yield [number for number in numbers if not places[number].remote]
    for rule in rules:
        if rule.merged_into:
            yield [
                n for root in (rule.key, rule.merged_into) for n in alike.get(("root", comparable(root)), [])
            ]


def _connected(numbers: Iterable[int], ties: Iterable[list[int]]) -> list[frozenset[int]]:
    projects = {number: frozenset({number}) for number in numbers}
    for tie in ties:
        joined: frozenset[int] = frozenset().union(*{projects[number] for number in tie})
        projects |= dict.fromkeys(joined, joined)
    return list(set(projects.values()))


def _home(
    project: frozenset[int], places: Mapping[int, Place], roots: dict[int, str], chosen: dict[str, str]
) -> str:
    """The root that names a project: one the person named, one named like its remote, or the commonest."""
    candidates = {roots[number] for number in project}
    remotes = {base_name(places[number].remote) for number in project}
    uses = Counter(map(base_name, candidates))

    def rank(root: str) -> tuple[bool, bool, int, int, str]:
        name = base_name(root)
        return root not in chosen, name.lower() not in remotes, -uses[name], len(root), root

    return min(candidates, key=rank)


def _distinct(names: list[str], homes: list[str]) -> list[str]:
    """Tell projects of one name apart by the nearest folder that differs: api (work), api (hobby)."""
    result = []
    for index, (name, home) in enumerate(zip(names, homes, strict=True)):
        rivals = [homes[other] for other, each in enumerate(names) if each == name and other != index]
        result.append(f"{name} ({_difference(home, rivals)})" if rivals else name)
    return result


def _difference(home: str, rivals: list[str]) -> str:
    levels = zip(*(each.split("/") for each in (home, *rivals)), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    taken = {part.lower() for rival in rivals for part in rival.split("/")[shared:]}
    own = [part for part in home.split("/")[shared:-1] if part.lower() not in taken]
    return own[-1] if own else home


def _bare(name: str) -> str:
    return re.sub(r"[\W_]", "", name)
