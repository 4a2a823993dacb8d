"""Decisions, what they rejected, and how they follow from one another."""
