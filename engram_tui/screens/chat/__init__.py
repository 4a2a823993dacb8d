"""The chat, docked beside any view."""

from engram_tui.screens.chat.pane import ChatPane

__all__ = ["ChatPane"]
