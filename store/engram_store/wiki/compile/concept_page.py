"""A concept's page."""

from collections import Counter
from collections.abc import Iterator

from engram_store.model.labels import counted
from engram_store.model.paths import base_name
from engram_store.model.records import Document
from engram_store.sources.agents import short_id
from engram_store.text.citations import find_citations, uncited
from engram_store.text.plain import one_line
from engram_store.wiki.articles import ConceptArticle
from engram_store.wiki.compile.markup import abridged_list, bullets, code, escaped, quoted, section
from engram_store.wiki.compile.phrases import day_link, decision_markdown, document_counts
from engram_store.wiki.compile.site import Site, Value, WikiPage
from engram_store.wiki.concepts import Concept
from engram_store.wiki.cooccurrence import RelatedConcept
from engram_store.wiki.material import day_of
from engram_store.wiki.quotes import ConceptQuote
from engram_store.wiki.service import WikiContents

_DECISIONS = 12
_SOURCES = 5


def concept_page(site: Site, contents: WikiContents, concept: Concept) -> WikiPage:
    article, days = contents.articles.get(concept.key), list(concept.by_day)
    decisions = contents.decisions_on(concept)[-_DECISIONS:]
    body = [
        *_definition(site, contents, concept),
        *bullets(_facts(site, concept)),
        "",
        *section("History", _history(site, article) if article else ()),
        *section(
            "Timeline", bullets(_timeline_line(site, contents, concept, each) for each in concept.timeline)
        ),
        *section(
            "In your notes",
            bullets(f"{quoted(each.text)} ({_note_name(contents, each)})" for each in concept.noted),
        ),
        *section(
            "Decisions",
            bullets(f"{day_link(site, each.at)}: {decision_markdown(each)}" for each in decisions),
        ),
        *section(
            "Related",
            bullets(_related_line(site, each) for each in contents.cooccurrence.related_to(concept)),
        ),
        *section("Read more", bullets(map(_source_line, concept.documents[:_SOURCES]))),
    ]
    facts: dict[str, Value] = {"first_seen": days[0], "last_seen": days[-1]} if days else {}
    facts["sessions"] = sum(each.kind == "session" for each in concept.documents)
    return site.page(
        concept, "Concept", concept.name, f"A recurring subject: {document_counts(concept)}.", body, **facts
    )


def blurb(contents: WikiContents, concept: Concept) -> str:
    """The concept's line in the index."""
    if article := contents.articles.get(concept.key):
        return escaped(one_line(uncited(article.definition), 140))
    last = f", last on {max(concept.by_day)}" if concept.by_day else ""
    project = f"{escaped(concept.project)}: " if concept.project else ""
    defined = f". {quoted(one_line(concept.definition.text, 120))}" if concept.definition else ""
    return f"{project}{document_counts(concept)}{last}{defined}"


def _definition(site: Site, contents: WikiContents, concept: Concept) -> list[str]:
    if article := contents.articles.get(concept.key):
        return [_cited(site, article, article.definition), ""]
    if quote := concept.definition:
        source = (
            _note_name(contents, quote)
            if quote.passage.origin == "note"
            else day_link(site, quote.passage.at)
        )
        return [f"> {escaped(quote.text)} ({source})", ""]
    return []


def _facts(site: Site, concept: Concept) -> Iterator[str]:
    if days := list(concept.by_day):
        first, last = (site.link(day, day) for day in (days[0], days[-1]))
        yield f"**First seen:** {first} · **last seen:** {last}"
    if not concept.documents:
        yield "You taught this term. Nothing mentions it yet."
        return
    projects = Counter((each.project_id, each.project) for each in concept.documents if each.project_id)
    within = abridged_list([site.link(*project) for project, _ in projects.most_common()], 3)
    yield f"**Seen in:** {document_counts(concept)}" + (f", in {within}" if within else "")
    if concept.variants:
        yield f"**Also as:** {', '.join(map(escaped, concept.variants))}"


def _history(site: Site, article: ConceptArticle) -> Iterator[str]:
    for paragraph in filter(str.strip, article.history.split("\n")):
        yield from (_cited(site, article, paragraph), "")
    yield f"*The definition and the history were written by {escaped(article.author)}.*"


def _cited(site: Site, article: ConceptArticle, text: str) -> str:
    """Each citation becomes the day of its evidence."""
    pieces, done = [], 0
    for mark in find_citations(text):
        sources = (article.cited[number - 1] for number in mark.numbers if 0 < number <= len(article.cited))
        days = ", ".join(dict.fromkeys(day_link(site, source.at, "your notes") for source in sources))
        pieces += [escaped(text[done : mark.start]), f"({days})"]
        done = mark.end
    return _spaced([*pieces, escaped(text[done:])])


def _spaced(pieces: list[str]) -> str:
    return "".join(each if each[0] in ".,;:!?" else f" {each}" for each in pieces if each).lstrip()


def _timeline_line(site: Site, contents: WikiContents, concept: Concept, quote: ConceptQuote) -> str:
    """Most words are the assistant's, in the concept's main project, and need no label."""
    source = contents.material.source(quote.passage)
    labels = [day_link(site, quote.passage.at)]
    if source.project not in ("", concept.project):
        labels.append(f"in {escaped(source.project)}")
    if quote.text and quote.passage.origin in ("note", "person"):
        labels.append(_note_name(contents, quote) if quote.passage.origin == "note" else "you")
    return (
        f"{', '.join(labels)}: {quoted(quote.text) if quote.text else f'came up in {_quoted_title(source)}'}"
    )


def _note_name(contents: WikiContents, quote: ConceptQuote) -> str:
    return code(base_name(contents.material.source(quote.passage).path))


def _related_line(site: Site, related: RelatedConcept) -> str:
    reason = f"named together in {counted(related.passages, 'passage')}"
    example = (
        f", as in {quoted(related.quote.text)}"
        if related.quote
        else f", mostly in {_quoted_title(related.mostly_in)}"
    )
    return f"{site.link(related.other, related.other.name)}: {reason}{example}"


def _quoted_title(document: Document) -> str:
    return quoted(one_line(document.title, 90))


def _source_line(document: Document) -> str:
    about = (
        str(day_of(document.started) or "") if document.kind == "session" else "note",
        code(f"engram show {short_id(document)}"),
    )
    return f"{escaped(one_line(document.title, 90))} ({', '.join(filter(None, about))})"
