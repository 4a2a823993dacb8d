"""Do one task after another, from the files to the archive. As a script, this is a process of `pool`."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from queue import SimpleQueue

from engram_store.archive import Archive
from engram_store.derive.deriver import Deriver
from engram_store.derive.projects import regroup
from engram_store.home import Home
from engram_store.ingest.filter import IngestFilter
from engram_store.ingest.report import ReadResult
from engram_store.ingest.tasks import Task
from engram_store.ingest.transcripts import read_transcripts
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor

_Request = tuple[Home, Settings, Task]

_ACTIVE_SECONDS = 7 * 24 * 3600  # few sessions are continued after a longer pause


class Worker:
    def __init__(self, archive: Archive, settings: Settings, active_since: float = 0.0) -> None:
        self._archive = archive
        self._filter = IngestFilter(archive, settings.exclude)
        self._redactor = Redactor(settings.redaction.patterns)
        self._deriver = Deriver(archive, active_since)

    def do(self, task: Task) -> ReadResult:
        self._deriver.derive(task.documents)
        return self._read(task) if task.files else ReadResult()

    def _read(self, task: Task) -> ReadResult:
        archive = self._archive
        result, touched = read_transcripts(archive, self._filter, self._redactor, task.files, task.scale)
        if archive.places.has_ungrouped():
            with archive.writing():
                regroup(archive)
        self._deriver.derive(touched)
        return result


def serve() -> None:
    """Answer each task on stdin with its result or its exception."""
    gc.disable()  # records hold no cycles, so one collection after each task is enough
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    requests: SimpleQueue[_Request] = SimpleQueue()
    threading.Thread(target=_receive, args=(requests,), daemon=True).start()
    archive = worker = None
    while True:
        home, settings, task = requests.get()
        answer: ReadResult | Exception
        try:
            archive = archive or _shared_archive(home)
            worker = worker or Worker(archive, settings, time.time() - _ACTIVE_SECONDS)
            with archive.events.keeping_written():
                answer = worker.do(task)
        except Exception as error:
            error.add_note(traceback.format_exc())  # pickling drops the traceback
            answer = error
        answers.write(pickle.dumps(answer))
        answers.flush()
        gc.collect(0)


def _receive(requests: SimpleQueue[_Request]) -> None:
    """Stdin closes when the parent dies, which ends this process even in the middle of a task."""
    try:
        while True:
            requests.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(1)


def _shared_archive(home: Home) -> Archive:
    archive = Archive(home)
    archive.database.guard_writes(lambda: home.lock("write"))
    return archive


if __name__ == "__main__":
    serve()
