"""The lines that several kinds of page have in common."""

from collections import Counter
from collections.abc import Iterable

from engram_store.model.decisions import Decision
from engram_store.model.labels import counted
from engram_store.model.speakers import SPEAKERS
from engram_store.queries.session_days import SessionDay
from engram_store.text.plain import one_line
from engram_store.wiki.compile.markup import abridged_list, code, escaped
from engram_store.wiki.compile.site import Site
from engram_store.wiki.concepts import Concept
from engram_store.wiki.material import day_of


def day_link(site: Site, at: float, otherwise: str = "undated") -> str:
    """A link to the day, if it has a digest."""
    day = day_of(at)
    return site.link(day, day) if day else otherwise


def decision_markdown(decision: Decision) -> str:
    """What was chosen, over what, why, and who said so."""
    asked = f"{_clause(decision.subject)} " if decision.signal == "question" else ""
    said = f"{decision.chosen} {decision.reason if decision.signal == 'commit' else ''}"
    options = [each.option for each in decision.rejected]
    options = [each for each in options if each.rstrip("…") not in said]
    parts = (
        f"{asked}**{_clause(decision.chosen)}**",
        f"Instead of: {'; '.join(map(_clause, options))}" if options else "",
        f"Why: {_clause(decision.reason)}" if decision.reason else "",
    )
    status = ", since superseded" if decision.status == "superseded" else ""
    return f"{' · '.join(filter(None, parts))} *({SPEAKERS[decision.stated_by].to_person}{status})*"


def _clause(text: str) -> str:
    return escaped(one_line(text, 200))


def kinds_of_work(parts: Iterable[SessionDay]) -> str:
    """Such as "development 5, research 2", or just "research"."""
    counts = sorted(Counter(each.work for each in parts).items(), key=lambda pair: (-pair[1], pair[0]))
    return counts[0][0] if len(counts) == 1 else ", ".join(f"{work} {count}" for work, count in counts)


def most_edited(parts: Iterable[SessionDay], limit: int) -> str:
    edits = Counter[str]()
    for part in parts:
        edits.update(part.files)
    return abridged_list([code(path) for path in sorted(edits, key=lambda path: (-edits[path], path))], limit)


def concept_links(site: Site, concepts: list[Concept], limit: int) -> list[str]:
    return [" · ".join(site.link(each, each.name) for each in concepts[:limit])] if concepts else []


def document_counts(concept: Concept) -> str:
    """Such as "12 sessions and 1 note"."""
    kinds = Counter(each.kind for each in concept.documents)
    return (
        " and ".join(counted(kinds[kind], kind) for kind in ("session", "note") if kinds[kind])
        or "no mention yet"
    )
