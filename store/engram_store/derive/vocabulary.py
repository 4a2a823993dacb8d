"""Keep documents in step with the names that are looked for in them: note titles and taught terms."""

from itertools import groupby

from engram_store.archive import Archive
from engram_store.derive.entities.vocabulary import Vocabulary
from engram_store.derive.facts.mentions import MentionsFact
from engram_store.model.records import Term
from engram_store.model.refs import Lane, document_of, lane_of
from engram_store.text.checksum import checksum
from engram_store.text.names import entity_key, title_forms
from engram_store.text.terms import Phrase

Terms = set[tuple[str, bool]]  # each with whether it is taught, and not a title


def stored_vocabulary(archive: Archive) -> Vocabulary:
    return _vocabulary(archive.digests.vocabulary())


def _vocabulary(terms: Terms) -> Vocabulary:
    titles = sorted(term for term, taught in terms if not taught)
    return Vocabulary(titles, sorted(term for term, taught in terms if taught))


def refresh_vocabulary(archive: Archive) -> None:
    """Have every document that holds a new or a dropped term derived again."""
    terms = archive.authored.all(Term)
    _touch_if_terms_changed(archive, terms)
    wanted = {(title, False) for title in _note_titles(archive)}
    wanted |= {(term.name, True) for term in terms if term.taught}
    changed = wanted ^ archive.digests.vocabulary()
    if not changed:
        return
    affected = _documents_naming(archive, changed)
    with archive.writing():
        archive.documents.revise(affected)
        archive.facts.drop_checkpoints(MentionsFact.name, affected)
        archive.digests.save_vocabulary(wanted)


def _documents_naming(archive: Archive, terms: Terms) -> set[int]:
    """The index ignores case, so its matches are read: few uses of a common word refer to a title."""
    from engram_store.derive.entities.forms import without_code

    vocabulary, forms = _vocabulary(terms), {form for term, _ in terms for form in title_forms(term)}
    naming = archive.mentions.mentioning(map(entity_key, forms | {term for term, _ in terms}))
    holders = {passage for form in forms for passage in archive.passages.matching([Phrase(form)])}
    prose = sorted(passage for passage in holders if lane_of(passage) != Lane.TOOL)
    for document, ids in groupby(prose, document_of):
        passages = [] if document in naming else archive.passages.get(ids)
        texts = (text for each in passages for text in (each.heading, without_code(each.text)))
        if any(any(vocabulary.find(text)) for text in texts):
            naming.add(document)
    return naming


def _touch_if_terms_changed(archive: Archive, terms: list[Term]) -> None:
    """Hiding or merging an entity changes no document, but the graph has to follow."""
    if (current := checksum(repr(terms))) != archive.database.meta("terms"):
        with archive.writing():
            archive.database.set_meta("terms", current)
            archive.database.touch()


def _note_titles(archive: Archive) -> set[str]:
    titles = archive.digests.titles()
    for entry in archive.documents.numbered(archive.documents.stale()):
        if entry.kind == "note" and entry.removed:
            titles.pop(entry.number, None)
        elif entry.kind == "note":
            from engram_store.sources.notes.markdown import outline

            parsed = outline(archive.notes.current(entry.number).text, entry.path)
            titles[entry.number] = [parsed.title, *parsed.aliases]
    return {title for each in titles.values() for title in each}
