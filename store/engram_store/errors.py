"""Faults that are the user's to mend, as opposed to bugs."""


class EngramError(Exception):
    """Its message is one line that names the cause and the cure."""


class NotFoundError(EngramError):
    """Nothing stored goes by that name."""


class UnreadableError(EngramError):
    """One file, or one line of it, cannot be used. An ingest reports it and carries on."""
