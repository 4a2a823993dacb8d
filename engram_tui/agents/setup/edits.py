"""Change another program's settings file: atomically, with a backup, and in the file's own style."""

import json
import re
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.home import OWNER_ONLY, write_atomically

Json = dict[str, Any]

_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)


class SettingsEdit(Struct, frozen=True):
    """`edit` takes the file's text, "" if there is none, and gives the new text. It undoes `opposite`."""

    path: Path
    summary: list[str]
    edit: Callable[[str], str]
    optional: bool = False
    opposite: Callable[[str], str] | None = None

    def __str__(self) -> str:
        return "\n  ".join([str(self.path), *self.summary])

    @property
    def backup(self) -> Path:
        return self.path.with_name(f"{self.path.name}.engram-backup")

    def is_needed(self) -> bool:
        text = read_text(self.path)
        return self._edited(text) != text

    def apply(self) -> None:
        """The file is read again, since a running agent may have written it while the person was asked."""
        text, exists = read_text(self.path), self.path.exists()
        edited = self._original(text) or self._edited(text)
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            if exists:
                write_atomically(self.backup, text.encode())
            if edited or self.path.is_symlink():
                mode = stat.S_IMODE(self.path.stat().st_mode) if exists else OWNER_ONLY
                # JSON can hold half an emoji, which only its escape can write.
                write_atomically(self.path, edited.encode("utf-8", "backslashreplace"))
                self.path.chmod(mode)
            else:
                self.path.unlink(missing_ok=True)
        except OSError as error:
            raise EngramError(
                f"Cannot write {self.path}: {error.strerror}. Check its permissions."
            ) from error

    def _original(self, text: str) -> str:
        """The backup, if nothing but the opposite change has happened since: it has the person's layout."""
        with suppress(EngramError, ValueError, RecursionError):
            before = read_text(self.backup)
            if self.opposite and self.opposite(before) == text and self.edit(before) == before:
                return before
        return ""

    def _edited(self, text: str) -> str:
        try:
            return self.edit(text)
        except (ValueError, RecursionError) as error:
            raise EngramError(
                f"{self.path} was left as it is: {error}. Correct it, then try again."
            ) from error


def read_text(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", "it is not UTF-8")
        raise EngramError(f"Cannot read {path}: {cause}. Correct that, then try again.") from error


def parse_object(text: str) -> Json:
    try:
        parsed = json.loads(text.removeprefix("\ufeff").strip() or "{}")
    except json.JSONDecodeError as error:
        raise ValueError(f"line {error.lineno} is not valid JSON ({error.msg})") from error
    if not isinstance(parsed, dict):
        raise ValueError("it does not hold a JSON object")
    return parsed


def json_edit(change: Callable[[Json], None]) -> Callable[[str], str]:
    """Turn a function that changes a parsed object in place into an edit of the file's text."""

    def edit(text: str) -> str:
        settings = parse_object(text)
        change(settings)
        if settings == parse_object(text):
            return text
        indent = _INDENT.search(text)
        written = json.dumps(settings, indent=indent[0] if indent else 2, ensure_ascii=False)
        ending = "\n" if not text or text.endswith("\n") else ""
        return with_line_ends_of(text, written + ending)

    return edit


def section(settings: Json, name: str) -> Json:
    found = settings.get(name) or {}
    if not isinstance(found, dict):
        raise ValueError(f"{name} is not an object")
    return found


def put(settings: Json, name: str, key: str, value: object) -> None:
    """Set a key in a section. An empty value removes the key, and the section if that empties it."""
    updated = settings[name] = section(settings, name) | {key: value}
    if not value:
        del updated[key]
    if not updated:
        del settings[name]


def with_line_ends_of(original: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in original else text
