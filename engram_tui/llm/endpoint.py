"""Where requests go, and which key goes with them. Only config.toml decides either."""

import os
from urllib.parse import urlsplit

from msgspec import Struct

from engram_store.model.settings import ModelSettings
from engram_tui.llm.model import ModelError

OPENAI_URL = "https://api.openai.com/v1"
PLACEHOLDER_KEY = "no-key"  # local servers need none, but the client refuses an empty one


class Endpoint(Struct, frozen=True):
    settings: ModelSettings

    @property
    def host(self) -> str:
        """Without any credentials that the address holds."""
        address = self.settings.base_url or OPENAI_URL
        return address.split("://")[-1].partition("/")[0].rpartition("@")[2]

    @property
    def is_openai(self) -> bool:
        address = (self.settings.base_url or OPENAI_URL).lower()
        return f"{address}/".startswith("https://api.openai.com/")

    @property
    def key_variable(self) -> str:
        return self.settings.api_key_env or ("OPENAI_API_KEY" if self.is_openai else "")

    def url(self) -> str:
        address = self.settings.base_url
        if not address and os.environ.get("OPENAI_BASE_URL", OPENAI_URL).rstrip("/") not in ("", OPENAI_URL):
            # Obeying it would be a surprise, and ignoring it would send OpenAI what was meant to stay local.
            raise ModelError("engram does not follow OPENAI_BASE_URL. Set llm.base_url to say where to send.")
        if address and not is_web_address(address):
            raise ModelError("llm.base_url is not a web address. Give one such as http://localhost:11434/v1.")
        return address or OPENAI_URL

    def key(self) -> str:
        if not (variable := self.key_variable):
            return PLACEHOLDER_KEY
        key = os.environ.get(variable, "").strip()
        # A key pasted where its variable's name belongs must not be shown.
        name = variable if variable.isupper() and variable.isidentifier() else "named by llm.api_key_env"
        if not key or not (key.isascii() and key.isprintable()):
            raise ModelError(f"The variable {name} holds no key. Export the key for {self.host} in it.")
        return key


def is_web_address(address: str) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
