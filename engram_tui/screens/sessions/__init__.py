"""Lists of sessions: all of them under a search box, or a chosen few."""

from engram_tui.screens.sessions.listing import DocumentsView
from engram_tui.screens.sessions.search import SessionsView

__all__ = ["DocumentsView", "SessionsView"]
