"""The chat, docked beside any view."""

from engram_tui.widgets.chat.pane import ChatPane

__all__ = ["ChatPane"]
