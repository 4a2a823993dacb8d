"""What config.toml can say, and its defaults."""

import re
import tomllib
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from engram_store.errors import EngramError, UnreadableError
from engram_store.model.audit_settings import AuditSettings
from engram_store.model.decoding import decode_text

MODEL_AGENTS = ("claude", "codex", "gemini")

_PROSE = "Please fix the test that fails when we run it again."
_TYPE_NAMES = {
    "bool": "true or false",
    "str": "text in quotes",
    "int": "a whole number",
    "float": "a number",
    "array": "a list",
    "object": "a table",
}


class SettingsTable(Struct, forbid_unknown_fields=True):
    """A misspelt key is an error, since a switch that silently stays on is worse."""


class SessionSettings(SettingsTable):
    ingest: bool | None = None  # unset until the person has been asked
    retrieval: bool | None = None


class ExcludeSettings(SettingsTable):
    projects: list[str] = []  # names or paths
    paths: list[str] = []  # folders, files or glob patterns


class RedactionSettings(SettingsTable):
    patterns: list[str] = []

    def __post_init__(self) -> None:
        for pattern in self.patterns:
            try:
                regex = re.compile(pattern, re.MULTILINE)
            except (re.error, OverflowError, RecursionError) as error:
                raise ValueError(f"the pattern {pattern!r} is not a regular expression ({error})") from error
            # What is redacted is gone for good, so a slip such as .* must not get as far as the archive.
            group = regex.groupindex.get("secret", 0)
            if sum(len(match[group] or "") for match in regex.finditer(_PROSE)) > len(_PROSE) / 2:
                raise ValueError(f"the pattern {pattern!r} would erase most ordinary text")


class ModelSettings(SettingsTable):
    agent: str = ""  # used in place of a server
    agent_model: str = ""
    model: str = ""
    cheap_model: str = ""
    base_url: str = ""
    api_key_env: str = ""
    proxy: str = ""
    timeout: Annotated[float, Meta(gt=0)] = 60.0
    context_tokens: Annotated[int, Meta(ge=0)] = 0  # 0: sized to the model
    lookups: Annotated[int, Meta(ge=0, le=20)] = 4
    rewrite: bool = False

    def __post_init__(self) -> None:
        if self.agent not in ("", *MODEL_AGENTS):
            raise ValueError(f"agent must be one of {', '.join(MODEL_AGENTS)}")
        if 0 < self.context_tokens < 200:
            raise ValueError("context_tokens must be at least 200, or 0 to size it to the model")

    @property
    def is_set(self) -> bool:
        return bool(self.agent or self.model)


class SemanticSettings(SettingsTable):
    enabled: bool = False
    model: str = "Xenova/all-MiniLM-L6-v2"
    folder: str = ""  # holds the model's files; empty for engram's own


class HookSettings(SettingsTable):
    stop: bool = False
    prompt: bool = True
    cross_project: bool = False


class BackupSettings(SettingsTable):
    keep: Annotated[int, Meta(ge=0)] = 3  # 0: no automatic backups


class AppSettings(SettingsTable):
    theme: str = "auto"  # engram or engram-light, by the terminal's background
    watch: bool = True


Dollars = Annotated[float, Meta(ge=0, le=1e6)]


class PriceSettings(SettingsTable):
    """Dollars for a million tokens of one model. What is left out comes from its list price."""

    input: Dollars | None = None
    output: Dollars | None = None
    cache_read: Dollars | None = None
    cache_write: Dollars | None = None
    cache_write_1h: Dollars | None = None


class Settings(SettingsTable):
    sessions: SessionSettings = field(default_factory=SessionSettings)
    exclude: ExcludeSettings = field(default_factory=ExcludeSettings)
    redaction: RedactionSettings = field(default_factory=RedactionSettings)
    llm: ModelSettings = field(default_factory=ModelSettings)
    semantic: SemanticSettings = field(default_factory=SemanticSettings)
    hooks: HookSettings = field(default_factory=HookSettings)
    backup: BackupSettings = field(default_factory=BackupSettings)
    app: AppSettings = field(default_factory=AppSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
    keys: dict[str, str] = {}
    prices: dict[str, PriceSettings] = {}  # by model


def load_settings(path: Path) -> Settings:
    return parse_settings(config_text(path), path)


def load_exclusions(path: Path) -> ExcludeSettings:
    """Ignores mistakes in the other tables, so that an agent still gets its pins."""
    return parse_settings(
        config_text(path), path, ignored=set(Settings.__struct_fields__) - {"exclude"}
    ).exclude


def config_text(path: Path) -> str:
    try:
        return decode_text(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnreadableError as error:
        raise EngramError(f"{path} {error}.") from error
    except OSError as error:
        raise EngramError(f"Cannot read {path}: {error.strerror}.") from error


def parse_settings(text: str, path: Path, ignored: Container[str] = ()) -> Settings:
    try:
        tables = {name: table for name, table in tomllib.loads(text).items() if name not in ignored}
        return msgspec.convert(tables, Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise EngramError(f"{path}: {plain_cause(error)}. Correct it there.") from error


def plain_cause(error: BaseException) -> str:
    """A decoding error, reworded to use TOML's type names and the dotted key."""
    cause, _, key = str(error).removesuffix("`" if " - at `$." in str(error) else "").partition(" - at `$.")
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
        return no_such_setting(f"{key}.{unknown[1]}".lstrip("."))
    if expected := re.match(r"Expected `(\w+)[^`]*`( [<>]=? [\d.]+)?", cause):
        return f"{key} must be {_TYPE_NAMES.get(expected[1], expected[1])}{expected[2] or ''}"
    return f"{key}: {cause}" if key else cause


def no_such_setting(key: str) -> str:
    from difflib import get_close_matches

    known = flatten(Settings())
    close = [each for each in known if each.endswith(f".{key}")] or get_close_matches(key, known, 1)
    return f"there is no setting {key!r}" + (f" (did you mean {close[0]}?)" if close else "")


def flatten(settings: Settings) -> dict[str, Any]:
    return dict(_leaves(msgspec.to_builtins(settings), ""))


def _leaves(table: dict[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
