"""What config.toml can say, and its defaults."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct, field

from engram_store.errors import EngramError
from engram_store.settings_audit import AuditSettings


class Table(Struct, forbid_unknown_fields=True):
    """A misspelt key is an error, since a switch that silently stays on is worse."""


class SessionSettings(Table):
    ingest: bool | None = None  # unset until the person has been asked
    retrieval: bool | None = None


class ExcludeSettings(Table):
    projects: list[str] = []  # names or paths
    paths: list[str] = []  # folders, files or glob patterns


class RedactionSettings(Table):
    patterns: list[str] = []


class ModelSettings(Table):
    model: str = ""
    cheap_model: str = ""
    base_url: str = ""
    api_key_env: str = ""
    proxy: str = ""
    timeout: Annotated[float, Meta(gt=0)] = 60.0
    context_tokens: Annotated[int, Meta(ge=200)] = 3000
    rewrite: bool = False


class SemanticSettings(Table):
    enabled: bool = False
    model: str = "Xenova/all-MiniLM-L6-v2"
    folder: str = ""  # holds the model's files; empty for engram's own


class HookSettings(Table):
    stop: bool = False
    prompt: bool = False
    cross_project: bool = False


class AppSettings(Table):
    theme: str = "engram"
    watch: bool = True


class Settings(Table):
    sessions: SessionSettings = field(default_factory=SessionSettings)
    exclude: ExcludeSettings = field(default_factory=ExcludeSettings)
    redaction: RedactionSettings = field(default_factory=RedactionSettings)
    llm: ModelSettings = field(default_factory=ModelSettings)
    semantic: SemanticSettings = field(default_factory=SemanticSettings)
    hooks: HookSettings = field(default_factory=HookSettings)
    app: AppSettings = field(default_factory=AppSettings)
    audit: AuditSettings = field(default_factory=AuditSettings)
    keys: dict[str, str] = {}


def load_settings(path: Path) -> Settings:
    return parse_settings(config_text(path), path)


def config_text(path: Path) -> str:
    try:
        raw = path.read_bytes()
        return raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except (OSError, UnicodeError) as error:
        raise EngramError(f"Cannot read {path}: {error}. Save it as UTF-8, or remove it.") from error


def parse_settings(text: str, path: Path) -> Settings:
    try:
        tables: dict[str, Any] = tomllib.loads(text)
        return msgspec.convert(tables, Settings)
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        cause = str(error).replace("$.", "")
        raise EngramError(
            f"{path}: {cause}. Correct it there; `engram config list` shows the keys."
        ) from error
