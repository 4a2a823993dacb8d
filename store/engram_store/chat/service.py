"""The chat without a model: check a message, save it, answer it, and keep the answer."""

from collections.abc import Callable

from msgspec.structs import replace

from engram_store.chat.consolidation import catch_up
from engram_store.chat.evidence import EvidenceGatherer
from engram_store.chat.inquiry import Answer, Inquiry
from engram_store.chat.intent import stated_fact, to_remember
from engram_store.chat.log import Chats
from engram_store.errors import EngramError
from engram_store.model.chats import Reply, Turn
from engram_store.model.records import Scope
from engram_store.model.settings import Settings
from engram_store.queries.scoped import ScopedMemory
from engram_store.text.plain import strip_controls

LONGEST_MESSAGE = 8000


class ChatService:
    def __init__(
        self,
        gatherer: EvidenceGatherer,
        within: Callable[[Scope], ScopedMemory],
        chats: Chats,
        settings: Callable[[], Settings],
        redactor: Callable[[], Callable[[str], str]],
    ) -> None:
        self._gatherer = gatherer
        self._within = within
        self._chats = chats
        self._settings = settings
        self._redactor = redactor

    def prepared(self, message: str) -> str:
        """The message as it may be stored and sent to a model: within the limit, and redacted."""
        if len(message) > LONGEST_MESSAGE:
            raise EngramError(f"The message is over {LONGEST_MESSAGE:,} characters. Ask something shorter.")
        if not (text := strip_controls(message).strip()):
            raise EngramError("The message is empty. Ask a question.")
        return self._redactor()(text)

    def inquiry(self, message: str, scope: Scope, chat_id: str = "") -> Inquiry:
        """A question, with the conversation before it if there is one. Nothing is saved."""
        history = self._chats.exchanges(chat_id) if chat_id else []
        return Inquiry(
            self._gatherer, self._within(scope), self.prepared(message), history, self._sessions_off()
        )

    def save_message(self, chat_id: str, message: str, scope: Scope) -> Turn:
        """An empty `chat_id` starts a conversation."""
        text = self.prepared(message)
        return self._chats.say(chat_id, text, stated_fact(text), scope.project_id or "")

    def save_answer(self, turn: Turn, answer: Answer) -> Answer:
        return replace(answer, reply=self._chats.answer(replace(answer.reply, key=turn.key)))

    def acknowledge(self, turn: Turn) -> Answer:
        """Reply to a statement. It is consolidated at once, since the next question may be about it."""
        text = "Noted. I will remember that."
        if not to_remember(turn.text):
            text += " If it was a question, ask again with a question mark."
        if self._sessions_off():
            text = "Noted, but only notes are recalled while `sessions.retrieval` is off."
        answer = self.save_answer(turn, Answer(Reply(key="", text=text)))
        catch_up(self._chats)
        return answer

    def _sessions_off(self) -> bool:
        return self._settings().sessions.retrieval is False
