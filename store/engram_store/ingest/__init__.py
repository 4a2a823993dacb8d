"""From files on disk to evidence, and from evidence to everything derived."""
