"""Plan the jobs, then work through their tasks. Whatever stops a run, what was finished is kept."""

from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from typing import Protocol

from msgspec import Struct, field

from engram_store.memory import Memory
from engram_store.records import Document, Scope
from engram_tui.llm.client import TooLongError
from engram_tui.llm.endpoint import ModelError
from engram_tui.llm.enrich.ledger import BudgetSpentError, Ledger, MalformedError

_FAILURES_IN_A_ROW = 5


class Task(Struct, frozen=True):
    documents: tuple[Document, ...]  # whose text it sends
    tokens: int  # an estimate, in and out together
    run: Callable[[Ledger], Awaitable[None]]


class Job(Protocol):
    def tasks(self, scope: Scope) -> Iterable[Task]:
        """What is still to do, the most useful first. No model is called."""

    def save(self) -> int:
        """Store what the finished tasks made, and say how many things that is."""


class Report(Struct):
    made: Counter[str] = field(default_factory=Counter)  # by job
    done: int = 0
    failures: list[str] = []
    stopped: str = ""  # why the rest was left
    broken: bool = False  # stopped by the model, not by the budget


class Enrichment:
    def __init__(self, memory: Memory, jobs: dict[str, Job], scope: Scope) -> None:
        self._memory, self._jobs = memory, jobs
        self.plan = {name: list(job.tasks(scope)) for name, job in jobs.items()}
        self.report = Report()
        self._failing = 0

    async def run(self, ledger: Ledger, on_task: Callable[[], None] = lambda: None) -> None:
        try:
            for name, job in self._jobs.items():
                try:
                    for task in self.plan[name]:
                        await self._attempt(task, ledger)
                        on_task()
                finally:
                    self.report.made[name] = job.save()
        except BudgetSpentError:
            self.report.stopped = "The budget is spent."
        except ModelError as error:
            self.report.stopped, self.report.broken = str(error), True

    async def _attempt(self, task: Task, ledger: Ledger) -> None:
        if not self._still_allowed(task):
            return
        try:
            await task.run(ledger)
        except (MalformedError, TooLongError) as error:
            self.report.failures.append(f"{task.documents[0].id}: {error}")
            self._failing += 1
            if self._failing == _FAILURES_IN_A_ROW:
                raise ModelError(f"{self._failing} tasks in a row failed. {error}") from error
        else:
            self.report.done += 1
            self._failing = 0

    def _still_allowed(self, task: Task) -> bool:
        """A run can take hours, in which a switch may be turned off or a session forgotten."""
        scope, library = self._memory.scope(), self._memory.library
        return all(scope.admits(each) and library.get(each.id) for each in task.documents)
