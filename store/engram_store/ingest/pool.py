"""Run an ingest's tasks on every core.

Workers are plain subprocesses. multiprocessing would either fork, which is unsafe on macOS and with
threads, or run the caller's script again in each of them.
"""

import os
import pickle
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from queue import SimpleQueue

from engram_store.archive import Archive
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.ingest.report import ReadResult
from engram_store.ingest.tasks import Task
from engram_store.model.settings import Settings

_MOST_WORKERS = 6  # more would only queue for the write lock
_TASKS_WORTH_A_POOL = 4
BYTES_WORTH_A_PROCESS = 256 << 20  # so that a huge file's memory is freed before the graph is built
_WORKER_SCRIPT = Path(__file__).with_name("worker.py")


def run_tasks(archive: Archive, settings: Settings, tasks: list[Task]) -> Iterator[tuple[Task, ReadResult]]:
    """Yields each task with its result as it ends."""
    # A spare worker fills the waits for the write lock, but only a very large history repays its start.
    spare = 1 if any(task.scale > 1 for task in tasks) else 0
    workers = min((os.cpu_count() or 1) + spare, _MOST_WORKERS, len(tasks))
    is_huge = any(task.size > BYTES_WORTH_A_PROCESS for task in tasks)
    if is_huge or (workers > 1 and len(tasks) >= _TASKS_WORTH_A_POOL):
        yield from _run_in_processes(archive.home, settings, tasks, workers)
    elif tasks:
        from engram_store.ingest.worker import Worker

        worker = Worker(archive, settings)
        yield from ((task, worker.do(task)) for task in tasks)


def _run_in_processes(
    home: Home, settings: Settings, tasks: list[Task], workers: int
) -> Iterator[tuple[Task, ReadResult]]:
    from concurrent.futures import ThreadPoolExecutor, as_completed

    idle: SimpleQueue[_WorkerProcess] = SimpleQueue()

    def do(task: Task) -> tuple[Task, ReadResult]:
        process = idle.get()
        try:
            return task, process.do(home, settings, task)
        finally:
            idle.put(process)

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(workers)
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(workers):
            idle.put(stack.enter_context(closing(_WorkerProcess())))
        for future in as_completed([threads.submit(do, task) for task in tasks]):
            yield future.result()


class _WorkerProcess:
    """Talks to `worker.serve` in pickles."""

    def __init__(self) -> None:
        import subprocess

        self._process = subprocess.Popen(
            [sys.executable, "-P", _WORKER_SCRIPT],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
            start_new_session=True,  # ctrl+c is for the parent, which then ends its workers
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._answers = self._process.stdin, self._process.stdout

    def do(self, home: Home, settings: Settings, task: Task) -> ReadResult:
        try:
            pickle.dump((home, settings, task), self._requests)
            self._requests.flush()
            answer: ReadResult | Exception = pickle.load(self._answers)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise EngramError(
                "A worker was killed, perhaps for lack of memory. Nothing is lost: ingest again."
            ) from error
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """Every write is a transaction, so a worker can be killed at any moment."""
        self._process.kill()
        self._process.wait()
        self._answers.close()
        with suppress(OSError):  # a request that it never read
            self._requests.close()
