import json
import shlex
import sys

import pytest

from engram_store.model.installation import install_command

CLONE = {"url": "file:///src/my%20engram", "dir_info": {}}
EDITABLE = {"url": "file:///src/engram", "dir_info": {"editable": True}}
GIT = {"url": "https://example.org/engram", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.mark.parametrize(
    ("marker", "origin", "command"),
    [
        ("uv-receipt.toml", CLONE, "uv tool install --force '/src/my engram[semantic]'"),
        ("uv-receipt.toml", EDITABLE, "uv tool install --force --editable '/src/engram[semantic]'"),
        (
            "pipx_metadata.json",
            GIT,
            "pipx install --force 'engram-tui[semantic] @ git+https://example.org/engram@v1'",
        ),
        ("pipx_metadata.json", None, "pipx install --force 'PATH/TO/CLONE[semantic]'"),
    ],
)
def test_the_hint_uses_the_installer_and_origin_of_this_copy(tmp_path, monkeypatch, marker, origin, command):
    installed = tmp_path / "engram_tui-1.dist-info"
    installed.mkdir()
    (installed / "METADATA").write_text("Name: engram-tui\nVersion: 1\n")
    if origin:
        (installed / "direct_url.json").write_text(json.dumps(origin))
    (tmp_path / marker).touch()
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert install_command("semantic") == command


def test_a_plain_environment_names_its_own_python(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    assert sys.executable in shlex.split(install_command("semantic"))
