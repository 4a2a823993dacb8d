"""Finds the entities in a document, with no dictionary and no model."""

from engram_store.derive.entities.finder import MentionFinder
from engram_store.derive.entities.vocabulary import Vocabulary

__all__ = ["MentionFinder", "Vocabulary"]
