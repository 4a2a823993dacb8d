"""Do one task after another, from the files to the archive."""

from engram_store.archive import Archive
from engram_store.derive.deriver import Deriver
from engram_store.derive.projects import regroup
from engram_store.ingest.gate import Gate
from engram_store.ingest.report import Harvest
from engram_store.ingest.tasks import Task
from engram_store.ingest.transcripts import read_transcripts
from engram_store.model.settings import Settings
from engram_store.redact.redactor import Redactor


class Worker:
    def __init__(self, archive: Archive, settings: Settings) -> None:
        self._archive = archive
        self._gate = Gate(archive, settings.exclude)
        self._redactor = Redactor(settings.redaction.patterns)
        self._deriver = Deriver(archive)

    def do(self, task: Task) -> tuple[int, Harvest]:
        self._deriver.derive(task.documents)
        return task.size, self._read(task) if task.files else Harvest()

    def _read(self, task: Task) -> Harvest:
        archive = self._archive
        harvest, touched = read_transcripts(archive, self._gate, self._redactor, task.files, task.scale)
        if archive.places.has_ungrouped():
            with archive.writing():
                regroup(archive)
        self._deriver.derive(touched)
        return harvest
