"""The jobs of `engram enrich`, in the order they run."""

from collections.abc import Callable

from engram_store.memory import Memory
from engram_tui.llm.enrich.concepts import ConceptJob
from engram_tui.llm.enrich.decisions import DecisionJob
from engram_tui.llm.enrich.run import Job
from engram_tui.llm.enrich.summaries import SummaryJob

JOBS: dict[str, Callable[[Memory], Job]] = {
    "summaries": SummaryJob,
    "decisions": DecisionJob,
    "concepts": ConceptJob,
}
