"""How this copy of engram was installed, to tell the person how to add an extra to it."""

import shlex
import sys
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec import Struct
from msgspec.json import decode

_PACKAGE = "engram-tui"


class _Vcs(Struct):
    vcs: str
    requested_revision: str = ""


class _Directory(Struct):
    editable: bool = False


class _Origin(Struct):
    """The direct_url.json that installers write (PEP 610)."""

    url: str
    vcs_info: _Vcs | None = None
    dir_info: _Directory | None = None


def install_command(extra: str) -> str:
    """The shell command that installs engram again, from the same clone or URL, with this extra."""
    origin = metadata.distribution(_PACKAGE).read_text("direct_url.json")
    return shlex.join([*_installer(), *_requirement(origin, extra)])


def _installer() -> list[str]:
    """`uv tool`, pipx and `uv venv` make environments that have no pip."""
    if Path(sys.prefix, "uv-receipt.toml").exists():
        return ["uv", "tool", "install", "--force"]
    if Path(sys.prefix, "pipx_metadata.json").exists():
        return ["pipx", "install", "--force"]
    if find_spec("pip"):
        return [sys.executable, "-m", "pip", "install"]
    return ["uv", "pip", "install", "--python", sys.executable]


def _requirement(direct_url: str | None, extra: str) -> list[str]:
    """Never the bare package name: engram is not on PyPI, so that could fetch a stranger's package."""
    if not direct_url:
        return [f"PATH/TO/CLONE[{extra}]"]
    origin = decode(direct_url, type=_Origin)
    if origin.dir_info:
        folder = f"{url2pathname(urlsplit(origin.url).path)}[{extra}]"
        return ["--editable", folder] if origin.dir_info.editable else [folder]
    url = origin.url
    if vcs := origin.vcs_info:
        url = f"{vcs.vcs}+{url}@{vcs.requested_revision}" if vcs.requested_revision else f"{vcs.vcs}+{url}"
    return [f"{_PACKAGE}[{extra}] @ {url}"]
