"""Claude Code as a model."""

from pathlib import Path
from typing import Any

from engram_tui.llm.clients.client import Client, Launch, Output

_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_FINISHES = {"max_tokens": "length", "refusal": "refusal"}


class ClaudeClient(Client):
    name = "claude"
    label = "Claude Code"
    vendor = "Anthropic"
    sign_in = "claude auth login"
    cheap_model = "haiku"
    thinks_silently = False

    def launch(self, folder: Path, instructions: Path, model: str) -> Launch:
        """`--bare` would be shorter, but it ignores the login."""
        arguments = [
            *("-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--disable-slash-commands"),
            *("--no-session-persistence", "--system-prompt-file", str(instructions)),
            *("--output-format", "stream-json", "--verbose", "--include-partial-messages"),
            *([f"--model={model}"] if model else []),
        ]
        return Launch(arguments, {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1"})  # else @/a/path attaches that file

    def read(self, event: dict[str, Any], output: Output) -> None:
        match event:
            case {"type": "stream_event", "event": {"type": "message_start"}}:
                output.text = ""  # it starts again after a dropped connection
            case {"type": "stream_event", "event": {"delta": {"type": "text_delta", "text": str(text)}}}:
                output.text += text
            case {"type": "result"}:
                usage = event.get("usage") or {}
                output.input_tokens = sum(usage.get(count) or 0 for count in _INPUT_COUNTS)
                output.output_tokens = usage.get("output_tokens") or 0
                if event.get("is_error") and event.get("stop_reason") != "refusal":
                    output.error = event.get("result") or " ".join(event.get("errors") or ())
                else:
                    output.text = event.get("result") or output.text
                    output.finish = _FINISHES.get(event.get("stop_reason") or "", "stop")
