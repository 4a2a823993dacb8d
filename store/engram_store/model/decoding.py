"""The text of a file, however it was saved: notes, pasted conversations and config.toml."""

import re

from engram_store.errors import UnreadableError

# chardet is given a choice of the encodings that people use, since the rare ones only mislead it.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"),
    *("cp1252", "cp932", "euc-jp", "gb18030", "big5", "cp949"),
)
# Others join the choice only on some evidence, or a lone "£5" in cp1252 passes for Cyrillic and "naïve"
# for Czech: a word in another alphabet, or six accented letters.
_ENCODINGS_BY_EVIDENCE = {
    re.compile(rb"[\xa1-\xff]{3}"): ("cp1251", "koi8-r", "koi8-u", "cp1253", "cp1255", "cp1256", "cp874"),
    re.compile(rb"\A(?:[^\xb0-\xff]*+.){6}", re.DOTALL): ("cp1250", "cp1254"),
}

_PADDING = re.compile(rb"(?:\0\0\0\0){2,}")  # left by a crash; in fours, so UTF-16 and UTF-32 stay aligned
_CONTROL_BYTES = bytes([*range(0x01, 0x09), *range(0x0E, 0x20)])
_STRAY_BYTES = range(0xDC80, 0xDD00)  # where "surrogateescape" puts the bytes that are not UTF-8
_AS_CP1252 = {code: bytes([code & 0xFF]).decode("cp1252", "replace") for code in _STRAY_BYTES}


def decode_text(raw: bytes) -> str:
    """With "\\n" line ends, and no byte order mark or NULs. Raises UnreadableError for binary data."""
    raw = _PADDING.sub(b"", raw)
    encoding = _encoding_of(raw)
    if encoding is None:
        raise UnreadableError("holds binary data, not text; save it as UTF-8 or rename it")
    if encoding == "utf-8":
        text = raw.decode("utf-8", "surrogateescape").translate(_AS_CP1252)
    else:
        text = raw.decode(encoding, "replace")
    return text.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _encoding_of(raw: bytes) -> str | None:
    """What is nearly all UTF-8 is UTF-8: chardet would read a whole file as Cyrillic for one stray byte."""
    valid = raw.decode("utf-8", "ignore")
    strays = len(raw) - len(valid.encode())
    accents = len(valid) - len(valid.encode("ascii", "ignore"))
    if raw.rstrip(b"\0").count(0) < 2 and accents >= 2 * strays:
        is_mostly_controls = 2 * len(raw.translate(None, _CONTROL_BYTES)) < len(raw)
        return None if is_mostly_controls else "utf-8"
    import chardet

    choice = list(_ENCODINGS)
    for evidence, encodings in _ENCODINGS_BY_EVIDENCE.items():
        choice += encodings if evidence.search(raw) else ()
    found = chardet.detect(raw, max_bytes=len(raw), include_encodings=choice, compat_names=False)
    return found["encoding"]
