"""An export's conversations as sessions. Their keys tell which service they come from."""

from collections.abc import Iterator

from msgspec import Struct

from engram_store.errors import UnreadableError
from engram_store.model.records import Event, Session
from engram_store.sources.common import digest, moment, safe_id
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.exports import ZIP_MAGIC, chatgpt, claude_ai, zipped
from engram_store.sources.feed import Feed


class ExportedChat(Struct):
    # ChatGPT.
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | str | None = None
    update_time: float | str | None = None
    current_node: str | None = None
    default_model_slug: str | None = None
    mapping: dict[str, chatgpt.MessageNode] | None = None
    # Claude.ai.
    uuid: str | None = None
    name: str | None = None
    created_at: float | str | None = None
    updated_at: float | str | None = None
    chat_messages: list[claude_ai.ClaudeAiMessage] | None = None
    # Some tools put the list inside an object.
    conversations: "list[ExportedChat] | None" = None


_CONVERSATION = LenientDecoder(ExportedChat)


def read_export(feed: Feed) -> Iterator[Session | Event]:
    found, unread = False, []
    chats = (chat for entry in _entries(feed) for chat in entry.conversations or [entry])
    for number, chat in enumerate(chats, 1):
        is_chat = chat.mapping is not None or chat.chat_messages is not None
        records = list(_session(chat, str(feed.path))) if is_chat else []
        found = found or is_chat
        if not records and (chat.chat_messages is None or not claude_ai.is_blank(chat.chat_messages)):
            unread.append(number)
        yield from records
    if not found:
        skipped = feed.cursor.skipped
        raise UnreadableError(
            skipped.pop().reason if skipped else "holds no ChatGPT or Claude.ai conversation"
        )
    for number in unread:
        feed.cursor.skip(feed.path, f"conversation {number} holds no message that can be read")


def _entries(feed: Feed) -> Iterator[ExportedChat]:
    with feed.path.open("rb") as file:
        is_zip = file.read(len(ZIP_MAGIC)) == ZIP_MAGIC
    if not is_zip:
        yield from feed.objects(_CONVERSATION)
        return
    for stream in zipped.conversation_files(feed.path):
        yield from feed.objects(_CONVERSATION, stream)


def _session(chat: ExportedChat, transcript: str) -> Iterator[Session | Event]:
    title, started = (chat.title or chat.name or "").strip(), moment(chat.create_time or chat.created_at)
    name = safe_id(chat.conversation_id or chat.id or chat.uuid or digest(f"{title} {started}"))
    if chat.mapping is not None:
        agent = "chatgpt"
        events = list(
            chatgpt.events(
                name, chat.mapping, chat.current_node or "", started, chat.default_model_slug or ""
            )
        )
    else:
        agent = "claude-ai"
        events = list(claude_ai.events(name, chat.chat_messages or [], started))
    if events:
        yield Session(name, agent, transcript=transcript)
        yield from events
        if title and title != "New chat":
            # A rename may or may not move the time. Either way the new name has to win.
            at = max(moment(chat.update_time or chat.updated_at), events[-1].at)
            yield Event(f"{name}:title:{at:.3f}", "title", at + 0.001, title, "generated")
