"""Projects that look like one: clones that no remote or first commit ties together."""

import re
from collections import defaultdict
from functools import cache

from engram_store.library.documents import Library
from engram_store.model.paths import base_name, project_path
from engram_store.model.records import Project
from engram_store.text.plain import word_set

# Words that unrelated projects have in their folders' names, and in their files' names.
_COMMON_NAMES = word_set("""
    admin api app application apps backend bot cli client core dashboard demo docs example frontend hello
    home infra lib main mobile my new playground project repo sample sandbox scratch server service site src
    temp test tests tmp todo tool tools ui untitled utils web website work workspace
""")
_COMMON_FILES = _COMMON_NAMES | word_set("""
    __init__ agents application auth build cargo changelog ci claude compose config conftest constants
    contributing database db docker-compose dockerfile gemfile gemini globals go handler handlers index layout
    license makefile manage middleware mod model models package package-lock page pom pyproject readme
    requirements route router routes schema schemas settings setup styles tsconfig types urls user users views
""")
_FEWEST_SHARED = 2
_LEAST_SHARE = 0.25  # of the files of the project that has fewer
_ENOUGH_TO_DIFFER = 10  # files on each side, with none shared


def lookalikes(library: Library) -> list[list[Project]]:
    """In each group, the project with the most sessions comes first: the others would be merged into it."""
    namesakes = defaultdict(list)
    for project in sorted(library.projects(), key=lambda each: -each.sessions):
        namesakes["".join(_words(project))].append(project)
    files = cache(lambda project: _telling_files(library, project))
    groups = []
    for projects in namesakes.values():
        is_telling = any(map(_has_telling_name, projects))
        while len(projects) > 1:
            first, *others = projects
            alike = [each for each in others if _same_work(files(first), files(each), is_telling)]
            if alike:
                groups.append([first, *alike])
            projects = [each for each in others if each not in alike]
    return groups


def _words(project: Project) -> list[str]:
    return re.findall(r"[^\W_]+", project.short_name.casefold())


def _has_telling_name(project: Project) -> bool:
    """Such as git-sync. Anyone may have an `api`, a `billing` or a `my-app`."""
    words = _words(project)
    return len(words) > 1 and _COMMON_NAMES.isdisjoint(words)


def _telling_files(library: Library, project: Project) -> set[str]:
    """The paths that its sessions edited or read, without those that any project may have."""
    sessions = {each.number: each for each in library.documents("session", project.id)}
    touched = library.files(sessions).items()
    by_roots: dict[tuple[str, str], set[str]] = defaultdict(set)
    for number, own in touched:
        by_roots[sessions[number].root, sessions[number].checkout].update(own)
    paths = {project_path(path, roots) for roots, own in by_roots.items() for path in own}
    return {
        path
        for path in paths
        if not path.startswith(("/", "~", "."))
        and base_name(path).lower().partition(".")[0] not in _COMMON_FILES
        and ".config." not in path
    }


def _same_work(ours: set[str], theirs: set[str], has_telling_name: bool) -> bool:
    shared, fewer = len(ours & theirs), min(len(ours), len(theirs))
    if has_telling_name:
        return shared > 0 or fewer < _ENOUGH_TO_DIFFER
    return shared >= max(_FEWEST_SHARED, _LEAST_SHARE * fewer)
