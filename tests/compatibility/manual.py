"""Pin new JSON keys and write the reference in docs/commands.md: `python -m tests.compatibility.manual`."""

import json
from pathlib import Path

import typer

from engram_tui.cli.parser import app
from tests.compatibility.json_keys import PINNED, pinned, printed

MANUAL = Path(__file__).parents[2] / "docs" / "commands.md"

_MARK = "<!-- The rest is written by `python -m tests.compatibility.manual`. -->"
_NOTED = {"array": "[]", "object": "{}"}


def commands(group=None, path=""):
    """Every command by its words, such as `pin add`, in the order of `--help`."""
    group = group or typer.main.get_command(app)
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if not command.hidden:
            yield path + name, command
            if hasattr(command, "list_commands"):
                yield from commands(command, f"{path}{name} ")


def manual():
    blocks, panel, keys = [MANUAL.read_text(encoding="utf-8").partition(_MARK)[0] + _MARK], None, pinned()
    for name, command in commands():
        if " " not in name and command.rich_help_panel != panel:
            panel = command.rich_help_panel
            blocks.append(f"## {panel}")
        if getattr(command, "invoke_without_command", True):
            blocks += _section(name, command, keys)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(name, command, keys):
    shown = [each for each in command.params if not each.hidden]
    usage = " ".join(["engram", name, *map(_usage, shown)])
    rows = [f"| `{_label(each)}` | {_meaning(each)} |" for each in shown if each.help and each.name != "json"]
    yield f"### {name}"
    yield f"```text\n{usage}\n```"
    yield command.help
    yield rows and "\n".join(["| Given | Meaning |", "|---|---|", *rows])
    if name in keys:
        first = next(other for other, _ in commands() if keys.get(other) == keys[name])
        yield _json(keys[name]) if first == name else f"JSON: as for `{first}`."


def _label(parameter):
    if parameter.param_type_name == "argument":
        name = (parameter.metavar or parameter.name.upper()).removesuffix("...").strip("[]")
        return f"{name}..." if parameter.nargs < 0 else name
    if parameter.secondary_opts:
        return " / ".join([parameter.opts[0], *parameter.secondary_opts])
    value = "" if parameter.is_flag else parameter.metavar or parameter.opts[0].lstrip("-").upper()
    return f"{parameter.opts[0]} {value}".strip()


def _usage(parameter):
    return _label(parameter) if parameter.required else f"[{_label(parameter)}]"


def _meaning(parameter):
    choices = ", ".join(f"`{each}`" for each in getattr(parameter.type, "choices", ()))
    value = parameter.opts[0] if parameter.default is True else parameter.default
    default = value and f"Default: `{value}`."
    return " ".join(filter(None, (parameter.help, choices and f"One of {choices}.", default))).replace(
        "|", r"\|"
    )


def _json(keys):
    members = {}
    for path, types in keys.items():
        parent, _, name = path.rpartition(".")
        if name != "schema_version" and not name.endswith("[]"):
            members.setdefault(parent, []).append(f"`{name}{_NOTED.get(types, '')}{'?' * ('null' in types)}`")
    rows = [
        f"| {f'`{parent}`' if parent else 'top'} | {' '.join(names)} |" for parent, names in members.items()
    ]
    return "\n".join(["| JSON | Keys |", "|---|---|", *rows])


def main():
    """A key that is pinned stays as it is, so this cannot make a failing test of the keys pass."""
    keys = pinned()
    for command, today in printed().items():
        keys[command] = today | keys.get(command, {})
    PINNED.write_text(json.dumps(keys, indent=1) + "\n", encoding="utf-8")
    MANUAL.write_text(manual(), encoding="utf-8")


if __name__ == "__main__":
    main()
