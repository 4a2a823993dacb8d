"""What every reader needs: times, keys, and text with the injected parts taken out."""

import re
from codecs import BOM_UTF8
from datetime import UTC, datetime
from hashlib import blake2b
from urllib.parse import unquote

from engram_store.model.records import Event, Usage

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)

_YEAR_2200 = 7_258_118_400
_MAX_TOKENS = 1 << 40
_NAME = re.compile(r"[0-9A-Za-z_.:-]{1,128}")
_UNIQUE_NAME = re.compile(r"[0-9A-Za-z_.:-]{20,128}")
_NUMBER = re.compile(r"[0-9]+(?:\.[0-9]+)?")
_INJECTED_TAGS = ("system-reminder", "hook_context")  # what an agent or its hooks add to a message
_BLOB = re.compile(r"(?<![\w+/=-])[\w+/=-]{1000,}", re.ASCII)


def moment(stamp: str | float | None) -> float:
    """An ISO 8601 time, or epoch seconds or milliseconds, as seconds. 0 if it is none of those."""
    if isinstance(stamp, str):
        try:
            time = datetime.fromisoformat(stamp)
        except ValueError:
            return moment(float(stamp)) if _NUMBER.fullmatch(stamp) else 0.0
        seconds = (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    elif stamp and 0 < stamp < _YEAR_2200 * 1000:
        seconds = stamp / 1000 if stamp > _YEAR_2200 else float(stamp)
    else:
        return 0.0
    return seconds if 0 < seconds < _YEAR_2200 else 0.0


def digest(content: str | bytes) -> str:
    data = content.encode(errors="replace") if isinstance(content, str) else content
    return blake2b(data, digest_size=8).hexdigest()


def safe_id(native: str) -> str:
    """The id unchanged, or a hash of it if it could not be part of a ref."""
    return native if not native or _NAME.fullmatch(native) else digest(native)


def global_key(native: str, session_id: str) -> str:
    """A record's own id, prefixed with its session's if it is too short to be unique everywhere."""
    return native if _UNIQUE_NAME.fullmatch(native) else f"{session_id}:{safe_id(native)}"


def first_line(head: bytes) -> bytes:
    return head.removeprefix(BOM_UTF8).lstrip().partition(b"\n")[0]


def has_keys(json: bytes, *names: str) -> bool:
    """Whether some JSON, which may be cut short, has all of these keys at any depth."""
    return all(re.search(rb'"%s"\s*:' % name.encode(), json) for name in names)


def has_value(json: bytes, name: str, pattern: str) -> bool:
    return bool(re.search(rb'"%s"\s*:\s*"(?:%s)"' % (name.encode(), pattern.encode()), json))


def uri_path(uri: str) -> str:
    """The path in an editor's URI, such as `file:///c%3A/shop` or `vscode-remote://wsl+Ubuntu/home/me`."""
    scheme, separator, rest = uri.partition("://")
    host, slash, path = unquote(rest).partition("/")
    if not separator:
        path = uri
    elif host and scheme == "file":  # a network share
        path = f"//{host}/{path}"
    else:
        path = slash + path
    return path[1].upper() + path[2:] if re.match("/[A-Za-z]:", path) else path


def title_event(session_id: str, label: str, text: str, at: float = 0.0, about: str = "") -> Event:
    return Event(f"{session_id}:{label}:{digest(text + about)}", "title", at, text, label, about=about)


def unknown_event(key: str, at: float, label: str, raw: bytes, thread: str = "") -> Event:
    """Keep an unrecognised record as JSON, for a later version to read."""
    text = _BLOB.sub("[data]", raw.decode(errors="replace").strip())
    return Event(key, "unknown", at, without_own_output(text), label, thread)


def token_usage(
    model: str, read: int, written: int, cache_read: int, cache_write: int, cache_write_1h: int = 0
) -> Usage:
    """A count that is negative or absurd is taken as 0."""
    counts = read, written, cache_read, cache_write, min(cache_write_1h, cache_write)
    if min(counts) >= 0 and max(counts) < _MAX_TOKENS:
        return Usage(model, *counts)
    return Usage(model, *(count if 0 <= count < _MAX_TOKENS else 0 for count in counts))


def tagged(text: str, tag: str) -> str:
    """What stands between the first `<tag>` and the last `</tag>`."""
    _, opened, rest = text.partition(f"<{tag}>")
    inside, closed, _ = rest.rpartition(f"</{tag}>")
    return (inside if closed else rest).strip() if opened else ""


def without_spans(text: str, opening: str, closing: str) -> str:
    """The text less each span from `opening` to `closing`. An opening that is never closed stays."""
    kept, position = [], 0
    while (start := text.find(opening, position)) >= 0 and (end := text.find(closing, start)) >= 0:
        kept.append(text[position:start])
        position = end + len(closing)
    return "".join([*kept, text[position:]]) if kept else text


def without_own_output(text: str) -> str:
    """Remove engram's marked output, so that it is not stored again as a memory."""
    return without_spans(text, "<engram-memory", "</engram-memory>") if "<" in text else text


def without_injections(text: str) -> str:
    if "<" in text:
        for tag in _INJECTED_TAGS:
            text = without_spans(text, f"<{tag}>", f"</{tag}>")
        text = without_own_output(text)
    return text.strip()
