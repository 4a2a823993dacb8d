"""What tokens cost at API list prices. The prices come with genai-prices, and config.toml overrides them."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from msgspec.structs import asdict

from engram_store.model.settings import PriceSettings
from engram_store.model.work import TokenSlot

if TYPE_CHECKING:
    from genai_prices.types import ModelInfo, TieredPrices

_LISTED_COUNTS = ("input", "output", "cache_read", "cache_write")
_HOUR_CACHE_FACTOR = 2  # times the input rate


def cost_of(slot: TokenSlot, overrides: Mapping[str, PriceSettings]) -> float | None:
    """In dollars, at the prices of that time. None if the model's input or output has no known price."""
    tokens = slot.tokens
    rates = _list_rates(slot)
    if override := overrides.get(tokens.model):
        rates |= {name: rate for name, rate in asdict(override).items() if rate is not None}
    if "input" not in rates or "output" not in rates:
        return None
    plain = rates["input"]
    return (
        tokens.input * plain
        + tokens.output * rates["output"]
        + tokens.cache_read * rates.get("cache_read", plain)
        + (tokens.cache_write - tokens.cache_write_1h) * rates.get("cache_write", plain)
        + tokens.cache_write_1h * rates.get("cache_write_1h", _HOUR_CACHE_FACTOR * plain)
    ) / 1e6


def _list_rates(slot: TokenSlot) -> dict[str, float]:
    """Dollars for a million tokens, by the name of the count."""
    model = _listed_model(slot.tokens.model)
    if model is None:
        return {}
    prices = vars(model.get_prices(datetime.fromtimestamp(slot.at, UTC)))
    request_size = slot.tokens.all_input / slot.requests
    listed = {name: prices.get(f"{name}_mtok") for name in _LISTED_COUNTS}
    return {name: _rate(price, request_size) for name, price in listed.items() if price is not None}


def _rate(price: Decimal | TieredPrices, request_size: float) -> float:
    if isinstance(price, Decimal):
        return float(price)
    reached = [tier.price for tier in price.tiers if request_size > tier.start]
    return float(reached[-1] if reached else price.base)


@cache
def _listed_model(name: str) -> ModelInfo | None:
    """Some agents put a provider in front of the name, as in `anthropic/claude-sonnet-4-5`."""
    import genai_prices

    bare = name.rpartition("/")[2]
    # Bedrock has names of its own, and OpenRouter writes Claude's versions with a dot.
    for spelling, provider in ((bare, None), (bare, "aws"), (bare.replace(".", "-"), "anthropic")):
        with suppress(LookupError):
            return genai_prices.calc_price(genai_prices.Usage(), spelling, provider_id=provider).model
    return None
