"""Find what a reply proposed for a file, once Aider says that it applied an edit to it."""

from collections.abc import Iterator

from engram_store.sources import actions
from engram_store.sources.actions import Call
from engram_store.sources.agents.aider.history import fences
from engram_store.sources.tool_calls import search_replace_blocks, unified_diff_call

_TOOL = "edit"


def applied_edit(reply: str, name: str, cwd: str) -> Call:
    """From SEARCH/REPLACE blocks, a unified diff or the whole file. Failing those, only the path is known."""
    path, lines = actions.absolute(name, cwd), reply.split("\n")
    if replacements := list(_replacements(reply, name)):
        return actions.edit_call(_TOOL, path, replacements)
    diffs, whole = [], ""
    for opening, closing in fences(lines):
        body = lines[opening + 1 : closing]
        if body[1:2] and body[1].startswith("+++ ") and _names(body[1], name):
            diffs += body[2:]
        elif opening and _names(lines[opening - 1], name):
            whole = "\n".join(body)
    if diffs:
        return unified_diff_call(_TOOL, path, "\n".join(diffs))
    return actions.edit_call(_TOOL, path, [("", whole)])


def _replacements(reply: str, name: str) -> Iterator[tuple[str, str]]:
    """A block's path stands above or just inside its fence. Without one it is for the last block's file."""
    done, is_for_file = 0, False
    for block in search_replace_blocks(reply):
        between = reply[done : block.start()].split("\n")
        above = [line for line in between if line.strip() and not line.startswith(("```", "<"))]
        if above and (_names(above[-1], name) or len(above[-1].split()) == 1):
            is_for_file = _names(above[-1], name)
        if is_for_file:
            yield block[1], block[2]
        done = block.end()


def _names(line: str, name: str) -> bool:
    """Models decorate a path, or give only its end."""
    written = line.removeprefix("+++ ").strip(" #*`:").replace("\\", "/").removeprefix("b/")
    return bool(written) and f"/{name}".replace("\\", "/").endswith(f"/{written}")
