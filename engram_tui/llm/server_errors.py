"""A server's failure as one plain line, with the server's own words."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from engram_store.text.plain import one_line, strip_controls
from engram_tui.llm.endpoint import Endpoint
from engram_tui.llm.model import DeclinedError, ModelError

if TYPE_CHECKING:
    import openai

_FILTERED = re.compile(
    r"content[ _](?:filter|policy|management)|invalid_prompt|data_inspection|content exists risk",
    re.IGNORECASE,
)
_BAD_KEY = re.compile(r"api[ _]key", re.IGNORECASE)  # Gemini and xAI answer a bad key with 400


def explained(error: openai.APIError, endpoint: Endpoint, model: str) -> ModelError:
    import openai

    host, status = endpoint.host, getattr(error, "status_code", 0)
    if isinstance(error, openai.APITimeoutError):
        seconds = endpoint.settings.timeout
        return ModelError(f"{host} was silent for {seconds:g} s. Try again, or raise llm.timeout.")
    if isinstance(error, openai.APIConnectionError):
        return ModelError(f"Cannot reach {host}. Check that it is running, and llm.base_url.")
    if 300 <= status < 400:
        return ModelError(f"{host} redirects elsewhere, which engram does not follow. Check llm.base_url.")
    said = server_words(message_in(error.body), endpoint)
    cause = (f" ({status})" if status else "") + (f": {said}" if said else "")
    if _FILTERED.search(f"{error.code} {error.message}"):
        return DeclinedError(f"The content filter of {host} refused the request{cause}.")
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(said)):
        variable = endpoint.key_variable
        cure = f"Check the key in {variable}" if variable else "Name a key's variable in llm.api_key_env"
        return ModelError(f"{host} refused the key{cause}. {cure}.")
    if status == 429:
        return ModelError(f"{host} says its rate limit or your quota is reached{cause}. Try again later.")
    if status == 404:
        return ModelError(f"{host} does not serve {model}{cause}. Check llm.model and llm.base_url.")
    return ModelError(f"{host} failed{cause}. Try again.")


def server_words(text: str, endpoint: Endpoint) -> str:
    """On one line, and without the key, which some servers repeat."""
    return one_line(strip_controls(text).replace(endpoint.key(), "…"), 160).rstrip(".")


def message_in(body: object) -> str:
    """OpenAI's error is an object, Gemini's a list of them, and some servers' a string."""
    if isinstance(body, list):
        return message_in(body[0]) if body else ""
    if isinstance(body, dict):
        return message_in(next(filter(None, map(body.get, ("message", "error", "detail", "msg"))), ""))
    is_text = isinstance(body, str) and not body.lstrip().startswith("<")  # not a proxy's web page
    return str(body) if is_text else ""
