"""Finds secrets in text and replaces them with markers."""

# Of the built-in rules; a test gives its value. An archive that holds another is redacted again.
RULES_CHECKSUM = "7798fd967bbf9494cd4ac277"
