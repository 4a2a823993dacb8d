"""The chats in the Cursor editor's database as events. Only the keys of conversations are selected."""

import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from sqlite3 import Connection
from typing import Any
from zlib import crc32

from engram_store.errors import UnreadableError
from engram_store.model.records import Outcome, Session
from engram_store.sources import actions
from engram_store.sources.actions import Call, text_at
from engram_store.sources.agent import ReadCursor, Records
from engram_store.sources.agents.cursor import DATABASE_NAME
from engram_store.sources.agents.cursor.schema import (
    CursorBubble,
    CursorComposer,
    CursorComposerList,
    CursorRequestContext,
    CursorTool,
)
from engram_store.sources.common import digest, global_key, moment, safe_id, uri_path
from engram_store.sources.decoding import LenientDecoder, json_object
from engram_store.sources.documents import workspace_folder
from engram_store.sources.foreign_database import open_foreign
from engram_store.sources.recorder import NO_MESSAGE, Recorder, exit_outcome
from engram_store.sources.tool_calls import calls_of

_TABLE = "cursorDiskKV"
_PERSON, _AGENT = 1, 2
_OUTCOMES: dict[str, Outcome] = {"completed": "ok", "error": "failed", "cancelled": "refused"}
_FILE_VERSION = "composer.content."  # leads the key of a row that holds a file before or after an edit
_PROJECT_ROOT = re.compile(r'"directoryTreeRoot"\s*:\s*(\{\s*"absPath"\s*:\s*"(?:[^"\\]|\\.)*+")')

_COMPOSER = LenientDecoder(CursorComposer)
_COMPOSERS = LenientDecoder(CursorComposerList)
_BUBBLE = LenientDecoder(CursorBubble)
_CONTEXT = LenientDecoder(CursorRequestContext)


def read_database(path: Path, cursor: ReadCursor) -> Records:
    with open_foreign(path, [_TABLE]) as connection:
        yield from _CursorDatabase(connection, path, cursor).changed_chats()


def holds_chat(database: Path, chat_id: str) -> bool:
    """A database that is locked just now raises OSError, so that the question is asked again."""
    with suppress(FileNotFoundError, UnreadableError), open_foreign(database, [_TABLE]) as connection:
        chat = _COMPOSER.read(_value(connection, f"composerData:{chat_id}"))
        return bool(chat and (chat.conversation or _keys(connection, f"bubbleId:{chat_id}")))
    return False


def _keys(connection: Connection, prefix: str) -> list[str]:
    """Those under `prefix:`, the last written last. The range is answered from the index alone."""
    sql = f"SELECT key FROM {_TABLE} WHERE key > ? AND key < ? ORDER BY +rowid"
    return [key for (key,) in connection.execute(sql, (f"{prefix}:", f"{prefix};")).fetchall()]


def _value(connection: Connection, key: str) -> bytes:
    rows = connection.execute(f"SELECT CAST(value AS BLOB) FROM {_TABLE} WHERE key = ?", [key]).fetchall()
    return (rows[0][0] if rows else None) or b""


class _CursorDatabase:
    def __init__(self, connection: Connection, path: Path, cursor: ReadCursor) -> None:
        self._connection = connection
        self._path = path
        self._cursor = cursor

    def changed_chats(self) -> Records:
        seen, changed = self._cursor.state.setdefault("versions", {}), []
        for key in _keys(self._connection, "composerData"):
            chat_id, row = key.partition(":")[2], _value(self._connection, key)
            bubbles = _keys(self._connection, f"bubbleId:{chat_id}")
            latest = _value(self._connection, bubbles[-1]) if bubbles else b""
            version = crc32(latest, crc32(row, len(bubbles)))
            if row and seen.get(digest(chat_id)) != version:
                seen[digest(chat_id)] = version
                if chat := _COMPOSER.read(row):
                    changed.append((chat_id, chat, bool(bubbles)))
                else:
                    self._cursor.skip(self._path, f"{safe_id(chat_id)}: its row is not valid JSON")
        changed.sort(key=lambda each: bool(each[1].subagent_info.parent_composer_id))
        for chat_id, chat, has_bubbles in changed:
            if chat.conversation or chat.full_conversation_headers_only:
                yield from self._chat(chat_id, chat)
            elif has_bubbles:
                self._cursor.skip(self._path, f"{safe_id(chat_id)}: {NO_MESSAGE}")

    def _chat(self, chat_id: str, chat: CursorComposer) -> Records:
        bubbles, parent_id = (
            chat.conversation or self._bubbles(chat_id, chat),
            chat.subagent_info.parent_composer_id,
        )
        cwd = self._folder(parent_id or chat_id, chat, bubbles)
        session = Session(
            safe_id(parent_id or chat_id), "cursor", cwd, transcript="" if parent_id else str(self._path)
        )
        recorder, model = Recorder(session, chained=True), chat.model_config.model_name
        recorder.at, recorder.thread = moment(chat.created_at), safe_id(chat_id) if parent_id else ""
        for number, bubble in enumerate(bubbles):
            key = global_key(bubble.bubble_id or str(number), safe_id(chat_id))
            recorder.at, model = (
                moment(bubble.created_at) or recorder.at,
                bubble.model_info.model_name or model,
            )
            if bubble.type == _PERSON and not bubble.is_simulated_msg:
                recorder.prompt(key, bubble.text)
            elif bubble.type == _AGENT and not bubble.is_thought:
                recorder.say(key, "reply", bubble.text)
            if bubble.tool_former_data.name:
                self._tool(recorder, f"{key}.call", bubble.tool_former_data)
            recorder.usage(key, model, bubble.token_count.input_tokens, bubble.token_count.output_tokens)
        if recorder.has_messages:
            recorder.title(chat.name)
        else:
            self._cursor.skip(self._path, f"{safe_id(chat_id)}: {NO_MESSAGE}")
        yield from recorder.records()

    def _bubbles(self, chat_id: str, chat: CursorComposer) -> list[CursorBubble]:
        """In the order of the chat's headers. A row that they do not name was edited away."""
        bubbles, headers = [], chat.full_conversation_headers_only
        for header in headers:
            if bubble := _BUBBLE.read(_value(self._connection, f"bubbleId:{chat_id}:{header.bubble_id}")):
                bubble.bubble_id, bubble.type = header.bubble_id, bubble.type or header.type
                bubbles.append(bubble)
        if bubbles and (lost := len(headers) - len(bubbles)):
            self._cursor.skip(
                self._path, f"{safe_id(chat_id)}: {lost} of its messages are missing or not valid JSON"
            )
        return bubbles

    def _tool(self, recorder: Recorder, key: str, tool: CursorTool) -> None:
        result = json_object(tool.result)
        calls = self._calls(tool, result, recorder.session.cwd)
        outcome = _OUTCOMES.get(tool.status, "unknown")
        if tool.user_decision == "rejected" or result.get("rejected") is True:
            outcome = "refused"
        elif outcome == "ok":
            outcome = exit_outcome(result.get("exitCodeV2", result.get("exitCode")))
        error = text_at(json_object(tool.error), "modelVisibleErrorMessage", "clientVisibleErrorMessage")
        plain = tool.result if isinstance(tool.result, str) and not tool.result.startswith("{") else ""
        recorder.act(key, key, calls)
        recorder.result(key, outcome, text_at(result, "output") or error or plain)

    def _calls(self, tool: CursorTool, result: dict[str, Any], cwd: str) -> list[Call]:
        arguments = json_object(tool.params) | json_object(tool.raw_args)
        is_bare_patch = isinstance(tool.raw_args, str) and tool.raw_args.startswith("*** Begin Patch")
        calls = calls_of(tool.name, tool.raw_args if is_bare_patch else arguments, cwd)
        before, after = (
            self._file_version(text_at(result, name)) for name in ("beforeContentId", "afterContentId")
        )
        return [actions.edit_call(tool.name, calls[0][0].target, [(before, after)])] if after else calls

    def _file_version(self, key: str) -> str:
        return _value(self._connection, key).decode(errors="replace") if key.startswith(_FILE_VERSION) else ""

    def _folder(self, chat_id: str, chat: CursorComposer, bubbles: list[CursorBubble]) -> str:
        """A chat may name no folder. The search for it opens many files, so its result is kept."""
        named = [
            chat.workspace_identifier.uri.path,
            *(uri for each in bubbles for uri in each.workspace_uris),
        ]
        if uri := next(filter(None, named), ""):
            return uri_path(uri)
        found: dict[str, str] = self._cursor.state.setdefault("folders", {})
        if not found.get(name := digest(chat_id)):
            found[name] = self._workspace_folders.get(chat_id) or self._listed_root(chat_id)
        return found[name]

    @cached_property
    def _workspace_folders(self) -> dict[str, str]:
        """By chat, from each workspace's own database."""
        folders: dict[str, str] = {}
        sql = "SELECT value FROM ItemTable WHERE key IN ('composer.composerData', 'composer.composerHeaders')"
        for database in sorted(self._path.parent.parent.glob(f"workspaceStorage/*/{DATABASE_NAME}")):
            folder = workspace_folder(database.parent)
            with suppress(OSError, UnreadableError), open_foreign(database, ["ItemTable"]) as connection:
                for (row,) in connection.execute(sql).fetchall():
                    listed = _COMPOSERS.read(row) or CursorComposerList()
                    ids = [
                        *(each.composer_id for each in listed.all_composers),
                        *listed.selected_composer_ids,
                    ]
                    folders.update(dict.fromkeys(ids if folder else (), folder))
        return folders

    def _listed_root(self, chat_id: str) -> str:
        """From the listing of the project that was sent with a prompt."""
        for key in _keys(self._connection, f"messageRequestContext:{chat_id}"):
            context = _CONTEXT.read(_value(self._connection, key)) or CursorRequestContext()
            if root := _PROJECT_ROOT.search("".join(context.project_layouts)):
                return text_at(json_object(root[1] + "}"), "absPath")
        return ""
