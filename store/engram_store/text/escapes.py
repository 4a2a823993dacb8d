"""Undo the escaping of text that was put inside an XML element."""


def xml_unescaped(text: str) -> str:
    """A text with a bare angle bracket was never escaped, so its entities are meant as written."""
    if "<" in text or ">" in text:
        return text
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
