"""Codex as a model."""

import json
import tomllib
from pathlib import Path
from typing import Any

from engram_store.model.settings import config_text
from engram_tui.llm.clients.client import Client, Launch, Output
from engram_tui.llm.model import ModelError

_FEATURES = (
    *("hooks", "shell_tool", "apps", "plugins", "multi_agent", "goals"),
    *("view_image", "image_generation", "sleep_tool"),
)
_BARE: dict[str, Any] = {
    "web_search": "disabled",
    "agents.enabled": False,
    "project_doc_max_bytes": 0,
    "skills.include_instructions": False,
    "include_environment_context": False,
    "include_permissions_instructions": False,
}
# config.toml is ignored, for its hooks and servers. These keys say where requests go, and as whom.
_KEPT = (
    *("model", "model_provider", "openai_base_url", "chatgpt_base_url"),
    *("cli_auth_credentials_store", "forced_login_method", "forced_chatgpt_workspace_id"),
)


class CodexClient(Client):
    name = "codex"
    label = "Codex"
    vendor = "OpenAI"
    sign_in = "codex login"
    also_sends = "your global AGENTS.md"

    def launch(self, folder: Path, instructions: Path, model: str) -> Launch:
        kept, secrets = _routing(self._config())
        settings = kept | _BARE | {"model_instructions_file": str(instructions)}
        if model:
            settings["model"] = model
        arguments = [
            *("exec", "--ephemeral", "--ignore-user-config", "--ignore-rules", "--skip-git-repo-check"),
            *("-s", "read-only", "--json"),
            *(word for feature in _FEATURES for word in ("-c", f"features.{feature}=false")),
            *(word for key, value in settings.items() for word in ("-c", f"{key}={_toml(value)}")),
            "-",
        ]
        return Launch(arguments, secrets)

    def escaped(self, prompt: str) -> str:
        """`$name` attaches the skill of that name."""
        return prompt.replace("$", "＄")

    def unescaped(self, text: str) -> str:
        return text.replace("＄", "$")

    def read(self, event: dict[str, Any], output: Output) -> None:
        match event:
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                output.text = text
            case {"type": "turn.completed"}:
                usage = event.get("usage") or {}
                output.input_tokens = usage.get("input_tokens") or 0
                output.output_tokens = usage.get("output_tokens") or 0
                output.finish = "stop"
            case {"type": "turn.failed", "error": {"message": str(text)}} | {
                "type": "error",
                "message": str(text),
            }:
                output.error = text

    def _config(self) -> dict[str, Any]:
        path = self.home / "config.toml"
        try:
            config = tomllib.loads(config_text(path))
        except tomllib.TOMLDecodeError as error:
            raise ModelError(f"{path}: {error}. Correct it there.") from error
        profile: dict[str, Any] = config.get("profiles", {}).get(config.get("profile"), {})
        return config | profile


def _routing(config: dict[str, Any]) -> tuple[dict[str, Any], dict[str, str]]:
    """The settings to keep, and variables for the secrets among them: any user can read a command line."""
    kept = {key: config[key] for key in _KEPT if key in config}
    secrets: dict[str, str] = {}
    name = config.get("model_provider")
    if provider := dict(config.get("model_providers", {}).get(name, {})):
        if token := provider.pop("experimental_bearer_token", ""):
            provider["env_key"] = "ENGRAM_CODEX_TOKEN"
            secrets["ENGRAM_CODEX_TOKEN"] = token
        for number, (header, value) in enumerate(provider.pop("http_headers", {}).items()):
            variable = f"ENGRAM_CODEX_HEADER_{number}"
            provider.setdefault("env_http_headers", {})[header] = variable
            secrets[variable] = value
        kept["model_providers"] = {name: provider}
    return kept, secrets


def _toml(value: object) -> str:
    """On one line. JSON's strings, numbers, booleans and lists of them are TOML's too."""
    if isinstance(value, dict):
        return "{" + ",".join(f"{_toml(key)}={_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)
