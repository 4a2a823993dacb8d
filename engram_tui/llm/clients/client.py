"""What engram must know of an agent's program to use it as a model."""

from pathlib import Path
from typing import Any

from msgspec import Struct

from engram_store.sources.agents import agent_named


class Launch(Struct, frozen=True):
    arguments: list[str]
    environment: dict[str, str] = {}  # added to engram's own


class Output(Struct):
    """What a client has printed so far."""

    text: str = ""
    input_tokens: int = 0
    output_tokens: int = 0
    finish: str = ""  # "stop", "length" or "refusal", once the answer is whole
    error: str = ""


class Client:
    """It must use no tool, hook or server, save no transcript, and attach no file that a text names."""

    name: str  # of the program, and of its `Agent`
    label: str
    vendor: str
    sign_in: str  # the command that does so
    cheap_model = ""
    also_sends = ""  # what it adds to each request, whatever it is told
    thinks_silently = True  # it prints nothing while the model thinks

    @property
    def quota(self) -> str:
        return f"the quota of the account or key that {self.label} uses"

    @property
    def home(self) -> Path:
        return agent_named(self.name).home()

    def launch(self, folder: Path, instructions: Path, model: str) -> Launch:
        """It gets the prompt on stdin, and runs in an empty folder inside `folder`, which is then deleted."""
        raise NotImplementedError

    def escaped(self, prompt: str) -> str:
        """The prompt, with nothing in it that the client would act on."""
        return prompt

    def unescaped(self, text: str) -> str:
        return text

    def read(self, event: dict[str, Any], output: Output) -> None:
        """Take in one line of its JSON output."""
        raise NotImplementedError
