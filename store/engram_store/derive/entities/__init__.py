"""Finds the entities in a document, with no dictionary and no model."""
