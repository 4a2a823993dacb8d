"""engram config"""

from typing import Annotated

import typer
from msgspec.json import encode

from engram_store.home import Home
from engram_store.model.config import change_setting, parse_value, setting
from engram_store.model.exclusions import Exclusions
from engram_store.model.labels import counted
from engram_store.model.settings import Settings, flatten, load_settings
from engram_tui.cli.config_checks import check_value, without_secret
from engram_tui.cli.options import FREE_TEXT, Json
from engram_tui.cli.output import emit, say, table, warn

app = typer.Typer()
config = typer.Typer(help="Read and change settings.")
app.add_typer(config, name="config")


def _keys(incomplete: str) -> list[str]:
    return [key for key in flatten(Settings()) if key.startswith(incomplete)]


Key = Annotated[str, typer.Argument(help="Such as llm.model.", autocompletion=_keys)]


@config.command("get")
def get_setting(key: Key, json: Json = False) -> None:
    """Print one setting."""
    value = without_secret(key, setting(load_settings(Home.locate().config), key))
    if json:
        emit(key=key, value=value)
    else:
        say(_shown(value))


@config.command("set", context_settings=FREE_TEXT)
def set_setting(key: Key, value: Annotated[str, typer.Argument(help="Write a list as in TOML.")]) -> None:
    """Change one setting."""
    check_value(key, value)
    change_setting(Home.locate(), key, parse_value(key, value))
    if key == "redaction.patterns":
        warn("`engram reindex` applies it to what is already stored.")
    _refresh_wikis(key)
    if key.startswith("exclude."):
        _tell_what_is_hidden(key)


@config.command("unset")
def unset_setting(key: Key) -> None:
    """Return one setting to its default."""
    change_setting(Home.locate(), key, None)
    _refresh_wikis(key)


@config.command("list")
def list_settings(json: Json = False) -> None:
    """Print every setting, and where the file is."""
    path = Home.locate().config
    settings = {key: without_secret(key, value) for key, value in flatten(load_settings(path)).items()}
    if json:
        emit(path=str(path), settings=settings)
        return
    warn(f"From {path}")
    table([(key, _shown(value)) for key, value in settings.items()], ("cyan",))


def _refresh_wikis(key: str) -> None:
    """Compiled pages follow a change of the exclusions or of `sessions.retrieval` at once."""
    if key.startswith(("exclude.", "sessions.retrieval")) and Home.locate().archive.exists():
        from engram_store.memory import Memory
        from engram_tui.cli.upkeep import warn_of_wikis

        with Memory() as memory:
            memory.ingest.catch_up()
            warn_of_wikis(memory)


def _tell_what_is_hidden(key: str) -> None:
    """So that a misspelt entry does not pass for a working one."""
    from engram_store.memory import Memory

    def exclusions(entries: list[str]) -> Exclusions:
        return Exclusions.of(entries, []) if key == "exclude.projects" else Exclusions.of([], entries)

    home = Home.locate()
    if not (entries := setting(load_settings(home.config), key)):
        return
    if not home.archive.exists():
        warn(f"Nothing is stored yet, so {key} hides nothing. It applies to what is read from now on.")
        return
    with Memory() as memory:
        hidden = memory.hidden_by(exclusions(entries))
        calls = f" and {counted(len(hidden.call_ids), 'command')} elsewhere" if hidden.call_ids else ""
        warn(f"{key} hides {counted(len(hidden.documents), 'stored document')}{calls}.")
        for entry in entries:
            alone = memory.hidden_by(exclusions([entry]))
            if not (alone.documents or alone.call_ids):
                warn(f"{entry!r} matches no stored session or note. If you expected one, check its spelling.")


def _shown(value: object) -> str:
    if value is None:
        return "unset"
    return value if isinstance(value, str) else encode(value).decode()
