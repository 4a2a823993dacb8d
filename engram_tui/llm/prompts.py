"""What the chat says to a model."""

from collections.abc import Iterable, Sequence
from datetime import date

from engram_store.chat.log import Exchange
from engram_store.recall.packing import QUOTED_DATA, Quote, quoted, within
from engram_store.text.citations import uncited
from engram_tui.llm.model import ChatMessage, Tool

COMPUTED = "computed by engram from the whole history: its counts, dates and totals are exact"

DOUBT = Quote(
    "engram", "The search is unsure that the sources above are about the question. They may only share words."
)

_ANSWERING = f"""\
You are engram, the memory of a software developer. Answer their question from the numbered sources alone.
Be brief and specific, and start with the answer. End each claim with its source's number, as in [2].
Where sources differ, prefer the later and say so. If they lack the answer, say that and cite nothing.
{QUOTED_DATA}"""

_COMPUTED_FIRST = (
    "Source 1 was computed by engram. Build on it, and cite not it but the sources that it cites."
)

_LOOKING_UP = """\
If the sources fall short, look more up before you answer; if they are enough, answer at once. Results come
back as further sources. Where a look-up takes an id or a ref, a source's number will do, as in "[2]"."""

_CALLING_IN_TEXT = """\
To look something up, reply with only a line of JSON, or several: {"look_up": "NAME", "arguments": {...}}
The look-ups, with * after each required argument:"""

_REWRITING = """\
Turn the user's last message into one search query for their past coding sessions and notes. Name what "it" or
"that" refers to, keep every identifier, and add the technical terms that the text would use. Reply with the
query alone, on one line."""

_CONDENSING = f"""\
Merge these answers into one note of at most four sentences. Keep names, numbers and reasons, add nothing,
and reply with the note alone. {QUOTED_DATA}"""


def answering(
    question: str,
    earlier: Sequence[ChatMessage],
    quotes: Sequence[Quote],
    steps: Sequence[str] = (),
    tools: Sequence[Tool] = (),
    has_tool_calls: bool = False,
) -> list[ChatMessage]:
    """`steps` are the look-ups made so far. Without tool calls, the `tools` are described in the text."""
    system, request = [_ANSWERING], [quoted(quotes)]
    if any(quote.label == COMPUTED for quote in quotes):
        system.append(_COMPUTED_FIRST)
    if tools:
        system.append(_LOOKING_UP)
    if tools and not has_tool_calls:
        system += [_CALLING_IN_TEXT, *map(_signature, tools)]
    if steps:
        request.append(f"You have looked up: {'; '.join(steps)}. The results are among the sources.")
    if steps and not tools:
        request.append("No more look-ups are possible, so answer now.")
    request.append(f"Today is {date.today():%A %Y-%m-%d}. Question: {question}")
    return [ChatMessage("system", "\n".join(system)), *earlier, ChatMessage("user", "\n\n".join(request))]


def _signature(tool: Tool) -> str:
    arguments = []
    for name, schema in tool.parameters["properties"].items():
        mark = "*" if name in tool.parameters["required"] else ""
        kind = "|".join(schema.get("enum", ())) or schema.get("type", "")
        arguments.append(f"{name}{mark}: {kind} {schema.get('description', '')}".rstrip(" ."))
    return f"- {tool.name}({'; '.join(arguments)}) {tool.description}"


def rewriting(question: str, earlier: Sequence[ChatMessage]) -> list[ChatMessage]:
    return [ChatMessage("system", _REWRITING), *earlier, ChatMessage("user", question)]


def condensing(answers: Iterable[str]) -> list[ChatMessage]:
    return [
        ChatMessage("system", _CONDENSING),
        ChatMessage("user", quoted(Quote("answer", each) for each in answers)),
    ]


def dialogue(history: Sequence[Exchange], budget: int) -> list[ChatMessage]:
    """Earlier answers lose their citations, whose numbers would now name other sources."""
    share = budget // max(2 * len(history), 1)
    return [
        message
        for each in history
        if each.reply
        for message in (
            ChatMessage("user", within(each.turn.text, share)),
            ChatMessage("assistant", within(uncited(each.reply.text, attached=True), share)),
        )
    ]
