"""The checks of `engram doctor`. A part that cannot be opened is reported as a fault, not raised."""

from msgspec.structs import replace

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.settings import ModelSettings, load_settings
from engram_store.upkeep.health import Check
from engram_tui.agents.health import hook_checks

_MODEL_TIMEOUT = 20.0  # seconds
_MODEL_TOKENS = 16  # reasoning models refuse a lower limit


def examine() -> list[Check]:
    home = Home.locate()
    try:
        settings = load_settings(home.config)
    except EngramError as error:
        return [Check("config", "fault", str(error))]
    try:
        with Memory(home) as memory:
            checks = memory.upkeep.checks()
    except EngramError as error:
        checks = [Check("archive", "fault", str(error))]
    return [*checks, *hook_checks(home), _model(settings.llm)]


def _model(settings: ModelSettings) -> Check:
    """Asks for a few tokens, and sends nothing from the memory."""
    if not settings.is_set:
        return Check("model", "ok", "none is set; answers are made without one")
    import asyncio

    from engram_tui.llm.choice import chosen_model
    from engram_tui.llm.model import ChatMessage, Request

    try:
        model = chosen_model(replace(settings, timeout=min(settings.timeout, _MODEL_TIMEOUT)))
        asyncio.run(model.complete(Request([ChatMessage("user", "Say OK.")], limit=_MODEL_TOKENS)))
    except EngramError as error:
        detail, _, cure = str(error).rpartition(". ")
        return Check("model", "fault", detail or cure, cure if detail else "")
    return Check("model", "ok", f"{model} answers")
