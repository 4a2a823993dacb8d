"""engram config"""

from typing import Annotated

import typer
from msgspec.json import encode

from engram_store.home import Home
from engram_store.model.config import change_setting, parse_value, setting
from engram_store.model.settings import Settings, flatten, load_settings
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
    value = setting(load_settings(Home.locate().config), key)
    if json:
        emit(key=key, value=value)
    else:
        say(_shown(value))


@config.command("set", context_settings=FREE_TEXT)
def set_setting(key: Key, value: Annotated[str, typer.Argument(help="Write a list as in TOML.")]) -> None:
    """Change one setting."""
    change_setting(Home.locate(), key, parse_value(key, value))
    if key == "redaction.patterns":
        warn("`engram reindex` applies it to what is already stored.")
    _refresh_wikis(key)


@config.command("unset")
def unset_setting(key: Key) -> None:
    """Return one setting to its default."""
    change_setting(Home.locate(), key, None)
    _refresh_wikis(key)


@config.command("list")
def list_settings(json: Json = False) -> None:
    """Print every setting, and where the file is."""
    path = Home.locate().config
    settings = flatten(load_settings(path))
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


def _shown(value: object) -> str:
    if value is None:
        return "unset"
    return value if isinstance(value, str) else encode(value).decode()
