"""Gemini CLI as a model. It always saves its session, so it gets a throw-away home with only the login."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from engram_store.model.settings import config_text
from engram_store.text.jsonc import plain_json
from engram_tui.llm.clients.client import Client, Launch, Output
from engram_tui.llm.model import ModelError

_LOGIN_FILES = ("oauth_creds.json", "gemini-credentials.json", "google_accounts.json", "installation_id")
_BARE: dict[str, Any] = {
    "hooksConfig": {"enabled": False},
    "tools": {"core": []},
    "skills": {"enabled": False},
    "context": {"includeDirectoryTree": False},
}


class GeminiClient(Client):
    name = "gemini"
    label = "Gemini CLI"
    vendor = "Google"
    sign_in = "gemini"
    cheap_model = "flash"

    def launch(self, folder: Path, instructions: Path, model: str) -> Launch:
        home = folder / ".gemini"
        home.mkdir()
        (home / "settings.json").write_text(json.dumps(self._kept_settings() | _BARE), encoding="utf-8")
        for name in _LOGIN_FILES:
            if (self.home / name).is_file():
                _share(self.home / name, home / name)
        # There is always a .env, or Gemini would read one from a folder above, such as /tmp.
        variables = config_text(self.home / ".env") or config_text(self.home.parent / ".env")
        (home / ".env").write_text(variables, encoding="utf-8")
        arguments = [
            *("-e", "none", "--allowed-mcp-server-names", "none", "-o", "stream-json", "-p", ""),
            *([f"--model={model}"] if model else []),
        ]
        environment = {
            "GEMINI_CLI_HOME": str(folder),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_SYSTEM_MD": str(instructions),
            # After a failure it leaves a report, which holds the prompt, among the temporary files.
            **dict.fromkeys(("TMPDIR", "TEMP"), str(folder)),
        }
        return Launch(arguments, environment)

    def escaped(self, prompt: str) -> str:
        """`@path` attaches that file. A backslash stops that too, but then turns up in quotes."""
        return prompt.replace("@", "＠")

    def unescaped(self, text: str) -> str:
        return text.replace("＠", "@")

    def read(self, event: dict[str, Any], output: Output) -> None:
        match event:
            case {"type": "message", "role": "assistant", "content": str(text)}:
                output.text += text
            case {"type": "result", "status": "success"}:
                stats = event.get("stats") or {}
                output.input_tokens = stats.get("input_tokens") or 0
                output.output_tokens = stats.get("output_tokens") or 0
                output.finish = "stop"
            case {"type": "result", "error": {"message": str(text)}} | {
                "type": "error",
                "message": str(text),
            }:
                output.error = text

    def _kept_settings(self) -> dict[str, Any]:
        """How the person signs in, their model, and what they chose about usage statistics."""
        path = self.home / "settings.json"
        try:
            settings = json.loads(plain_json(config_text(path)).strip() or "{}")
            kept = {key: settings[key] for key in ("model", "privacy", "billing") if key in settings}
            return kept | {"security": {"auth": settings.get("security", {}).get("auth", {})}}
        except (ValueError, TypeError, AttributeError) as error:
            raise ModelError(f"{path} is not a JSON object. Correct it there.") from error


def _share(source: Path, target: Path) -> None:
    """A link lets a renewed token reach the person's own file. On Windows, links need privileges."""
    if os.name == "nt":
        shutil.copyfile(source, target)
    else:
        target.symlink_to(source.resolve())
