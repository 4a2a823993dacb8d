"""Compile memory into a folder of Markdown: an Obsidian vault, or an Open Knowledge Format bundle."""
