"""Turns a query into a command: its fields become arguments and options, and it gains --json."""

import sys
from collections.abc import Callable
from inspect import Parameter, Signature, cleandoc
from typing import Annotated, Any

import typer

from engram_store.memory import Memory
from engram_store.queries.query import Argument, Query, QueryType, arguments_of
from engram_store.queries.registry import all_queries
from engram_tui.cli.options import FREE_TEXT, Batch, Json, project_names, texts
from engram_tui.cli.output import emit, show, warn, width


def app_for_query(name: str) -> typer.Typer | None:
    """An app with the one command of this name, if a query has it."""
    query = next((each for each in all_queries() if name and each.command == name), None)
    if query is None:
        return None
    app = typer.Typer()
    add_command(app, query)
    return app


def add_command(app: typer.Typer, query: QueryType) -> None:
    """Under the last word of `query.command`."""
    takes_free_text = any(each.about.free_text for each in arguments_of(query))
    name = query.command.split()[-1]
    app.command(name, context_settings=FREE_TEXT if takes_free_text else None)(_callback(query))


def add_default_command(group: typer.Typer, query: QueryType) -> None:
    """Run the query when the group is named without a subcommand."""
    group.callback(invoke_without_command=True)(_callback(query))


def print_answer(memory: Memory, query: Query[Any], as_json: bool) -> None:
    result = query.run(memory.browse() if query.browses else memory.within(memory.scope()))
    for warning in query.warnings(result):
        warn(warning)
    if as_json:
        emit(**query.as_json(result))
    else:
        show(query.as_text(result, width()))


def _callback(query: QueryType) -> Callable[..., None]:
    """A function whose signature and docstring Typer reads the command from."""
    arguments = arguments_of(query)
    free_text = next((each.name for each in arguments if each.about.free_text), None)

    def run(context: typer.Context, json: bool, batch: bool = False, **values: Any) -> None:
        if context.invoked_subcommand:
            return
        requests = iter([values])
        if free_text:
            words = values.pop(free_text)
            argument = next(each for each in arguments if each.name == free_text)
            if argument.about.piped and not words and not sys.stdin.isatty():
                words = ["-"]
            given = texts(words, batch) if argument.required or words or batch else iter([""])
            requests = (values | {free_text: text} for text in given)
        with Memory() as memory:
            for request in requests:
                print_answer(memory, query(**request), json or batch)

    parameters = [_keyword("context", typer.Context), *map(_parameter, arguments)]
    if free_text:
        parameters.append(_keyword("batch", Batch, False))
    parameters.append(_keyword("json", Json, False))
    vars(run)["__signature__"] = Signature(parameters)
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    run.__doc__ = cleandoc(query.__doc__ or "")
    return run


def _parameter(argument: Argument) -> Parameter:
    name, about = argument.name, argument.about
    if about.free_text:
        words = typer.Argument(metavar=about.positional, help=about.help)
        return _keyword(name, Annotated[list[str] | None, words], None)
    default = Parameter.empty if argument.required else argument.default
    if about.positional:
        info = typer.Argument(metavar=about.positional, help=about.help, min=about.least, max=about.most)
    else:
        info = typer.Option(
            f"--{name.replace('_', '-')}",
            help=about.help,
            min=about.least,
            max=about.most,
            autocompletion=project_names if name == "project" else None,
        )
    return _keyword(name, Annotated[argument.type, info], default)


def _keyword(name: str, annotation: Any, default: Any = Parameter.empty) -> Parameter:
    return Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)
