"""`engram hook EVENT`. An agent waits for each, so a hook imports only what its event needs."""

import os
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
from msgspec import Struct

from engram_store.home import Home
from engram_store.model.settings import load_settings
from engram_tui.agents.journal import Journal, log_fault
from engram_tui.agents.marker import QUOTED_HISTORY, marked

DEFAULT_AGENT = "claude"

_MAX_INPUT = 32 << 20
CAPTURE_SECONDS = 1.1  # of the 1.5 that Claude Code gives a session's end
_MAX_WARNINGS = 3
_NO_BRIEF = "engram could not load its pinned facts. Tell the user to run `engram doctor`."
_FILE_FACTS = (
    "If this turn brought a lasting fact that is not written down yet (a decision and its reason, a "
    "constraint, a correction from the user), {where}. If there is none, stop now and say nothing more."
)


class UnreadableInputError(Exception):
    """Stdin did not hold the JSON object that an agent sends."""


class UnknownEventError(Exception):
    pass


class HookInput(Struct):
    session_id: str | None = None
    transcript_path: str | None = None
    cwd: str | None = None
    prompt: str | None = None
    stop_hook_active: bool | None = None

    @property
    def folder(self) -> Path | str:
        return self.cwd or Path.cwd()


def run_hook(event: str, options: Sequence[str] = ()) -> None:
    """Never raises: to an agent, a hook's non-zero exit code can mean "block this" or an error."""
    try:
        chosen = _parse_options(options)
        if "--home" in chosen:
            os.environ["ENGRAM_HOME"] = chosen["--home"]
        if event not in HOOKS:
            print(f"engram: the hook events are {', '.join(HOOKS)}.", file=sys.stderr)
            raise UnknownEventError
        agent = chosen.get("--agent", DEFAULT_AGENT)
        if text := HOOKS[event](Home.locate(), agent):
            _print(_hook_output(event, agent, text))
    except (Exception, KeyboardInterrupt) as error:
        log_fault(event if event in HOOKS else "hook", error)


def _parse_options(options: Sequence[str]) -> dict[str, str]:
    words = [part for word in options for part in (word.split("=", 1) if word.startswith("--") else [word])]
    return dict(zip(words[::2], words[1::2], strict=False))


def _hook_output(event: str, agent: str, text: str) -> str:
    """The output that makes this agent pass the text to its model."""
    if event == "stop" and agent != "claude":  # only Claude Code carries on without being "blocked"
        return msgspec.json.encode({"decision": "block", "reason": text}).decode()
    if event != "stop" and agent != "gemini":  # Gemini would show plain text on the screen only
        return text
    name = {"session-start": "SessionStart", "prompt": "BeforeAgent", "stop": "Stop"}[event]
    context = {"hookEventName": name, "additionalContext": text}
    return msgspec.json.encode({"hookSpecificOutput": context}).decode()


def _session_start(home: Home, agent: str) -> str:
    from engram_store.memory import Memory
    from engram_tui.agents.brief import brief

    on_fault, request = partial(log_fault, "session-start"), HookInput()
    try:
        request = _read_input()
    except UnreadableInputError as error:
        on_fault(error)  # a hook runs in the session's folder, so the brief can do without
    try:
        with Memory(home, catch_up=False) as memory:
            return memory.redacted_if_due(brief(memory, request.folder, on_fault))
    except Exception as error:
        on_fault(error)
        return marked("brief", _NO_BRIEF)


def _session_end(home: Home, agent: str) -> str:
    deadline = time.monotonic() + CAPTURE_SECONDS - time.process_time()
    named = _read_input().transcript_path
    paths = [Path(named).expanduser()] if named else _databases(agent)
    if (files := [path for path in paths if path.exists()]) and load_settings(home.config).sessions.ingest:
        from engram_tui.agents.capture import capture_detached

        capture_detached(files, deadline)
    return ""


def _databases(agent_name: str) -> list[Path]:
    """An agent that keeps all its sessions in a database names no transcript."""
    from engram_store.sources.agents import agent_named

    agent = agent_named(agent_name)
    usual = [
        path for folder in agent.folders() for name in agent.transcript_names for path in folder.glob(name)
    ]
    return agent.lone_transcripts() or usual


def _stop(home: Home, agent: str) -> str:
    request = _read_input()
    if request.stop_hook_active or not load_settings(home.config).hooks.stop:
        return ""
    return marked("reminder", _FILE_FACTS.format(where=_where_facts_go(home, request)))


def _where_facts_go(home: Home, request: HookInput) -> str:
    from engram_store.memory import Memory

    with Memory(home, catch_up=False) as memory:
        pins = [each.pin for each in memory.pins.at(request.folder) if each.state != "missing"]
    if indexes := [pin.file for pin in sorted(pins, key=lambda pin: not pin.root) if pin.file]:
        return f"file it in the one themed note where it belongs, by the rules in {indexes[0]}"
    return "file it in the project's note on that theme, or else with engram's save_note tool"


def _prompt(home: Home, agent: str) -> str:
    request, switches = _read_input(), load_settings(home.config).hooks
    if not (switches.prompt and request.prompt):
        return ""
    from engram_store.decisions.describe import warning_line
    from engram_store.memory import Memory
    from engram_store.sources.common import without_injections
    from engram_store.text.checksum import checksum
    from engram_store.text.plain import one_line

    journal, lines = Journal(home, "hook-warnings.log"), list[str]()
    with Memory(home, catch_up=False) as memory:
        project = memory.library.project_at(request.folder)
        if not (project or switches.cross_project):
            return ""
        scope = memory.scope(project_id=project.id if project and not switches.cross_project else "")
        for each in memory.decisions.warnings(without_injections(request.prompt), scope):
            mark = checksum(f"{request.session_id} {each.decision.id} {each.rejected}")
            is_due = each.sure and each.decision.is_the_persons and mark not in journal.lines()
            if is_due and len(lines) < _MAX_WARNINGS:
                journal.append(mark)
                warning = memory.redacted_if_due(warning_line(each, memory.library))
                lines.append(f"- {one_line(warning, 1500)}")
    heading = f"The user turned this down before. Mention it, and ask if that has changed.\n{QUOTED_HISTORY}"
    return marked("warning", "\n".join([heading, *lines])) if lines else ""


def _read_input() -> HookInput:
    import json  # msgspec refuses the half emoji that an agent leaves when it cuts a text

    try:
        text = "{}" if sys.stdin.isatty() else sys.stdin.read(_MAX_INPUT)
        return msgspec.convert(json.loads(text.removeprefix("\ufeff")), HookInput)
    except Exception as error:
        raise UnreadableInputError from error


def _print(output: str) -> None:
    try:
        print(output, flush=True)
    except OSError:
        with suppress(OSError):
            sys.stdout.close()  # or Python tries again as it exits, and then exits with 120
        raise


HOOKS: dict[str, Callable[[Home, str], str]] = {
    "session-start": _session_start,
    "prompt": _prompt,
    "stop": _stop,
    "session-end": _session_end,
}
