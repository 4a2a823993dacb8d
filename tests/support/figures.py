"""What a memory shows, in a form that can be compared with another's."""

from msgspec.structs import replace


def found(memory, query):
    """The ids of the documents that match a query exactly."""
    results = memory.search(query, limit=0)
    return [hit.document.id for hit in results.hits] if results.match == "exact" else []


def stored(memory):
    """Everything in the archive that must not depend on how it got there."""
    library = memory.library
    return [
        (
            replace(document, number=0, revision=0),
            [replace(event, position=0) for event in library.events(document)],
            sorted((passage.ref, passage.text) for passage in library.passages(document)),
        )
        for document in library.by_number().values()
    ]


def graphed(memory):
    overview = memory.browse().overview
    return overview.counts(), overview.heatmap(), overview.hotspots(0), overview.entities(0)
