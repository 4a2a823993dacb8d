"""What the author of a passage, an event or a decision is called, for each kind of reader."""

from msgspec import Struct


class SpeakerNames(Struct, frozen=True):
    heading: str  # above a message in a transcript
    to_person: str  # in a sentence that the person reads
    to_agent: str  # in a sentence that their agent reads
    to_model: str  # in a prompt; paid answers are stored under a checksum of it, so it must not change


_PERSON = SpeakerNames("You", "you", "the user", "developer")
_ASSISTANT = SpeakerNames("Assistant", "the assistant", "the assistant", "agent")

# By a passage's origin, a decision's `stated_by`, or the kind of an event that is spoken.
SPEAKERS = {
    "person": _PERSON,
    "prompt": _PERSON,
    "assistant": _ASSISTANT,
    "reply": _ASSISTANT,
    "agent": SpeakerNames("Agent", "an agent", "an agent", "agent"),
    "brief": SpeakerNames("Brief", "a brief to a subagent", "a brief to a subagent", "brief"),
    "recap": SpeakerNames("Recap", "a recap", "a recap", "recap"),
    "note": SpeakerNames("Note", "a note", "the note", "note"),
    "tool": SpeakerNames("Tool", "a tool", "a tool call", "tool"),
}


def speaker_heading(kind: str, for_agent: bool = False) -> str:
    """The heading of a message or passage. One that nobody spoke, such as an edit, is headed by its kind."""
    if kind not in SPEAKERS:
        return kind.capitalize()
    return "User" if for_agent and SPEAKERS[kind] is _PERSON else SPEAKERS[kind].heading
