"""Parse a command line. A command's module is imported only when it runs."""

import re
from importlib import import_module
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from engram_tui.cli.output import warn

# The panels of --help. In each: a module of this package, and the commands that its `app` defines.
COMMANDS = {
    "Read": {"ingest": ["ingest"], "watch": ["watch"], "sources": ["sources", "projects"]},
    "Find": {
        "search": ["search"],
        "recall": ["recall"],
        "ask": ["ask"],
        "chats": ["chats"],
        "semantic": ["semantic"],
    },
    "Browse": {
        "browse": ["sessions", "show"],
        "insights": ["stats", "related"],
        "history": ["blame", "resume", "entities"],
        "demo": ["demo"],
    },
    "Decide and write": {
        "decisions": ["decisions", "context"],
        "enrich": ["enrich"],
        "wiki": ["compile"],
        "audit": ["audit", "shelf"],
    },
    "Agents": {"pins": ["pin", "brief"], "agents": ["setup", "mcp", "hook"]},
    "Look after": {"upkeep": ["doctor", "reindex", "forget", "export", "import"], "config": ["config"]},
}
_PLACES = {
    name: (panel, module)
    for panel, modules in COMMANDS.items()
    for module, names in modules.items()
    for name in names
}


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(_PLACES)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in _PLACES:
            return None
        panel, module = _PLACES[cmd_name]
        command: Any = typer.main.get_group(import_module(f"{__package__}.{module}").app).commands[cmd_name]
        command.rich_help_panel = panel
        return command

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if args[0] not in _PLACES and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}{_guess(args[0], list(_PLACES))}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and command.context_settings.get("ignore_unknown_options") and not ctx.resilient_parsing:
            _refuse_unknown_options(ctx, command, rest)
        return name, command, rest


def _refuse_unknown_options(context: Any, command: Any, words: list[str]) -> None:
    """Free text may hold -word, but --word is a misspelt option, which must not pass in silence."""
    known = ["--help", *(name for each in command.params for name in (*each.opts, *each.secondary_opts))]
    for word in takewhile("--".__ne__, words):
        option = re.fullmatch(r"(--[a-z][a-z-]{0,40})(?:=\S*)?", word)
        if option and option[1] not in known and not Path(option[1]).exists():
            hint = _guess(option[1], known) or " (if it is text, put -- before it)"
            context.fail(f"No such option: {option[1]}{hint}")


def _guess(word: str, known: list[str]) -> str:
    from difflib import get_close_matches

    return "".join(f" (did you mean {each}?)" for each in get_close_matches(word, known, 1, 0.75))


app = typer.Typer(
    cls=LazyGroup, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)


@app.callback(invoke_without_command=True)
def engram(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """The memory of your AI coding sessions and notes. With no command, opens the app."""
    if version:
        from importlib import metadata

        print(f"engram {metadata.version('engram-tui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        context.fail("Name a command")


def run_parsed(arguments: list[str]) -> int:
    try:
        status = app(arguments, standalone_mode=False)
    except typer.Abort:
        warn("engram: stopped; nothing was changed.")
        return 1
    except typer.TyperException as error:
        return _misused(error, arguments)
    except SystemExit as ending:
        if isinstance(ending.__context__, BrokenPipeError):  # Typer would make a failure of it
            raise ending.__context__ from None
        raise
    return status if isinstance(status, int) else 0


def _misused(error: Any, arguments: list[str]) -> int:
    command = arguments[0] if arguments and arguments[0] in _PLACES else ""
    if message := error.format_message():
        warn(f"engram: {message.rstrip('.')}. See `{' '.join(filter(None, ('engram', command, '--help')))}`.")
    return 2
