import pytest

from engram_store.home import Home
from engram_store.model.config import change_setting

PASTED_KEYS = ["sk-ant-api03-" + "aB3x" * 8, "gsk_" + "aB3x" * 8, "aB3x" * 8]


@pytest.mark.parametrize(
    ("key", "value", "cure"),
    [
        ("app.theme", "plaid", "engram-light"),
        ("app.theme", "ansi-light", "engram-light"),
        ("keys.app_serch", "x", "did you mean keys.app_search?"),
        ("llm.base_url", "localhost:11434", "http://localhost:11434/v1"),
        ("llm.proxy", "proxy", "http://proxy:3128"),
        *(("llm.api_key_env", each, "export the key in a variable") for each in PASTED_KEYS),
    ],
)
def test_a_value_that_cannot_work_is_refused(engram, key, value, cure):
    refusal = engram.refusal("config", "set", key, value)
    assert cure in refusal
    assert "aB3x" not in refusal
    assert not Home.locate().config.exists()


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("app.theme", "nord"),
        ("app.theme", "auto"),
        ("keys.app_quit_anywhere", "ctrl+x"),
        ("llm.base_url", "http://[::1]:8080/v1"),
        ("llm.base_url", ""),
        ("llm.api_key_env", "my_key2"),
        ("llm.api_key_env", "MYCOMPANYOPENROUTERKEY"),
        ("llm.api_key_env", ""),
    ],
)
def test_a_value_that_can_work_is_kept(engram, key, value):
    engram("config", "set", key, value)
    assert engram.json("config", "get", key)["value"] == value


def test_a_file_that_holds_such_values_still_works_and_prints_no_key(engram):
    held = {"app.theme": "plaid", "keys.nope": "x", "llm.base_url": "foo", "llm.api_key_env": PASTED_KEYS[0]}
    for key, value in held.items():
        change_setting(Home.locate(), key, value)
    engram("config", "set", "llm.timeout", "5")
    for arguments in (["list"], ["list", "--json"], ["get", "llm.api_key_env"]):
        assert "aB3x" not in engram("config", *arguments).out
    for key in held:
        engram("config", "unset", key)
