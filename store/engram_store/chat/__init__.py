"""Saved conversations, and answers that need no model."""
