"""The model that the person has chosen."""

from engram_store.model.settings import ModelSettings
from engram_tui.llm.clients import client_named, installed_clients
from engram_tui.llm.clients.process import ClientModel
from engram_tui.llm.model import Model, ModelError
from engram_tui.llm.server import ServerModel


def chosen_model(settings: ModelSettings, *, cheap: bool = False, patient: bool = False) -> Model:
    """Calls nothing yet. A `patient` model retries a failed request, and waits out a rate limit."""
    if settings.agent:
        return ClientModel(client_named(settings.agent), settings, cheap)
    if settings.model:
        return ServerModel(settings, cheap, patient)
    raise ModelError(f"No model is set. {how_to_choose()}")


def how_to_choose() -> str:
    if client := next(iter(installed_clients()), None):
        return f"Use {client.label} with `engram config set llm.agent {client.name}`, or set llm.model."
    return "Name one with `engram config set llm.model NAME`."
