"""Messages that are recorded in the person's name, though they are no request of theirs."""

import re

from engram_store.model.records import EventKind
from engram_store.patterns import regex

# Commands that change the agent's settings or show its state. No model answers them.
_SETTINGS_COMMAND = regex(
    r"/?(?:about|add-dir|agents|auth|chrome|clear|color|compact|compress|config|context|copy|cost|diff|doctor"
    r"|effort|exit|export|extensions|extra-usage|fast|feedback|help|hooks|ide|keybindings|login|logout|mcp"
    r"|memory|model|output-style|permissions|plugins?|privacy(?:-settings)?|quit|rate-limit-options"
    r"|release-notes|reload-plugins|remote-control|rename|resume|rewind|sandbox|settings|skills|stats|status"
    r"|tasks|terminal-setup|theme|todos|tools|upgrade|usage|vim|voice)(?!\S)"
)
_MOST_SETTING_WORDS = 3
_HOOK_OUTPUT = regex(
    r"Operation stopped by hook(?::|$)|<[a-z-]+-hook>"
    r"|[A-Z][A-Za-z]+(?::\S+)? (?:operation blocked by hook"
    r"|hook (?:feedback|success|blocking error|additional context|stopped continuation)):"
)
_PEER_TAGS = "teammate-message|agent-message|cross-session-message"
_PEER_START = regex(rf"(?:Another Claude session sent a message[^\n:]*:\s*)?<(?:{_PEER_TAGS})[\s>]")
_PEER_MESSAGE = regex(rf"<({_PEER_TAGS})((?:\s+[\w-]+=\"[^\"]*\")*)[^>]*>(.*?)(?:</\1>|\Z)", re.DOTALL)
_SENDER = re.compile(r'(?:teammate_id|from)="([^"]+)"')
_PEER_SIGNAL = re.compile(r'\{\s*"type"\s*:\s*"(?:idle_notification|shutdown_\w+|teammate_terminated)"')


def impostor(text: str) -> tuple[EventKind, str, str] | None:
    """The kind, label and text to store for such a message. None if it is the person's own."""
    if is_from_peer(text):
        report = _peer_report(text)
        return ("notice", "task", report) if report else ("notice", "peer", "A teammate stopped")
    if _HOOK_OUTPUT.match(text):
        return "notice", "hook", text
    words = text.split(maxsplit=_MOST_SETTING_WORDS) if text.startswith("/") else []
    if 0 < len(words) <= _MOST_SETTING_WORDS and is_settings_command(words[0]):
        return "notice", "setting", text
    return None


def is_settings_command(text: str) -> bool:
    return bool(_SETTINGS_COMMAND.match(text))


def is_from_peer(text: str) -> bool:
    """Whether a teammate agent or another session sent this."""
    return bool(_PEER_START.match(text))


def _peer_report(text: str) -> str:
    """Each message after its sender's name, less the signals that a teammate has gone idle or shut down."""
    reports = []
    for _, attributes, body in _PEER_MESSAGE.findall(text):
        sender = _SENDER.search(attributes)
        if body.strip() and not _PEER_SIGNAL.match(body.strip()):
            reports.append(f"{sender[1]}: {body.strip()}" if sender else body.strip())
    return "\n\n".join(reports)
