"""The .gitignore rules in force in a folder."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from engram_store.errors import UnreadableError
from engram_store.sources.notes.files import read_note

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class _Layer(Struct, frozen=True):
    spec: "GitIgnoreSpec"
    # A walked path becomes relative to this .gitignore by dropping `strip` characters and adding `prefix`.
    strip: int
    prefix: str


class IgnoreRules(Struct, frozen=True):
    layers: tuple[_Layer, ...] = ()  # innermost first

    @classmethod
    def above(cls, root: Path) -> "IgnoreRules":
        """The rules from above `root` in its repository, without any file that ignores `root` itself."""
        real = Path(os.path.realpath(root))
        layers = []
        for folder in _parents_in_repository(real):
            prefix = f"{real.relative_to(folder).as_posix()}/"
            if (lines := _read_lines(folder)) and not (spec := compile_patterns(lines)).match_file(prefix):
                layers.append(_Layer(spec, _prefix_length(root), prefix))
        return cls(tuple(layers))

    def within(self, folder: Path) -> "IgnoreRules":
        """These rules and those of the .gitignore in `folder`."""
        layer = _Layer(compile_patterns(_read_lines(folder)), _prefix_length(folder), "")
        return IgnoreRules((layer, *self.layers))

    def ignores(self, path: str, is_folder: bool) -> bool:
        suffix = "/" if is_folder else ""
        for layer in self.layers:
            verdict = layer.spec.check_file(layer.prefix + path[layer.strip :] + suffix).include
            if verdict is not None:
                return verdict
        return False


def compile_patterns(lines: Iterable[str]) -> "GitIgnoreSpec":
    """Skips invalid patterns, as git does."""
    from pathspec import GitIgnoreSpec

    def is_valid(line: str) -> bool:
        try:
            GitIgnoreSpec.from_lines([line])
        except (ValueError, re.error):
            return False
        return True

    return GitIgnoreSpec.from_lines(filter(is_valid, lines))


def _parents_in_repository(folder: Path) -> list[Path]:
    chain = [folder, *folder.parents]
    top = next((n for n, each in enumerate(chain) if os.access(each / ".git", os.F_OK)), 0)
    return chain[1 : top + 1]


def _read_lines(folder: Path) -> list[str]:
    try:
        return read_note(folder / ".gitignore").splitlines()
    except UnreadableError:
        return []


def _prefix_length(folder: Path) -> int:
    return len(str(folder).rstrip(os.sep)) + 1
