"""Read and change single settings by their dotted keys, keeping the file's comments."""

import re
import tomllib
from typing import Any

from engram_store.errors import EngramError
from engram_store.home import Home, write_atomically
from engram_store.model.exclusions import with_variables_expanded
from engram_store.model.settings import (
    PriceSettings,
    Settings,
    config_text,
    flatten,
    no_such_setting,
    parse_settings,
    plain_cause,
)

_PRICE_KEY = re.compile(rf"(prices)\.(.+)\.({'|'.join(PriceSettings.__struct_fields__)})")
_BOOLEANS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def setting(settings: Settings, key: str) -> Any:
    known = flatten(settings)
    if key in known or key.startswith("keys."):
        return known.get(key, "")
    if _PRICE_KEY.fullmatch(key):
        return None
    raise EngramError(f"{no_such_setting(key)}. `engram config list` shows them all.")


def parse_value(key: str, text: str) -> object:
    """What `text` means for this key: only lists and numbers need TOML's syntax."""
    default = setting(Settings(), key)
    text = text.encode(errors="replace").decode()
    if isinstance(default, str):
        return text
    if isinstance(default, bool | None) and not _PRICE_KEY.fullmatch(key):
        return _BOOLEANS.get(text.lower(), text)
    try:
        value = tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError as error:
        if text.replace(" ", "").startswith(('["', "['")):
            raise EngramError(f"{key} was not changed: write a list as ['one', 'two'].") from error
        value = text
    if isinstance(default, list | tuple) and not isinstance(value, list):
        value = [text] if text else []
    if key.startswith("exclude."):  # a hook or the MCP server may run without the person's variables
        return [with_variables_expanded(each) if isinstance(each, str) else each for each in value]
    return value


def _key_parts(key: str) -> list[str]:
    """The names of bindings and of models can hold dots."""
    if price := _PRICE_KEY.fullmatch(key):
        return list(price.groups())
    return key.split(".", 1) if key.startswith("keys.") else key.split(".")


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
        *tables, name = _key_parts(key)
        table: Any = document
        for part in tables:
            table = table.setdefault(part, tomlkit.table())
            if not isinstance(table, dict):
                raise EngramError(f"{home.config}: {part} must be a table. Correct it there first.")
        if value is None:
            table.pop(name, None)
        else:
            table[name] = value
        try:
            parse_settings(tomlkit.dumps(document), home.config)
        except EngramError as error:
            raise EngramError(f"{key} was not changed: {plain_cause(error.__cause__ or error)}.") from error
        home.config.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_atomically(home.config, tomlkit.dumps(document).encode())
