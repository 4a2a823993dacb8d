"""The entity explorer, and the view of one entity."""

from engram_tui.screens.entities.explorer import EntitiesView
from engram_tui.screens.entities.profile import EntityView

__all__ = ["EntitiesView", "EntityView"]
