"""Finds secrets in text and replaces them with markers."""

# Of the built-in rules; a test gives its value. An archive that holds another is redacted again.
RULES_CHECKSUM = "be4cbb14420a515f83f143ca"
