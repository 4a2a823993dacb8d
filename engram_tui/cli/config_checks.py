"""The values that `config set` refuses. Loading does not check them, so a file that holds one still works."""

import os
import re
from collections.abc import Callable

from engram_store.errors import EngramError

# A key can be a valid name too, but it has a long run of letters and digits that no name has.
_VARIABLE_NAME = re.compile(r"(?!\d)(?:_|(?>(?:[A-Za-z0-9]{1,19}|[A-Z]+)(?![^_])))*")


def check_value(key: str, value: str) -> None:
    """No message repeats an address or a variable's name, since either can hold a secret."""
    if key.startswith("keys."):
        fault = _binding_fault(key.removeprefix("keys."))
    else:
        fault = _FAULTS[key](value) if key in _FAULTS else ""
    if fault:
        raise EngramError(f"{key} was not changed: {fault}.")


def without_secret(key: str, value: object) -> object:
    """For printing, since a file may hold a key where its variable's name belongs."""
    is_pasted_key = key == "llm.api_key_env" and _variable_fault(str(value))
    return "[not shown: it is not a variable's name]" if is_pasted_key else value


def _binding_fault(binding_id: str) -> str:
    from difflib import get_close_matches

    import engram_tui.app  # noqa: F401  (it declares keys too)
    from engram_tui.screens.help import key_groups

    known = [row.id for rows in key_groups().values() for row in rows]
    if binding_id in known:
        return ""
    close = "".join(f" (did you mean keys.{each}?)" for each in get_close_matches(binding_id, known, 1))
    return f"no key has that id{close}. docs/keys.md lists them"


def _theme_fault(name: str) -> str:
    from engram_tui.ui import themes

    known = [themes.AUTO, *(each.name for each in themes.OFFERED)]
    return "" if name in known else f"there is no theme {name!r}. Choose one of {', '.join(known)}"


def _server_fault(address: str) -> str:
    from engram_tui.llm.endpoint import is_web_address

    is_usable = not address or is_web_address(address)
    return "" if is_usable else "give a web address, such as http://localhost:11434/v1"


def _proxy_fault(address: str) -> str:
    is_usable = not _server_fault(re.sub("^socks5h?:", "http:", address))
    return "" if is_usable else "give an address such as http://proxy:3128"


def _variable_fault(name: str) -> str:
    is_name = _VARIABLE_NAME.fullmatch(name) or name in os.environ
    return "" if is_name else "export the key in a variable and give that name, such as OPENROUTER_API_KEY"


_FAULTS: dict[str, Callable[[str], str]] = {
    "app.theme": _theme_fault,
    "llm.base_url": _server_fault,
    "llm.proxy": _proxy_fault,
    "llm.api_key_env": _variable_fault,
}
