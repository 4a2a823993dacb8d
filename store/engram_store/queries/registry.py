"""Every query. The commands, the MCP tools and the chat are built from this one list."""

from collections.abc import Iterator

from engram_store.queries.query import QueryType


def all_queries() -> Iterator[QueryType]:
    """Imports each module only when it is reached, so `engram search`, which is first, loads no other."""
    from engram_store.queries.questions import search

    yield search.FindWords

    from engram_store.queries.questions import stats

    yield stats.ShowStats

    from engram_store.queries.questions import browse, recall

    yield from (recall.RecallPassages, browse.ListSessions, browse.ListProjects, browse.ShowDocument)

    from engram_store.queries.questions import blame, decisions, entities, lookup, read, related

    yield from (related.FindRelated, blame.BlameFile)
    yield from (entities.ListEntities, entities.ShowEntity, entities.ListTopics)
    yield from (lookup.FindRelatedSessions, lookup.SearchMemory, read.ReadMemory)
    yield from (decisions.ListDecisions, decisions.ShowDecision, decisions.DecisionContext)

    from engram_store.queries.questions import log, todo, usage

    yield from (log.ShowLog, todo.ListOpenItems, usage.ShowUsage)

    from engram_store.queries.questions import changes, commands, fix, why

    yield from (changes.ShowChanges, why.ExplainCode, fix.FindFix, commands.ListCommands)
