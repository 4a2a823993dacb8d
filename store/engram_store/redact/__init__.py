"""Finds secrets in text and replaces them with markers."""

# Of the built-in rules; a test gives its value. An archive that holds another is redacted again.
RULES_CHECKSUM = "dde95d5a2931728f8ac3ae31"
