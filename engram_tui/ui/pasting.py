"""Text boxes have one line, so a paste is flattened. The last is kept, since an error is read by line."""

_last_paste: dict[str, str] = {}  # as it was pasted, by its flat form


def flattened(text: str) -> str:
    flat = " ".join(filter(None, map(str.strip, text.splitlines())))
    _last_paste.clear()
    _last_paste[flat] = text
    return flat


def as_pasted(text: str) -> str:
    """With its line breaks again, if it is the last paste."""
    return _last_paste.get(text.strip(), text)
