"""Run a client's program for one request, in a folder of its own."""

import asyncio
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from engram_store.model.settings import ModelSettings
from engram_store.text.plain import one_line, strip_controls
from engram_tui.llm.clients.client import Client, Output
from engram_tui.llm.model import (
    TOO_LONG,
    ChatMessage,
    Completion,
    DeclinedError,
    Model,
    ModelError,
    OnText,
    Request,
    TooLongError,
    without_thinking,
)
from engram_tui.llm.server_errors import message_in

_CONTEXT_TOKENS = 24_000
_LONGEST_LINE = 1 << 24  # bytes; a client may print the whole prompt back on one line
_SILENT_PATIENCE = 5  # times llm.timeout
_EXIT_SECONDS = 2.0
_SIGNED_OUT = re.compile(r"\b401\b|log(?:ged)? ?in\b|auth(?:enticat| method)|api.key", re.IGNORECASE)
_TOO_OLD = re.compile(r"unknown (?:option|argument)|unexpected argument", re.IGNORECASE)
_ERROR = re.compile(r"error", re.IGNORECASE)


class ClientModel(Model):
    def __init__(self, client: Client, settings: ModelSettings, cheap: bool = False) -> None:
        self._model = settings.agent_model or (client.cheap_model if cheap else "")
        name = f"{client.label} ({self._model})" if self._model else client.label
        super().__init__(name, settings.context_tokens or _CONTEXT_TOKENS)
        self.quota = client.quota
        self._client = client
        self._patience = settings.timeout * (_SILENT_PATIENCE if client.thinks_silently else 1)

    async def complete(self, request: Request, on_text: OnText = lambda _: None) -> Completion:
        with TemporaryDirectory(prefix="engram-model-", ignore_cleanup_errors=True) as name:
            folder = Path(name)
            process = await self._start(folder, request.messages)
            try:
                output = await self._read(process, on_text)
            finally:
                await _kill(process)
            if not output.finish:
                raise self._explained(output.error or _error_line(folder / "stderr"))
        completion = Completion(
            self._text(output), [], output.input_tokens, output.output_tokens, output.finish
        )
        self._count(request, completion)
        if output.finish == "refusal":
            raise DeclinedError(f"{self.name} refused the request.")
        return completion

    async def _start(self, folder: Path, messages: Sequence[ChatMessage]) -> Process:
        client = self._client
        if not (program := shutil.which(client.name)):
            raise ModelError(
                f"`{client.name}` is not on the PATH. Install {client.label}, or unset llm.agent."
            )
        instructions, prompt = folder / "instructions", folder / "prompt"
        try:
            system = "\n".join(each.content for each in messages if each.role == "system")
            instructions.write_text(system or "Answer briefly.", encoding="utf-8")
            prompt.write_text(client.escaped(_as_one_prompt(messages)), encoding="utf-8", errors="replace")
            (empty := folder / "empty").mkdir()
            launch = client.launch(folder, instructions, self._model)
            with prompt.open("rb") as stdin, (folder / "stderr").open("wb") as stderr:
                return await asyncio.create_subprocess_exec(
                    Path(program).absolute(),
                    *launch.arguments,
                    stdin=stdin,
                    stdout=PIPE,
                    stderr=stderr,
                    cwd=empty,
                    env=os.environ | launch.environment | {"PWD": str(empty)},
                    limit=_LONGEST_LINE,
                    start_new_session=True,  # so that it cannot take the terminal, and ends as a group
                )
        except OSError as error:
            raise ModelError(f"Cannot start {client.label}: {error.strerror}.") from error

    async def _read(self, process: Process, on_text: OnText) -> Output:
        assert process.stdout
        output = Output()
        try:
            while line := await asyncio.wait_for(process.stdout.readline(), self._patience):
                before = output.text
                with suppress(ValueError):  # a warning among the events
                    self._client.read(json.loads(line), output)
                if output.text != before:
                    on_text(self._text(output))
                if output.finish:
                    break
        except TimeoutError as error:
            if output.error:
                return output
            raise ModelError(
                f"{self.name} was silent for {self._patience:g} s. Try again, or raise llm.timeout."
            ) from error
        with suppress(TimeoutError):  # it may still be saving a renewed login
            await asyncio.wait_for(process.communicate(), _EXIT_SECONDS)
        return output

    def _text(self, output: Output) -> str:
        return without_thinking(self._client.unescaped(output.text))

    def _explained(self, said: str) -> ModelError:
        client, cure = self._client, "Try again"
        if TOO_LONG.search(said):
            return TooLongError(self.name)
        if _TOO_OLD.search(said):
            cure = f"Update {client.label}"
        elif _SIGNED_OUT.search(said):
            cure = f"Sign in with `{client.sign_in}`"
        with suppress(ValueError):  # Codex passes on the server's JSON
            said = message_in(json.loads(said)) or said
        words = one_line(strip_controls(said), 200).rstrip(".")
        return ModelError(f"{client.label} failed: {words or 'it gave no answer'}. {cure}.")


def _as_one_prompt(messages: Sequence[ChatMessage]) -> str:
    """A client takes one message. It never starts with quoted text, whose `/` or `!` would make a command."""
    *earlier, last = (each for each in messages if each.role != "system")
    turns = [f"Earlier, the {each.role} said:\n{each.content}" for each in earlier]
    return "\n\n".join((*turns, f"The user says:\n{last.content}"))


def _error_line(stderr: Path) -> str:
    """The line that names the error, among usage text and stack frames."""
    lines = stderr.read_text(encoding="utf-8", errors="replace").strip().splitlines()
    telling = (each for sign in (_TOO_OLD, _ERROR, _SIGNED_OUT) for each in lines if sign.search(each))
    return next(telling, lines[-1] if lines else "")


async def _kill(process: Process) -> None:
    """Kill its children too: npm's launchers run the real program as one."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    elif process.returncode is None:
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(process.pid)], capture_output=True, check=False)
    await process.communicate()
