"""The records, refs, paths and settings that every other package shares."""
