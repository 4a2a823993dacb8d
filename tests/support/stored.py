"""What an ingest has stored of a session."""


def ingested(memory, *paths):
    """Read without publishing the graph, and return the report."""
    memory.ingest.consent()
    return memory.ingest.refresh(paths, publish=False)


def sessions(memory):
    return {each.id: each for each in memory.library.by_number().values() if each.kind == "session"}


def only_session(memory):
    (session,) = sessions(memory).values()
    return session


def prompts(memory, session):
    """Each prompt's text, with `(undone)` after one that no longer stands."""
    events = (event for event in memory.library.events(session) if event.kind == "prompt")
    return [f"{event.text} (undone)" if event.undone else event.text for event in events]
