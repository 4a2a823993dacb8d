"""A saved conversation: each message is kept before anything can go wrong with its reply."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from engram_store.chat.intent import statement, to_remember
from engram_store.errors import EngramError
from engram_store.memory import Memory
from engram_store.model.chats import Reply, Turn
from engram_store.model.records import Scope
from engram_store.text.plain import strip_controls
from engram_tui.llm.chat.answering import STOPPED, Answer, Inquiry
from engram_tui.llm.chat.consolidation import catch_up

LONGEST_MESSAGE = 8000


def prepared(memory: Memory, message: str) -> str:
    """As it may be stored, and sent to a model."""
    if len(message) > LONGEST_MESSAGE:
        raise EngramError(f"The message is over {LONGEST_MESSAGE:,} characters. Ask something shorter.")
    if not (text := strip_controls(message).strip()):
        raise EngramError("The message is empty. Ask a question.")
    return memory.redactor().redact(text)


class Chat:
    def __init__(self, memory: Memory, chat_id: str = "") -> None:
        self.id = chat_id  # empty until the first message
        self.stopped = Reply(key="", text="", notice=STOPPED)  # what there is to show after a cancellation
        self._memory = memory

    async def send(
        self, message: str, scope: Scope, on_text: Callable[[str], None] = lambda _: None
    ) -> Answer:
        """If it is cancelled, the reply is kept as far as it got."""
        turn = await asyncio.to_thread(self._say, message, scope)
        if turn.told:
            return await asyncio.to_thread(self._note, turn)
        history = await asyncio.to_thread(self._memory.chats.exchanges, self.id)
        inquiry = Inquiry(self._memory, turn.text, scope, history, on_text)
        try:
            answer = await inquiry.answer()
        except asyncio.CancelledError:
            self.stopped = (await asyncio.to_thread(self._keep, turn, inquiry.stopped())).reply
            raise
        return await asyncio.to_thread(self._keep, turn, answer)

    def _say(self, message: str, scope: Scope) -> Turn:
        text = prepared(self._memory, message)
        turn = self._memory.chats.say(self.id, text, statement(text), scope.project_id or "")
        [self.id] = turn.sources
        return turn

    def _note(self, turn: Turn) -> Answer:
        """What is told is consolidated at once, since the very next question may be about it."""
        text = "Noted. I will remember that."
        if not to_remember(turn.text):
            text += " If it was a question, ask again with a question mark."
        if self._memory.settings.sessions.retrieval is False:
            text = "Noted, but only notes are recalled while `sessions.retrieval` is off."
        answer = self._keep(turn, Answer(Reply(key="", text=text)))
        catch_up(self._memory)
        return answer

    def _keep(self, turn: Turn, answer: Answer) -> Answer:
        return replace(answer, reply=self._memory.chats.answer(replace(answer.reply, key=turn.key)))
