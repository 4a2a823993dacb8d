"""The decisions: all of them beside one's tree, or one by itself."""

from engram_tui.screens.decisions.views import DecisionsView, DecisionView

__all__ = ["DecisionView", "DecisionsView"]
