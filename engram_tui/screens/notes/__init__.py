"""The list of notes, and the reader for one."""

from engram_tui.screens.notes.listing import NotesView
from engram_tui.screens.notes.note import NoteView

__all__ = ["NoteView", "NotesView"]
