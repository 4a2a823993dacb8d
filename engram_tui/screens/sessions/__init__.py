"""Lists of sessions: all of them under a search box, or those of one day or model."""

from engram_tui.screens.sessions.listing import DayView, ModelView
from engram_tui.screens.sessions.search import SessionsView

__all__ = ["DayView", "ModelView", "SessionsView"]
