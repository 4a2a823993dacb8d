"""Tool calls as actions, for the many agents whose tools differ only in the spelling of their names."""

import re
import shlex
from typing import Any

from engram_store.model.records import Action
from engram_store.sources import actions
from engram_store.sources.actions import Call, Expect, objects, text_at
from engram_store.sources.decoding import json_object

# Tools' names, in lower case and without separators.
_SHELLS = frozenset(
    {"bash", "shell", "powershell", "execute", "executecommand", "runcommands", "runshellcommand"}
    | {"shellcommand", "runterminalcmd", "runterminalcommandv2", "runinterminal"}
)
_EDITORS = frozenset(
    {"edit", "editor", "editfile", "editfilev2", "multiedit", "replace", "searchreplace", "strreplace"}
    | {"strreplaceeditor", "editnotebook", "write", "writefile", "create", "createfile"}
    | {"delete", "deletefile"}
)
_PATCHERS = frozenset({"applypatch", "patch"})
_READERS = frozenset({"read", "view", "readfile", "readfilev2", "readfiles"})
_DELEGATORS = frozenset({"task", "taskv2", "agent", "subagent", "spawnagent", "newtask", "oracle"})
_TASK_LISTS = frozenset({"todowrite", "updatetodo", "updatetodolist"})
_PLANS = frozenset({"createplan", "exitplanmode", "exitspecmode"})
_QUESTIONS = frozenset({"question", "askuser", "askquestion", "askuserquestion", "askfollowupquestion"})
_BOOKKEEPING = _TASK_LISTS | {"todoread", "skill", "skills", "reportintent", "readmanyfiles"}

# Arguments' names.
_PATH = ("file_path", "filePath", "path", "target_file", "targetFile", "absolute_path", "target_notebook")
_FOLDER = ("workdir", "cwd", "working_directory", "directory")
_OLD = ("old_string", "oldString", "old_str", "old_text", "oldText")
_NEW = ("new_string", "newString", "new_str", "new_text", "newText")
_WHOLE = ("content", "contents", "file_text", "code_edit", "streamingContent")

_SEARCH_REPLACE = re.compile(
    r"^(?:<{5,9}|-{5,9}) SEARCH>?[ \t]*\n(?::start_line:.*\n(?::end_line:.*\n)?-{5,9}\n)?"
    r"((?:(?!={5,9}[ \t]*$|[<-]{5,9} SEARCH).*\n)*+)={5,9}[ \t]*\n"
    r"((?:(?![>+]{5,9} REPLACE|[<-]{5,9} SEARCH).*\n)*+)[>+]{5,9} REPLACE.*",
    re.MULTILINE,
)


def calls_of(tool: str, given: object, cwd: str) -> list[Call]:
    """At least one action: a call can run several commands, or edit several files.

    `given` holds the arguments: an object, its JSON, or for a patch the bare text.
    """
    name, arguments = _plain_name(tool), json_object(given)
    calls: list[Call] = []
    if name in _SHELLS:
        folder = actions.absolute(text_at(arguments, *_FOLDER), cwd)
        calls = [(actions.command_action(tool, command, folder), "") for command in _commands(arguments)]
    elif name in _PATCHERS:
        patch = text_at(arguments, "input", "patch", "patchText") or (given if isinstance(given, str) else "")
        calls = actions.patch_calls(tool, patch, cwd)
    elif name in _READERS or (name in _EDITORS and arguments.get("command") == "view"):
        files = objects(arguments.get("files")) or [arguments]
        calls = [(Action(tool, "read", _path(file, cwd)), "") for file in files]
    return calls or [_single_call(tool, name, arguments, cwd)]


def expectation(call: Action) -> Expect:
    return "quiet" if _plain_name(call.tool) in _BOOKKEEPING else actions.expectation(call)


def search_replace_blocks(text: str) -> list[re.Match[str]]:
    """The SEARCH/REPLACE blocks of Aider, Cline and Roo. The two groups are the old and the new text."""
    return list(_SEARCH_REPLACE.finditer(text))


def unified_diff_call(tool: str, path: str, diff: str) -> Call:
    """An edit from a diff of one file, with or without its header."""
    first_hunk = re.search(r"^@@", diff, re.MULTILINE)
    return actions.diff_call(tool, path, diff[first_hunk.start() :] if first_hunk else diff)


def _single_call(tool: str, name: str, arguments: dict[str, Any], cwd: str) -> Call:
    if name in _EDITORS:
        edits = objects(arguments.get("edits")) or objects(arguments.get("changes")) or [arguments]
        replacements = [(text_at(edit, *_OLD), text_at(edit, *_NEW, *_WHOLE)) for edit in edits]
        return actions.edit_call(tool, _path(arguments, cwd), replacements)
    if name in _DELEGATORS:
        purpose = text_at(arguments, "description", "subagent_type", "agent_type", "mode")
        return Action(tool, "delegate", purpose), text_at(arguments, "prompt", "task", "content")
    if name in _TASK_LISTS:
        return actions.task_list_action(tool, arguments.get("todos"), arguments.get("merge") is True), ""
    if name in _PLANS:
        return Action(tool, "plan"), text_at(arguments, "plan")
    if name in _QUESTIONS:
        asked = objects(arguments.get("questions")) or [arguments]
        return actions.question_action(tool, list(map(_question, asked))), ""
    return actions.other_action(tool, arguments), ""


def _plain_name(tool: str) -> str:
    return tool.lower().replace("_", "").replace("-", "")


def _path(arguments: dict[str, Any], cwd: str) -> str:
    return actions.absolute(text_at(arguments, *_PATH, "relativeWorkspacePath"), cwd)


def _commands(arguments: dict[str, Any]) -> list[str]:
    listed = arguments.get("commands")
    return [_command_line(each) for each in (listed if isinstance(listed, list) else [listed or arguments])]


def _command_line(command: object) -> str:
    if isinstance(command, str):
        return command
    fields = json_object(command)
    words = fields.get("args")
    tail = shlex.join(map(str, words)) if isinstance(words, list) else ""
    return f"{text_at(fields, 'command', 'cmd')} {tail}".strip()


def _question(asked: dict[str, Any]) -> dict[str, Any]:
    """The question in the shape that `question_action` takes. Some agents give options as bare text."""
    given = asked.get("options") or asked.get("choices")
    options = given if isinstance(given, list) else []
    return {
        "question": text_at(asked, "question", "prompt", "questionnaire"),
        "options": [{"label": option} if isinstance(option, str) else option for option in options],
    }
