"""The parts of a session's summary."""

import re

_LABEL = re.compile(r"(?:^| )(Asked|Did|Ended): ")


def summary_parts(summary: str) -> dict[str, str]:
    """One that was made without a model has Asked, Did and Ended. Any other is one part with no label."""
    free, *pieces = _LABEL.split(summary)
    parts = dict(zip(pieces[::2], pieces[1::2], strict=True))
    return {"": summary} if free or 2 * len(parts) < len(pieces) else parts
