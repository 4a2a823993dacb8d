"""After the readers improve, correct sessions from what is stored: their transcripts may be gone."""

import os

from msgspec.structs import replace

from engram_store.archive import Archive
from engram_store.archive.documents import Entry
from engram_store.model.paths import portable, split_worktree
from engram_store.model.records import Place
from engram_store.sources.agents import agent_named


def correct_stored(archive: Archive, reading_version: int) -> None:
    """Events keep their keys, so refs still open. Transcripts that exist are then read again."""
    with archive.writing():
        places, changed = archive.places.in_use(), False
        for session in archive.documents.entries("session"):
            changed |= _correct_events(archive, session)
            if session.place and (place := _worktree_place(session, places[session.place])):
                archive.documents.save(replace(session, place=archive.places.add(place)))
                changed = True
        if changed:
            archive.database.reset_derived()
            archive.mark_outdated()
        archive.cursors.restart_transcripts(reading_version)


def _correct_events(archive: Archive, session: Entry) -> bool:
    agent, will_be_read = agent_named(session.agent), os.access(session.path, os.R_OK)
    corrections = [
        (event_id, corrected)
        for event_id, event in archive.events.of(session.number)
        if (corrected := agent.corrected(event, will_be_read)) != event
    ]
    archive.events.rewrite(corrections)
    return bool(corrections)


def _worktree_place(session: Entry, place: Place) -> Place | None:
    """For a folder that was gone at ingest, and is a worktree named after its branch."""
    folder = portable(session.cwd)
    was_guessed = (place.root, place.checkout) == (split_worktree(folder) or (folder, folder))
    worktree = split_worktree(folder, session.branch)
    if place.fingerprint or not was_guessed or worktree is None or worktree == (place.root, place.checkout):
        return None
    return replace(place, root=worktree[0], checkout=worktree[1], repository=True)
