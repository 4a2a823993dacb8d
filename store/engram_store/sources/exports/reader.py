"""An export's conversations as sessions. Their keys tell which service they come from."""

from collections.abc import Iterator

from msgspec import Struct

from engram_store.errors import UnreadableError
from engram_store.model.records import Event, Session
from engram_store.sources.common import digest, moment, safe_id, title_event
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.exports import ZIP_MAGIC, chatgpt, claude_ai, zipped
from engram_store.sources.feed import Feed


class ExportedChat(Struct):
    # ChatGPT.
    id: str | None = None
    conversation_id: str | None = None
    title: str | None = None
    create_time: float | str | None = None
    current_node: str | None = None
    default_model_slug: str | None = None
    mapping: dict[str, chatgpt.MessageNode] | None = None
    # Claude.ai.
    uuid: str | None = None
    name: str | None = None
    created_at: float | str | None = None
    chat_messages: list[claude_ai.ClaudeAiMessage] | None = None
    # Some tools put the list inside an object.
    conversations: "list[ExportedChat] | None" = None


_CONVERSATION = LenientDecoder(ExportedChat)


def read_export(feed: Feed) -> Iterator[Session | Event]:
    found = False
    for entry in _entries(feed):
        for chat in entry.conversations or [entry]:
            if chat.mapping is not None or chat.chat_messages is not None:
                found = True
                yield from _session(chat, str(feed.path))
    if not found:
        skipped = feed.cursor.skipped
        raise UnreadableError(
            skipped.pop().reason if skipped else "holds no ChatGPT or Claude.ai conversation"
        )


def _entries(feed: Feed) -> Iterator[ExportedChat]:
    with feed.path.open("rb") as file:
        is_zip = file.read(len(ZIP_MAGIC)) == ZIP_MAGIC
    if not is_zip:
        yield from feed.objects(_CONVERSATION)
        return
    with zipped.opened(feed.path) as archive:
        for stream in zipped.conversation_files(archive):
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
            yield title_event(name, "generated", title, events[-1].at)
