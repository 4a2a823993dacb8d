"""Parse a command line. Only the module of the command that was named is imported."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from engram_tui.cli.output import warn

# The panels of --help. A query that is not named here is listed under "Browse".
_PANELS = {
    "Read": ["ingest", "watch", "sources", "projects"],
    "Find": ["search", "recall", "ask", "chats", "semantic"],
    "Work": ["log", "todo", "changes", "why", "blame", "fix", "commands", "usage"],
    "Browse": ["sessions", "show", "stats", "related", "resume", "tag", "rename", "entities", "demo"],
    "Decide and write": ["decisions", "context", "enrich", "compile", "audit", "shelf"],
    "Agents": ["pin", "brief", "setup", "mcp", "hook"],
    "Look after": ["doctor", "reindex", "forget", "backup", "repair", "export", "import", "config"],
}


def _app_defining(name: str) -> typer.Typer | None:  # noqa: C901
    """A command is either written in a module of this package, or generated from a query."""
    match name:
        case "ask":
            from engram_tui.cli.ask import app
        case "audit" | "shelf":
            from engram_tui.cli.audit import app
        case "chats":
            from engram_tui.cli.chats import app
        case "compile":
            from engram_tui.cli.wiki import app
        case "config":
            from engram_tui.cli.config import app
        case "decisions":
            from engram_tui.cli.decisions import app
        case "demo":
            from engram_tui.cli.demo import app
        case "doctor" | "reindex" | "backup" | "repair":
            from engram_tui.cli.upkeep import app
        case "forget":
            from engram_tui.cli.forget import app
        case "export" | "import":
            from engram_tui.cli.transfer import app
        case "enrich":
            from engram_tui.cli.enrich import app
        case "entities":
            from engram_tui.cli.entities import app
        case "ingest":
            from engram_tui.cli.ingest import app
        case "pin" | "brief":
            from engram_tui.cli.pins import app
        case "resume":
            from engram_tui.cli.resume import app
        case "semantic":
            from engram_tui.cli.semantic import app
        case "setup" | "mcp" | "hook":
            from engram_tui.cli.agents import app
        case "sources" | "projects":
            from engram_tui.cli.sources import app
        case "tag" | "rename":
            from engram_tui.cli.marks import app
        case "todo":
            from engram_tui.cli.todo import app
        case "watch":
            from engram_tui.cli.watch import app
        case _:
            from engram_tui.cli.queries import app_for_query

            return app_for_query(name)
    return app


def _panel(name: str) -> str:
    return next((panel for panel, names in _PANELS.items() if name in names), "Browse")


def command_names() -> list[str]:
    """In the order of --help."""
    from engram_store.queries.registry import all_queries

    listed = [name for names in _PANELS.values() for name in names]
    queries = [query.command.split()[0] for query in all_queries() if query.command]
    return sorted(dict.fromkeys(listed + queries), key=lambda name: list(_PANELS).index(_panel(name)))


class LazyGroup(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return command_names()

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in self.commands and (defining := _app_defining(cmd_name)):
            command: Any = typer.main.get_group(defining).commands[cmd_name]
            command.rich_help_panel = _panel(cmd_name)
            self.commands[cmd_name] = command
        return self.commands.get(cmd_name)

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if not self.get_command(ctx, args[0]) and not ctx.resilient_parsing:
            ctx.fail(f"No such command {args[0]!r}{_guess(args[0], command_names())}")
        name, command, rest = super().resolve_command(ctx, args)
        if command and command.context_settings.get("ignore_unknown_options") and not ctx.resilient_parsing:
            _refuse_unknown_options(ctx, command, rest)
        return name, command, rest


def _refuse_unknown_options(context: Any, command: Any, words: list[str]) -> None:
    """Free text may contain -word, but an unknown --word is refused as a misspelt option."""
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
    """The memory of your AI coding sessions and notes. With no command, opens the app.

    engram ingest                       read your agents' sessions
    engram search stripe webhook        find the session or note
    engram ask "why did we drop Redis"  get an answer, with sources
    engram log yesterday                see what you did
    engram todo                         see what you left open

    search   when you know the words: lists the sessions and notes with them
    recall   when you know the subject: quotes the passages nearest to it
    ask      when you have a question: answers it from those passages
    context  before a design choice: what you decided, or turned down
    """
    if version:
        from importlib import metadata

        print(f"engram {metadata.version('engram-tui')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from engram_tui.app import launch

        launch()


def run_parsed(arguments: list[str]) -> int:
    try:
        status = app(arguments, standalone_mode=False)
    except typer.Abort:
        warn("engram: stopped; nothing was changed.")
        return 1
    except typer.TyperException as error:
        return _report_usage_error(error, arguments)
    except SystemExit as ending:
        if isinstance(ending.__context__, BrokenPipeError):  # Typer would exit with 1
            raise ending.__context__ from None
        raise
    return status if isinstance(status, int) else 0


def _report_usage_error(error: Any, arguments: list[str]) -> int:
    command = arguments[0] if arguments and arguments[0] in command_names() else ""
    if message := error.format_message():
        warn(f"engram: {message.rstrip('.')}. See `{' '.join(filter(None, ('engram', command, '--help')))}`.")
    return 2
