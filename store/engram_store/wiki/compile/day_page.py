"""A day's digest."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime

from engram_store.model.labels import counted
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line
from engram_store.wiki.compile.markup import bullets, code, escaped, quoted, section
from engram_store.wiki.compile.phrases import concept_links, decided, kinds_of_work, most_edited
from engram_store.wiki.compile.site import Page, Site
from engram_store.wiki.days import Day, Stint
from engram_store.wiki.material import day_of

_IN_FULL = 12  # sessions of one project; the slightest of the others get a line each
_SLIGHT = 4  # a session with no more messages and steps than this gets a line too


def day_page(site: Site, day: Day, earlier: Day | None, later: Day | None) -> Page:
    about = f"{counted(len(day.stints), 'session')}: {kinds_of_work(day.stints)}."
    beside = [
        f"{word}: {site.link(each.date, each.date)}"
        for word, each in (("Before", earlier), ("After", later))
        if each
    ]
    body = [
        " · ".join([f"{day.date:%A}, {about.removesuffix('.')}", *beside]),
        "",
        *(line for stints in _by_project(day) for line in _project(site, stints)),
        *section("Decisions", bullets(_decisions(day))),
        *section("Concepts", concept_links(site, day.concepts, 15)),
    ]
    return site.page(day.date, "Day", str(day.date), about, body, date=day.date, sessions=len(day.stints))


def headline(stints: list[Stint], with_project: bool = False) -> str:
    """What a day was mostly about, in a line."""
    main = max(stints, key=lambda each: each.effort)
    others = f", and {counted(len(stints) - 1, 'more session')}" if len(stints) > 1 else ""
    project = f" in {escaped(main.session.project)}" if with_project and main.session.project else ""
    return f"{kinds_of_work(stints)}: {quoted(one_line(main.session.title, 70))}{project}{others}"


def _decisions(day: Day) -> Iterator[str]:
    """A bare commit subject stands under its session already."""
    projects = {each.session.project_id: each.session.project for each in day.stints}
    for each in day.decisions:
        if each.signal != "commit" or each.reason or each.rejected:
            project = projects.get(each.project_id) if len(projects) > 1 else ""
            yield f"{escaped(project)}: {decided(each)}" if project else decided(each)


def _by_project(day: Day) -> list[list[Stint]]:
    """The busiest first."""
    projects = defaultdict(list)
    for stint in day.stints:
        projects[stint.session.project_id].append(stint)
    return sorted(projects.values(), key=lambda stints: -sum(each.effort for each in stints))


def _project(site: Site, stints: list[Stint]) -> list[str]:
    busiest = sorted(stints, key=lambda each: -each.effort)[:_IN_FULL]
    full = [
        each
        for each in stints
        if each in busiest and (each.effort > _SLIGHT or each.files or len(stints) <= 3)
    ]
    brief = Counter(_brief(each) for each in stints if each not in full)
    lines = [line for stint in full for line in _session(stint)]
    repeated = (text + f" ({times} times)" * (times > 1) for text, times in brief.items())
    lines += section("In brief", bullets(repeated), 3)
    session = stints[0].session
    return section(site.link(session.project_id, session.project or "No project"), lines[:-1])


def _session(stint: Stint) -> list[str]:
    session = stint.session
    continued = "continued" if day_of(session.started) != day_of(stint.started) else ""
    facts = (f"{datetime.fromtimestamp(stint.started):%H:%M}", stint.work, continued, escaped(session.agent))
    about = " · ".join(filter(None, (*facts, code(f"engram show {short_id(session)}"))))
    return section(escaped(session.title.rstrip(".")), [about, "", *_account(stint)], 3)


def _account(stint: Stint) -> Iterator[str]:
    yield from _labelled("Asked", [quoted(each) for each in stint.requests])
    if stint.ending:
        yield f"* **Ended:** {quoted(stint.ending)}"
    yield from _labelled("Committed", [escaped(one_line(each, 100)) for each in stint.commits], 8)
    if stint.files:
        yield f"* **Edited:** {most_edited([stint], 6)}"
    elif stint.commands:
        yield f"* **Ran:** {counted(stint.commands, 'command')}"


def _labelled(label: str, items: list[str], limit: int = 5) -> list[str]:
    if len(items) <= 1:
        return [f"* **{label}:** {item}" for item in items]
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return [f"* **{label}:**", *(f"    * {item}" for item in (*items[:limit], *more))]


def _brief(stint: Stint) -> str:
    asked = stint.requests[0] if stint.requests else stint.session.title
    return quoted(one_line(asked, 110)) + (
        f" → {quoted(one_line(stint.ending, 110))}" if stint.ending else ""
    )
