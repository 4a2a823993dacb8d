"""The communities and hubs of a folder. Indexes are left out, since they link to everything."""

from collections import Counter
from collections.abc import Iterable

import networkx as nx

from engram_store.audit.folder import Folder
from engram_store.audit.page import Page
from engram_store.audit.report import Community, Hub

_MAX_HUBS = 10
_MIN_HUB_LINKS = 3


def communities(folder: Folder, similar: Iterable[tuple[Page, Page]]) -> list[Community]:
    """By the Louvain method over links and shared facts, largest first."""
    pages = list(folder.pages.values())
    number = {page: n for n, page in enumerate(pages)}  # numbers hash alike in every run
    edges = sorted((number[one], number[two]) for one, two in (*_themed_links(folder), *similar))
    graph: nx.Graph[int] = nx.Graph(edges)
    groups = nx.community.louvain_communities(graph, seed=0, threshold=1e-3) if edges else []
    ranked = (sorted(group, key=lambda n: (-len(graph[n]), n)) for group in groups)
    return [
        Community(pages[members[0]].outline.title, tuple(str(pages[n].path) for n in members))
        for members in sorted(ranked, key=lambda members: (-len(members), members))
    ]


def hubs(folder: Folder) -> list[Hub]:
    links = _themed_links(folder)
    links_out = Counter(source for source, _ in links)
    links_in = Counter(target for _, target in links)
    return [
        Hub(str(page.path), page.outline.title, links_in[page], links_out[page])
        for page, total in (links_in + links_out).most_common(_MAX_HUBS)
        if total >= _MIN_HUB_LINKS
    ]


def _themed_links(folder: Folder) -> list[tuple[Page, Page]]:
    indexes = set(folder.indexes)
    links = ((page, target) for page, targets in folder.links.items() for target in targets)
    return [link for link in links if indexes.isdisjoint(link)]
