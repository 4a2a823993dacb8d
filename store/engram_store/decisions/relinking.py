"""Keep the stored decisions in step with what was found and authored. Only changed projects are linked."""

from engram_store.archive import Archive
from engram_store.decisions.corrections import (
    AddedDecision,
    DecisionCorrection,
    corrected_decisions,
    recover_originals,
)
from engram_store.decisions.linking import link
from engram_store.model.records import Listing
from engram_store.text.checksum import checksum


def relink_decisions(archive: Archive) -> None:
    added, corrections = archive.authored.all(AddedDecision), archive.authored.all(DecisionCorrection)
    named = {source for record in (*added, *corrections) for source in record.sources}
    entries = filter(None, map(archive.documents.entry, named))
    sources = archive.documents.listings(entry.number for entry in entries)
    inputs, earlier = _inputs(archive, added, corrections, sources), archive.decisions.linked_from()
    projects = {project for project, _ in inputs.items() ^ earlier.items()}
    if not projects:
        return
    projects |= _tied_across(archive, added)

    found = archive.decisions.findings(projects)
    documents = archive.documents.listings({*found, *(x.number for x in sources if x.project_id in projects)})
    recover_originals(archive, found, documents)
    decisions = [x for x in corrected_decisions(archive, found, documents) if x.project_id in projects]
    link(decisions)
    numbers = {document.id: document.number for document in documents}
    archive.decisions.replace(projects, [(numbers.get(x.document, 0), x) for x in decisions], inputs)


def _inputs(
    archive: Archive,
    added: list[AddedDecision],
    corrections: list[DecisionCorrection],
    sources: list[Listing],
) -> dict[str, str]:
    """For each project that may hold a decision, what changes whenever those may have."""
    # A correction outlives its finding only while the note still has the words, so a note's revision counts.
    places = [(each.id, each.project_id, each.kind == "note" and each.revision) for each in sources]
    shared = checksum(repr((archive.epoch, added, corrections, sorted(places))))
    stamps = archive.decisions.finding_stamps()
    projects = {*stamps, *(each.project_id for each in added), *(each.project_id for each in sources)}
    return {project: f"{shared} {stamps.get(project, '')}" for project in projects}


def _tied_across(archive: Archive, added: list[AddedDecision]) -> set[str]:
    """The projects that a given tie joins, or may join once its other end has come. They link together."""
    pairs = [(each.key, tie.other) for each in added for tie in each.ties]
    known = archive.decisions.projects_of(end for pair in pairs for end in pair)
    apart = [pair for pair in pairs if known.get(pair[0]) != known.get(pair[1])]
    return {known[end] for pair in apart for end in pair if end in known}
