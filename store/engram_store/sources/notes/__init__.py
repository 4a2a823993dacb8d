"""Reads notes: their text, front matter, outline and links."""
