"""Finds the entities in a document, with no dictionary and no model."""

from engram_store.ingest.entities.finder import MentionFinder
from engram_store.ingest.entities.vocabulary import Vocabulary

__all__ = ["MentionFinder", "Vocabulary"]
