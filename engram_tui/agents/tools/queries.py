"""Turns each query that names a `tool` into an MCP tool."""

from inspect import Parameter, Signature, cleandoc
from typing import Annotated, Any

from pydantic import Field

from engram_store.memory import Memory
from engram_store.queries.query import Argument, QueryType, arguments_of
from engram_store.queries.registry import all_queries
from engram_store.queries.rendering import DEFAULT_WIDTH, text_with_refs
from engram_tui.agents.tools import McpTool, working_folder


def _tool(query_type: QueryType) -> McpTool:
    def answer(memory: Memory, **arguments: Any) -> str:
        query = query_type(**arguments)
        result = query.run(memory.within(memory.scope(), working_folder()))
        return "\n".join([*query.warnings(result), text_with_refs(query.as_text(result, DEFAULT_WIDTH))])

    first = Parameter("memory", Parameter.POSITIONAL_ONLY)
    vars(answer)["__signature__"] = Signature([first, *map(_parameter, arguments_of(query_type))])
    answer.__name__ = query_type.tool
    answer.__doc__ = f"{cleandoc(query_type.__doc__ or '')}\n\n{query_type.when_to_call}"
    return McpTool(answer)


def _parameter(argument: Argument) -> Parameter:
    about = argument.about
    field = Field(description=about.help, ge=about.least, le=about.most, max_length=about.longest)
    default = Parameter.empty if argument.required else argument.default
    annotation = Annotated[argument.type, field]  # type: ignore[name-defined]
    return Parameter(argument.name, Parameter.KEYWORD_ONLY, annotation=annotation, default=default)


TOOLS = [_tool(query) for query in all_queries() if query.tool]
