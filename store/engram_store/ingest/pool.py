"""Do tasks on every core. Each worker writes to the archive itself, so no text crosses processes."""

from __future__ import annotations

import gc
import os
import signal
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from engram_store.archive import Archive
from engram_store.archive.checkpoints import Checkpointer
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.ingest.report import Harvest
from engram_store.ingest.tasks import Task
from engram_store.model.settings import Settings

if TYPE_CHECKING:
    from multiprocessing.synchronize import Lock

    from engram_store.ingest.worker import Worker

_MOST_WORKERS = 6  # beyond this they only queue for the one write lock
_TASKS_WORTH_A_POOL = 4
_SECONDS_BETWEEN_CHECKPOINTS = 1  # at most
_BYTES_WORTH_A_PROCESS = 256 << 20  # whose memory is given back before the graph is built


def run_tasks(archive: Archive, settings: Settings, tasks: list[Task]) -> Iterator[tuple[int, Harvest]]:
    """Yields the size and the harvest of each task as it ends."""
    cores = os.cpu_count() or 1
    is_huge = any(task.size > _BYTES_WORTH_A_PROCESS for task in tasks)
    if is_huge or (cores > 1 and len(tasks) >= _TASKS_WORTH_A_POOL):
        # A spare worker fills the waits for the write lock, but only a long run repays its start.
        spare = tasks[0].scale > 1
        return _run_in_pool(archive, settings, tasks, min(cores + spare, _MOST_WORKERS, len(tasks)))
    return map(_new_worker(archive, settings).do, tasks)


def _new_worker(archive: Archive, settings: Settings) -> Worker:
    from engram_store.ingest.worker import Worker

    return Worker(archive, settings)


def _run_in_pool(
    archive: Archive, settings: Settings, tasks: list[Task], workers: int
) -> Iterator[tuple[int, Harvest]]:
    import multiprocessing
    from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, ProcessPoolExecutor, wait

    # A forked child would share the parent's locks and threads.
    context = multiprocessing.get_context("spawn")
    turnstile = context.Lock()
    checkpointer = Checkpointer(archive.database, turnstile)
    start = (archive.home, settings, turnstile, tasks[0].scale)
    pool = ProcessPoolExecutor(workers, context, _start_worker, start)
    try:
        pending = {pool.submit(_do, task) for task in tasks}
        while pending:
            done, pending = wait(pending, _SECONDS_BETWEEN_CHECKPOINTS, FIRST_COMPLETED)
            yield from (future.result() for future in done)
            checkpointer.catch_up()
    except BrokenExecutor as error:
        raise EngramError(
            "A worker was killed, perhaps for lack of memory. Nothing is lost: ingest again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


_worker: Worker


def _start_worker(home: Home, settings: Settings, turnstile: Lock, scale: int) -> None:
    global _worker
    gc.disable()  # the records hold no cycles, so once a task is often enough
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    archive = Archive(home)
    archive.database.write_in_turns(turnstile, scale)
    _worker = _new_worker(archive, settings)


def _do(task: Task) -> tuple[int, Harvest]:
    done = _worker.do(task)
    gc.collect(0)
    return done


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
