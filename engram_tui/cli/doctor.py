"""The checks of `engram doctor`. A part that cannot be opened is reported as a fault, not raised."""

from msgspec.structs import replace

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.settings import ModelSettings, load_settings
from engram_store.upkeep.health import Check
from engram_tui.agents.health import hook_checks

_MODEL_TIMEOUT = 20.0  # seconds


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
    """Asks for a single token, and sends nothing from the memory."""
    if not settings.model:
        return Check("model", "ok", "none is set; answers are made without one")
    import asyncio

    from engram_tui.llm.client import Message, Model

    try:
        model = Model(replace(settings, timeout=min(settings.timeout, _MODEL_TIMEOUT)))
        asyncio.run(model.complete([Message("user", "Say OK.")], limit=1))
    except EngramError as error:
        detail, _, cure = str(error).partition(". ")
        return Check("model", "fault", detail, cure)
    return Check("model", "ok", f"{model} answers")
