"""Key bindings. The footer, the help, the palette and the manual are all made from them."""

import re

from msgspec import Struct
from textual.binding import Binding, BindingType
from textual.keys import format_key

_NAMES = {"escape": "esc", "enter": "enter", "pageup": "pgup", "pagedown": "pgdn", "space": "space"}


class Key(Struct, frozen=True):
    keys: str  # Textual's names, with commas between
    action: str
    help: str
    footer: str = ""  # a word or two, if the key belongs in the footer
    priority: bool = False
    name: str = ""  # for its id, where the action does not tell it from another


def key_label(key: str) -> str:
    *modifiers, name = key.strip().split("+")
    return "+".join([*modifiers, _NAMES.get(name) or format_key(name)])


def _id_of(group: str, key: Key) -> str:
    name = key.name or key.action.removeprefix("app.").replace("(-1)", " back").replace("(1)", " on")
    return "_".join(re.findall(r"[a-z0-9]+", f"{group} {name}".lower()))


def bindings(group: str, *keys: Key) -> list[BindingType]:
    """Each gets the id by which `[keys]` in config.toml remaps it: its group and its action."""
    return [
        Binding(
            key.keys,
            key.action,
            key.footer or key.help,
            show=bool(key.footer),
            priority=key.priority,
            tooltip=key.help,
            id=_id_of(group, key),
            group=Binding.Group(group),
        )
        for key in keys
    ]
