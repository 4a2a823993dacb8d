"""Change another program's settings file: atomically, with a backup, and in the file's own style."""

import json
import re
import stat
from collections.abc import Callable, MutableMapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

from engram_store.errors import EngramError
from engram_store.home import OWNER_ONLY, write_atomically
from engram_store.text import jsonc

Json = dict[str, Any]
Edit = Callable[[str], str]  # takes a file's text, "" if there is none, and gives the new text
Change = Callable[[Json], None]  # changes a file's parsed settings in place

_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)
_OWN_FILE = "Written by `engram setup`, which replaces or removes this file."


class SettingsEdit(Struct, frozen=True):
    """A change to one file. `edit` undoes `opposite`."""

    path: Path
    summary: list[str]
    edit: Edit
    question: str = ""  # for a change that is optional, and asked about by itself
    opposite: Edit | None = None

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
            if exists and _OWN_FILE not in text:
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
            if self.opposite and self.edit(before) == before:
                return before if self.edit(self.opposite(before)) == self.edit(text) else ""
        return ""

    def _edited(self, text: str) -> str:
        try:
            return self.edit(text)
        except (ValueError, RecursionError) as error:
            raise EngramError(
                f"{self.path} was left as it is: {error}. Correct it, then try again."
            ) from error


def apply_all(changes: list[SettingsEdit]) -> list[Path]:
    """Write each file once, so that its backup holds it as it was before any of the changes."""
    paths = list(dict.fromkeys(change.path for change in changes))
    for path in paths:
        own = [change for change in changes if change.path == path]
        opposites = [change.opposite for change in own if change.opposite]
        edit = partial(_in_turn, [change.edit for change in own])
        SettingsEdit(path, [], edit, opposite=partial(_in_turn, opposites) if opposites else None).apply()
    return paths


def _in_turn(edits: list[Edit], text: str) -> str:
    for edit in edits:
        text = edit(text)
    return text


def own_file_change(
    path: Path, comment: str, content: str, summary: str, remove: bool, question: str = ""
) -> SettingsEdit:
    """Write or delete a file that is all engram's. `comment` is what starts a comment in its language."""

    def install(text: str) -> str:
        if text and _OWN_FILE not in text:
            raise ValueError("engram did not write it")
        return f"{comment} {_OWN_FILE}\n{content}"

    if remove:
        return SettingsEdit(path, ["- this file"], lambda text: "" if _OWN_FILE in text else text)
    return SettingsEdit(path, [f"+ {summary}"], install, question)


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


def json_edit(change: Change) -> Edit:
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


def jsonc_edit(change: Change) -> Edit:
    """For an agent that allows comments in its JSON."""

    def edit(text: str) -> str:
        plain = jsonc.plain_json(text)
        if plain == text or not plain.strip():
            return json_edit(change)(text)
        settings = parse_object(plain)
        change(settings)
        if settings == parse_object(plain):
            return text
        return with_line_ends_of(text, jsonc.patched(text.replace("\r\n", "\n"), settings))

    return edit


def toml_edit(change: Change) -> Edit:
    def edit(text: str) -> str:
        import tomllib

        import tomlkit

        plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
        settings = tomllib.loads(plain)  # unlike tomlkit, it raises only ValueError
        document = tomlkit.parse(plain)
        change(settings)
        if settings == tomllib.loads(plain):
            return text
        _update_table(document, settings)
        written = tomlkit.dumps(document)
        if tomllib.loads(written) != settings:
            raise ValueError("its layout cannot take the change")
        return with_line_ends_of(text, written)

    return edit


def _update_table(table: MutableMapping[str, Any], wanted: Json) -> None:
    """Touch only the keys that differ, so that the others keep their comments and layout."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(table.get(key), dict) and isinstance(value, dict):
            _update_table(table[key], value)
        elif table.get(key) != value:
            table[key] = value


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
