"""Read and change single settings by their dotted keys, keeping the file's comments."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import msgspec

from engram_store.errors import EngramError
from engram_store.home import Home, write_atomically
from engram_store.settings import Settings, config_text, parse_settings

_BOOLEANS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def flatten(settings: Settings) -> dict[str, Any]:
    return dict(_leaves(msgspec.to_builtins(settings), ""))


def _leaves(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def setting(settings: Settings, key: str) -> Any:
    known = flatten(settings)
    if key in known or key.startswith("keys."):
        return known.get(key, "")
    from difflib import get_close_matches

    close = get_close_matches(key, known, 1)
    cure = f"Did you mean {close[0]}?" if close else "`engram config list` shows them all."
    raise EngramError(f"There is no setting {key!r}. {cure}")


def parse_value(key: str, text: str) -> object:
    """What `text` means for this key: only lists and numbers need TOML's syntax."""
    default = setting(Settings(), key)
    if isinstance(default, str):
        return text
    if default is None or isinstance(default, bool):
        return _BOOLEANS.get(text.lower(), text)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text
    if isinstance(default, list | tuple) and not isinstance(value, list):
        return [text] if text else []
    return value


def change_setting(home: Home, key: str, value: object) -> None:
    """Set a key, or return it to its default with None."""
    import tomlkit

    setting(Settings(), key)
    with home.lock("config"):
        text = config_text(home.config)
        try:
            document = tomlkit.parse(text)
        except tomlkit.exceptions.TOMLKitError as error:
            raise EngramError(f"{home.config}: {error}. Correct it there first.") from error
        *tables, name = key.split(".", 1) if key.startswith("keys.") else key.split(".")
        table: Any = document
        for part in tables:
            table = table.setdefault(part, tomlkit.table())
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
        _check(tomlkit.dumps(document), home, key)
        home.config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(home.config, tomlkit.dumps(document).encode())


def _check(text: str, home: Home, key: str) -> None:
    try:
        settings = parse_settings(text, home.config)
        for pattern in settings.redaction.patterns:
            re.compile(pattern)
    except (EngramError, re.error) as error:
        cause = str(error.__cause__ or error).replace("$.", "")
        raise EngramError(f"{key} was not changed: {cause}.") from error
