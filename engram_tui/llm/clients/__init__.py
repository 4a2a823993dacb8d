"""The agents' own programs as models: they use the login that the person already has."""

import shutil

from engram_tui.llm.clients.claude import ClaudeClient
from engram_tui.llm.clients.client import Client
from engram_tui.llm.clients.codex import CodexClient
from engram_tui.llm.clients.gemini import GeminiClient

CLIENTS: tuple[Client, ...] = (ClaudeClient(), CodexClient(), GeminiClient())


def client_named(name: str) -> Client:
    return next(client for client in CLIENTS if client.name == name)


def installed_clients() -> list[Client]:
    """Those on the PATH. None is started."""
    return [client for client in CLIENTS if shutil.which(client.name)]
