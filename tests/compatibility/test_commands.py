import pytest

from tests.compatibility.json_keys import pinned, printed
from tests.compatibility.manual import MANUAL, commands, manual

CURE = "Run `python -m tests.compatibility.manual`."


@pytest.mark.slow
def test_no_json_key_is_removed_or_retyped():
    today = printed()
    broken = {
        (command, key): (types, today[command].get(key))
        for command, keys in pinned().items()
        for key, types in keys.items()
        if not set(today[command].get(key, "gone").split("|")) <= set(types.split("|"))
    }
    assert not broken


def test_every_json_command_is_pinned():
    with_json = {
        name for name, command in commands() if any("--json" in each.opts for each in command.params)
    }
    assert set(pinned()) == with_json, f"Add the command to the tour in json_keys.py. {CURE}"
    assert all(keys["schema_version"] == "number" for keys in pinned().values())


def test_the_manual_is_current():
    assert MANUAL.read_text(encoding="utf-8") == manual(), CURE
