"""The session reader."""

from engram_tui.screens.reader.view import ReaderView

__all__ = ["ReaderView"]
