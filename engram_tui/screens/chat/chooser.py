"""Choose who writes the chat's answers, knowing what is sent and whose quota it uses."""

from msgspec import Struct
from msgspec.structs import replace
from textual import on
from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_store.model.settings import ModelSettings, Settings
from engram_tui.llm.choice import chosen_model
from engram_tui.llm.clients import CLIENTS, installed_clients
from engram_tui.llm.clients.client import Client
from engram_tui.screens.dialogs import Dialog
from engram_tui.widgets.rows import Rows
from engram_tui.widgets.text import MUTED, hint, line, spread

_NO_MODEL = "Answers are quoted from memory, and nothing leaves this machine."
_OTHER_WAYS = "For a server such as Ollama, or OpenAI's API, set `llm.base_url` and `llm.model`."
_NO_CLIENT = "Neither `claude`, `codex` nor `gemini` is on the PATH."


class Option(Struct, frozen=True):
    agent: str  # the value of llm.agent
    label: str
    terms: str
    in_use: bool


class ModelChooser(Dialog[str]):
    """Dismissed with the new value of llm.agent."""

    DEFAULT_CSS = """
    ModelChooser Rows { height: auto; }
    ModelChooser .terms { margin-top: 1; min-height: 9; }
    """

    def __init__(self, settings: ModelSettings) -> None:
        super().__init__()
        installed = installed_clients()
        clients = [each for each in CLIENTS if each in installed or each.name == settings.agent]
        self._options = [
            *(_client(each, settings) for each in clients),
            _without_client(settings, bool(clients)),
        ]
        self._rows = Rows(_row, key=lambda each: each.label)
        self._terms = Static(classes="terms")

    def compose(self) -> ComposeResult:
        yield self.box("Who writes the answers?", "`enter` choose  `esc` cancel", self._rows, self._terms)

    def on_mount(self) -> None:
        self._rows.show(self._options)

    @on(Rows.Highlighted)
    def _explain(self, event: Rows.Highlighted) -> None:
        self._terms.update(hint(event.item.terms if event.item else ""))

    @on(Rows.Selected)
    def _picked(self, event: Rows.Selected) -> None:
        self.dismiss(event.item.agent)


def choose(memory: Memory, agent: str) -> Settings:
    """One client's name for a model means nothing to another."""
    if agent != memory.settings.llm.agent:
        change_setting(memory.home, "llm.agent_model", None)
        change_setting(memory.home, "llm.agent", agent or None)
    return memory.settings


def _row(option: Option, width: int) -> Content:
    return spread(line(option.label), line("in use" if option.in_use else "", MUTED), width)


def _client(client: Client, settings: ModelSettings) -> Option:
    extra = f" {client.label} adds {client.also_sends}." if client.also_sends else ""
    terms = (
        f"{_what_is_sent(replace(settings, agent=client.name))} All goes to {client.vendor}, or wherever "
        f"{client.label} is set to send.{extra}\n\nEach answer uses {client.quota}. "
        "No command or hook is run, and no transcript is saved."
    )
    return Option(client.name, client.label, terms, settings.agent == client.name)


def _without_client(settings: ModelSettings, has_clients: bool) -> Option:
    if settings.model:
        server = replace(settings, agent="")
        terms = f"{_what_is_sent(server)}\n\nTo send nothing: `engram config unset llm.model`"
        return Option("", str(chosen_model(server)), terms, not settings.agent)
    advice = _OTHER_WAYS if has_clients else f"{_NO_CLIENT} {_OTHER_WAYS}"
    return Option("", "No model", f"{_NO_MODEL}\n\n{advice}", not settings.agent)


def _what_is_sent(settings: ModelSettings) -> str:
    return (
        "Sends your question, earlier turns and passages from the chat's scope, with known secrets removed: "
        f"up to about {chosen_model(settings).context_tokens:,} tokens, and again after each look-up. "
        "Now and then, it also sends earlier answers, to condense them."
    )
