"""Stored documents, pins and authored records."""
