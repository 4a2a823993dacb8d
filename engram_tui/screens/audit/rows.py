"""The rows of the audit's lists."""

from pathlib import Path

from msgspec import Struct
from textual.content import Content

from engram_store.audit import AuditFinding, AuditReport
from engram_store.model.labels import counted
from engram_tui.widgets.text import MUTED, fit, line, tail

_KIND_WIDTH = 18
_COLOURS = {
    "broken-link": "$text-error",
    "stale": "$text-warning",
    "unlinked-similar": "$text-warning",
    "weakly-connected": MUTED,
}


class Group(Struct, frozen=True):
    """A community, or a hub on its own."""

    kind: str
    name: str
    about: str
    paths: tuple[str, ...]


Item = AuditFinding | Group


def lists_of(report: AuditReport) -> tuple[list[Item], ...]:
    """The findings, the dismissed, the communities and the hubs."""
    communities = (
        Group("community", each.name, counted(len(each.paths), "note"), each.paths)
        for each in report.communities
    )
    hubs = (
        Group("hub", each.title, f"{counted(each.links_in, 'link')} in, {each.links_out} out", (each.path,))
        for each in report.hubs
    )
    return [*report.findings], [*report.dismissed], [*communities], [*hubs]


def item_key(item: Item) -> object:
    return item.fingerprint if isinstance(item, AuditFinding) else (item.kind, item.paths[0])


def draw_item(item: Item, folder: Path, width: int) -> Content:
    room = min(max((width - _KIND_WIDTH) // 3, 20), 36)
    if isinstance(item, Group):
        return fit(fit(line(item.name), _KIND_WIDTH + room - 2), _KIND_WIDTH + room) + line(item.about, MUTED)
    place = f"{within(folder, item.path)}:{item.line}"
    place = place if len(place) <= room - 2 else tail(place.rpartition("/")[2], room - 2)
    kind = line(item.rule, _COLOURS.get(item.rule, "$text-primary"))
    return fit(kind, _KIND_WIDTH) + fit(line(place, "$text-secondary"), room) + line(item.message)


def within(folder: Path, path: str) -> str:
    return Path(path).relative_to(folder).as_posix() if Path(path).is_relative_to(folder) else path
