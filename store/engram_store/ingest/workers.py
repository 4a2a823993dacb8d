"""Read and derive on every core. Each worker writes to the archive itself, so no text crosses processes."""

import gc
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager

from msgspec import Struct

from engram_store.archive import Archive
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.ingest.derive import Deriver
from engram_store.ingest.discover import File
from engram_store.ingest.gate import Gate
from engram_store.ingest.projects import regroup
from engram_store.ingest.redact import Redactor
from engram_store.ingest.report import Harvest
from engram_store.ingest.transcripts import read_transcripts
from engram_store.ingest.vocabulary import load_vocabulary
from engram_store.settings import Settings

_MOST_WORKERS = 6  # beyond this they only queue for the one write lock
_LEAST_TASK_BYTES = 4 << 20
_TASK_BYTES = 32 << 20
_BYTES_A_SCALE = 2_200 << 20
_GREATEST_SCALE = 5
_DOCUMENTS_A_TASK = 100
_TASKS_WORTH_A_POOL = 4
_BYTES_WORTH_A_PROCESS = 256 << 20  # whose memory is given back before the graph is built


class Task(Struct):
    """Files to read and then derive, or documents to derive."""

    files: list[File] = []
    documents: list[int] = []
    scale: int = 1  # of the usual amount to hold in memory between commits

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files) + len(self.documents)


def reading_tasks(files: list[File]) -> list[Task]:
    """Newest first. The first are small so that recent work shows at once, the last so no core idles."""
    left = sum(file.size for file in files)
    # Each commit rewrites much of the index of events, so a large history is stored in larger steps.
    scale = min(1 + left // _BYTES_A_SCALE, _GREATEST_SCALE)
    tasks, room = [Task(scale=scale)], _LEAST_TASK_BYTES
    for file in sorted(files, key=lambda file: -file.modified):
        if room <= 0:
            tasks.append(Task(scale=scale))
            room = min(_LEAST_TASK_BYTES * len(tasks), _TASK_BYTES * scale, max(left // 4, _LEAST_TASK_BYTES))
        tasks[-1].files.append(file)
        room -= file.size
        left -= file.size
    return tasks


def deriving_tasks(numbers: list[int]) -> list[Task]:
    starts = range(0, len(numbers), _DOCUMENTS_A_TASK)
    return [Task(documents=numbers[start : start + _DOCUMENTS_A_TASK]) for start in starts]


class Worker:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self._archive = archive
        self._gate = Gate(archive, settings.exclude)
        self._redactor = Redactor(settings.redaction.patterns)
        self._deriver = Deriver(archive, load_vocabulary(archive))

    def do(self, task: Task) -> tuple[int, Harvest]:
        self._deriver.derive(task.documents)
        return task.size, self._read(task) if task.files else Harvest()

    def _read(self, task: Task) -> Harvest:
        archive = self._archive
        with archive.events.remembering(task.scale):
            harvest, stored = read_transcripts(archive, self._gate, self._redactor, task.files, task.scale)
            with archive.writing():
                regroup(archive)
            self._deriver.derive(number for number in archive.documents.stale() if number in stored)
        return harvest


def run_tasks(archive: Archive, settings: Settings, tasks: list[Task]) -> Iterator[tuple[int, Harvest]]:
    """Yields the size and the harvest of each task as it ends."""
    cores = os.cpu_count() or 1
    is_huge = any(task.size > _BYTES_WORTH_A_PROCESS for task in tasks)
    if is_huge or (cores > 1 and len(tasks) >= _TASKS_WORTH_A_POOL):
        # A spare worker fills the waits for the write lock, but only a long run repays its start.
        spare = tasks[0].scale > 1
        return _run_in_pool(archive.home, settings, tasks, min(cores + spare, _MOST_WORKERS, len(tasks)))
    return map(Worker(archive, settings).do, tasks)


def _run_in_pool(
    home: Home, settings: Settings, tasks: list[Task], workers: int
) -> Iterator[tuple[int, Harvest]]:
    import multiprocessing
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor, as_completed

    # A forked child would share the parent's locks and threads.
    context = multiprocessing.get_context("spawn")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (home, settings, context.Lock()))
    try:
        for future in as_completed([pool.submit(_do, task) for task in tasks]):
            yield future.result()
    except BrokenExecutor as error:
        raise EngramError(
            "A worker was killed, perhaps for lack of memory. Nothing is lost: ingest again."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


_worker: Worker


def _start_worker(home: Home, settings: Settings, turnstile: AbstractContextManager[object]) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    archive = Archive(home)
    archive.database.write_in_turns(turnstile)
    _worker = Worker(archive, settings)
    gc.disable()  # the records hold no cycles, so once a task is often enough


def _do(task: Task) -> tuple[int, Harvest]:
    done = _worker.do(task)
    gc.collect(0)
    return done


def _exit_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
