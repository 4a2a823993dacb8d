"""Plan the jobs, then work through their tasks. Whatever stops a run, what was finished is kept."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import Protocol

from msgspec import Struct, field

from engram_store.memory import Memory
from engram_store.model.records import Document, Scope
from engram_tui.llm.enrich.cached_model import (
    BudgetSpentError,
    CachedModel,
    DeclinedBeforeError,
    ForgottenError,
    MalformedError,
)
from engram_tui.llm.model import DeclinedError, ModelError, TooLongError

BATCH_TOKENS = 3000  # unless llm.context_tokens is set; a longer batch gets a less careful reading
LEAST_BATCH_TOKENS = 200

_FAILURES_IN_A_ROW = 5


class EnrichTask(Struct, frozen=True):
    documents: tuple[Document, ...]  # whose text it sends
    tokens: int  # an estimate, in and out together
    run: Callable[[CachedModel], Awaitable[None]]
    about: str = ""  # what to call it, if not by its first document


class Job(Protocol):
    def tasks(self, scope: Scope) -> Iterable[EnrichTask]:
        """What is still to do, the most useful first. No model is called."""

    def save(self) -> int:
        """Store what the finished tasks made, and say how many things that is."""


class EnrichReport(Struct):
    made: Counter[str] = field(default_factory=Counter)  # by job
    done: int = 0
    failures: list[str] = []
    stopped: str = ""  # why the rest was left
    broken: bool = False  # stopped by the model, not by the budget


class Enrichment:
    def __init__(self, memory: Memory, jobs: dict[str, Job], scope: Scope) -> None:
        self._memory, self._jobs = memory, jobs
        self.plan = {name: list(job.tasks(scope)) for name, job in jobs.items()}
        self.report = EnrichReport()

    async def run(self, model: CachedModel, on_task: Callable[[], None] = lambda: None) -> None:
        try:
            for name, job in self._jobs.items():
                try:
                    await self._work_through(name, model, on_task)
                finally:
                    self.report.made[name] = job.save()
        except BudgetSpentError as error:
            self.report.stopped = str(error)
        except ModelError as error:
            self.report.stopped, self.report.broken = str(error), True

    async def _work_through(self, name: str, model: CachedModel, on_task: Callable[[], None]) -> None:
        """Gives up on a job after several failures in a row, so that the other jobs still run."""
        failing = 0
        for task in filter(self._still_allowed, self.plan[name]):
            spent = model.input_tokens
            try:
                with suppress(ForgottenError):
                    await task.run(model)
                self.report.done, failing = self.report.done + 1, 0
            except (MalformedError, TooLongError, DeclinedError, DeclinedBeforeError) as error:
                self.report.failures.append(f"{name}, {task.about or task.documents[0].id}: {error}")
                if model.input_tokens > spent:  # a failure that cost nothing is no reason to stop
                    failing += 1
            if failing == _FAILURES_IN_A_ROW:
                self.report.stopped = f"{failing} tasks in a row failed, so the rest of their job was left."
                self.report.broken = True
                return
            on_task()

    def _still_allowed(self, task: EnrichTask) -> bool:
        """A run can take hours, in which a switch may be turned off or a session forgotten."""
        scope, library = self._memory.scope(), self._memory.library
        return all(scope.admits(each) and library.get(each.id) for each in task.documents)
