"""The MCP tools with which a person's own agent writes up the wiki's concepts."""

from typing import Annotated

from engram_store.memory import Memory
from engram_store.model.labels import counted
from engram_store.wiki.articles import LONGEST_DEFINITION, LONGEST_HISTORY
from engram_store.wiki.dossiers import BATCH, evidence_text
from engram_tui.agents.tools import McpTool, ProjectFilter, about, scope_of

_TOKENS_A_CONCEPT = 800


def next_concepts(memory: Memory, project: ProjectFilter = None) -> str:
    """The next five concepts of the user's wiki that need an article, each with its numbered evidence.

    Call it when the user asks you to write up or enrich their wiki. Pass each article to save_concept,
    then call this again, until none are left.
    """
    due = memory.wiki.unwritten(scope_of(memory, project))
    if not due:
        return "No concept needs an article. `engram compile DIR` writes the wiki."
    batch = [f"{evidence_text(each, _TOKENS_A_CONCEPT)}\nevidence_id: {each.version}" for each in due[:BATCH]]
    return "\n\n".join([f"{len(batch)} of {counted(len(due), 'concept')} that need an article.", *batch])


def save_concept(
    memory: Memory,
    evidence_id: Annotated[str, about("The concept's evidence_id, from next_concepts.", 100)],
    definition: Annotated[
        str, about("One or two plain sentences on what it is in the user's work.", LONGEST_DEFINITION)
    ],
    history: Annotated[str, about("How it evolved and why, in order.", LONGEST_HISTORY)],
    project: ProjectFilter = None,
) -> str:
    """Store the article that you wrote on a concept from next_concepts, with the same project if any.

    Cite its numbered passages after each claim, as [1] or [2, 3]. State nothing that they do not.
    """
    scope = scope_of(memory, project)
    dossier = memory.wiki.dossier(evidence_id.strip(), scope)
    memory.wiki.keep(dossier.article(definition, history, "your agent"), scope)
    return f"Saved the article on {dossier.name}."


TOOLS = [McpTool(next_concepts), McpTool(save_concept, writes=True)]
