"""A day's digest."""

from collections import Counter
from collections.abc import Iterator

from engram_store.model.labels import clock_time, counted
from engram_store.queries.session_days import SessionDay, by_project
from engram_store.sources.agents import short_id
from engram_store.text.plain import one_line
from engram_store.wiki.compile.markup import bullets, code, escaped, quoted, section
from engram_store.wiki.compile.phrases import concept_links, decision_markdown, kinds_of_work, most_edited
from engram_store.wiki.compile.site import Site, WikiPage
from engram_store.wiki.days import Day

_IN_FULL = 12  # sessions of one project; the others get a line each
_MINOR_EFFORT = 4  # a session with no more messages and steps than this gets a line too


def day_page(site: Site, day: Day, earlier: Day | None, later: Day | None) -> WikiPage:
    about = f"{counted(len(day.parts), 'session')}: {kinds_of_work(day.parts)}."
    beside = [
        f"{word}: {site.link(each.date, each.date)}"
        for word, each in (("Before", earlier), ("After", later))
        if each
    ]
    body = [
        " · ".join([f"{day.date:%A}, {about.removesuffix('.')}", *beside]),
        "",
        *(line for parts in by_project(day.parts) for line in _project_section(site, parts)),
        *section("Decisions", bullets(_decisions(day))),
        *section("Concepts", concept_links(site, day.concepts, 15)),
    ]
    return site.page(day.date, "Day", str(day.date), about, body, date=day.date, sessions=len(day.parts))


def headline(parts: list[SessionDay], with_project: bool = False) -> str:
    """What a day was mostly about, in a line."""
    main = max(parts, key=lambda each: each.effort)
    others = f", and {counted(len(parts) - 1, 'more session')}" if len(parts) > 1 else ""
    project = f" in {escaped(main.session.project)}" if with_project and main.session.project else ""
    return f"{kinds_of_work(parts)}: {quoted(one_line(main.session.title, 70))}{project}{others}"


def _decisions(day: Day) -> Iterator[str]:
    """Skips a decision that is only a commit subject, which is already listed under its session."""
    projects = {each.session.project_id: each.session.project for each in day.parts}
    for each in day.decisions:
        if each.signal != "commit" or each.reason or each.rejected:
            project = projects.get(each.project_id) if len(projects) > 1 else ""
            yield f"{escaped(project)}: {decision_markdown(each)}" if project else decision_markdown(each)


def _project_section(site: Site, parts: list[SessionDay]) -> list[str]:
    busiest = sorted(parts, key=lambda each: -each.effort)[:_IN_FULL]
    full = [
        each
        for each in parts
        if each in busiest and (each.effort > _MINOR_EFFORT or each.files or len(parts) <= 3)
    ]
    brief = Counter(_summary_line(each) for each in parts if each not in full)
    lines = [line for part in full for line in _session_section(part)]
    repeated = (f"{text} ({times} times)" if times > 1 else text for text, times in brief.items())
    lines += section("In brief", bullets(repeated), 3)
    session = parts[0].session
    return section(site.link(session.project_id, session.project or "No project"), lines[:-1])


def _session_section(part: SessionDay) -> list[str]:
    session = part.session
    continued = "continued" if part.continued else ""
    facts = (clock_time(part.started), part.work, continued, escaped(session.agent))
    about = " · ".join(filter(None, (*facts, code(f"engram show {short_id(session)}"))))
    return section(escaped(session.title.rstrip(".")), [about, "", *_session_details(part)], 3)


def _session_details(part: SessionDay) -> Iterator[str]:
    yield from _labelled("Asked", [quoted(each.text) for each in part.requests])
    if part.ending:
        yield f"* **Ended:** {quoted(part.ending.text)}"
    subjects = dict.fromkeys(each.subject for each in part.commits if each.subject)
    yield from _labelled("Committed", [escaped(one_line(each, 100)) for each in subjects], 8)
    if part.files:
        yield f"* **Edited:** {most_edited([part], 6)}"
    elif part.commands:
        yield f"* **Ran:** {counted(part.commands, 'command')}"


def _labelled(label: str, items: list[str], limit: int = 5) -> list[str]:
    if len(items) <= 1:
        return [f"* **{label}:** {item}" for item in items]
    more = [f"and {len(items) - limit:,} more"] if len(items) > limit else []
    return [f"* **{label}:**", *(f"    * {item}" for item in (*items[:limit], *more))]


def _summary_line(part: SessionDay) -> str:
    asked = part.first_request.text if part.first_request else part.session.title
    return quoted(one_line(asked, 110)) + (
        f" → {quoted(one_line(part.ending.text, 110))}" if part.ending else ""
    )
