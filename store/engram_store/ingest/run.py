"""Start an ingest, and derive after any write. One ingest runs at a time; readers never wait for it."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from engram_store.archive import Archive
from engram_store.derive.projects import regroup
from engram_store.derive.registry import queue_changed_facts
from engram_store.errors import EngramError
from engram_store.graph import Graph
from engram_store.home import BusyError
from engram_store.ingest.discover import Discovery, agent_folders, instruction_files, lone_transcripts
from engram_store.ingest.intake import Intake
from engram_store.ingest.report import OnProgress, Progress, Report, Tally, quietly
from engram_store.model.records import Skip
from engram_store.model.settings import Settings
from engram_store.sources.agent import READING_VERSION
from engram_store.sources.notes.files import is_note

SWITCHED_OFF = "sessions.ingest is off; `engram config set sessions.ingest true` turns it on"


class Ingest:
    def __init__(
        self,
        archive: Archive,
        graph: Graph,
        settings: Callable[[], Settings],
        after_write: Callable[[bool], None],
    ) -> None:
        """`after_write` runs last under the lock, and is told whether the caller has time for a backup."""
        self._after_write = after_write
        self._archive = archive
        self._graph = graph
        self._settings = settings

    def run(self, paths: Sequence[Path] = (), progress: OnProgress = quietly) -> Report:
        """Read these paths, which become sources, or else every source.

        Asking for sessions is consent to read them.
        """
        named = [_existing(path) for path in paths]
        with self.writing(progress):
            switched_on = [] if named else self.consent()
            found = self._discover(named)
            refused = []
            if named and not self._has_consent() and _holds_sessions(found):
                switched_on = self.consent()
            if self._settings().sessions.ingest is False and _holds_sessions(found):
                refused = [Skip("sessions", None, SWITCHED_OFF)]
            for path in named:
                if path.is_dir() or is_note(path):
                    self._archive.cursors.add_source(path)
            intake = Intake(self._archive, self._settings(), found, named, self._discover_all)
            is_first = self._graph.published_state() is None  # then a warm-up would only add to peak memory
            report = intake.run(progress if is_first else _warming_up_graph(progress), self.lone_files)
            self._archive.database.set_meta("ingested", time.time())
        report.switched_on = switched_on
        report.skipped += refused
        return report

    def refresh(
        self,
        files: Sequence[Path] = (),
        progress: OnProgress = quietly,
        publish: bool = True,
        timeout: float = -1,
    ) -> Report:
        """For watchers, hooks and agents: read these files or every source, and turn no switch on."""
        with self.writing(progress, publish, timeout):
            found = self._discover([path.resolve() for path in files])
            intake = Intake(self._archive, self._settings(), found, [], self._discover_all)
            report = intake.run(progress, self.lone_files)
            self._archive.database.set_meta("ingested", time.time())
        return report

    def conversation(self, text: str) -> Report:
        """A plain conversation that the person handed over."""
        from engram_store.ingest.batch import Batch
        from engram_store.ingest.filter import IngestFilter
        from engram_store.redact.redactor import Redactor
        from engram_store.sources.plain import read_conversation

        records = list(read_conversation(text, time.time()))
        switched_on, settings, documents = self.consent(), self._settings(), self._archive.documents
        if not settings.sessions.ingest:
            raise EngramError(f"Nothing was read: {SWITCHED_OFF}.")
        with self.writing():
            before, redactor = documents.revisions("session"), Redactor(settings.redaction.patterns)
            batch = Batch(self._archive, IngestFilter(self._archive, settings.exclude), redactor)
            batch.extend(records)
            batch.commit()
            seen = [entry.id for entry in documents.numbered(batch.stored)]
            tally = Tally.between(before, documents.revisions("session"), seen)
        return Report(tally, redactions=redactor.count, switched_on=switched_on)

    @contextmanager
    def writing(
        self, progress: OnProgress = quietly, publish: bool = True, timeout: float = -1
    ) -> Iterator[None]:
        """Change evidence or authored records inside; on leaving, all that derives from them has followed.

        With a `timeout`, BusyError is raised if another writer is not done by then.
        """
        with self._archive.home.lock("ingest", timeout, lambda: progress(Progress("waiting"))):
            queue_changed_facts(self._archive)
            if self._archive.cursors.reading_version() < READING_VERSION:
                from engram_store.ingest.correct_stored import correct_stored

                correct_stored(self._archive, READING_VERSION)
            if self._archive.needs_redaction():
                from engram_store.ingest.redact_stored import redact_stored

                redact_stored(self._archive)
            yield
            self._derive(progress)
            if publish and not self._graph.is_current():
                progress(Progress("graph"))
                self._graph.publish()
            self._after_write(publish)

    def catch_up(self) -> None:
        """Derive whatever is not up to date, or wait for the process that is at it."""
        with self.writing():
            pass

    def publish(self) -> None:
        """Let the graph catch up after `refresh(publish=False)`. An ingest can run meanwhile."""
        if not self._graph.is_current():
            self._graph.publish()
            with suppress(BusyError), self._archive.home.lock("ingest", timeout=0):
                if self._archive.is_settled():
                    self._after_write(True)

    def sources(self) -> list[Path]:
        """The folders and notes that the person has named."""
        return self._archive.cursors.sources()

    def folders(self) -> list[Path]:
        """The folders that are read and exist now."""
        agents = agent_folders() if self._settings().sessions.ingest is not None else []
        return [path for path in dict.fromkeys([*self.sources(), *agents]) if path.is_dir()]

    def lone_files(self) -> list[Path]:
        """The notes and transcripts that are read without their folder."""
        named = [path for path in self.sources() if is_note(path) and not path.is_dir()]
        if self._settings().sessions.ingest is None:
            return named
        roots = {Path(each.root) for each in self._archive.places.memberships().values()}
        return [*named, *instruction_files(sorted(roots)), *lone_transcripts(sorted(roots))]

    def _derive(self, progress: OnProgress) -> None:
        archive = self._archive
        queue_changed_facts(archive)
        if archive.is_settled():
            return
        from engram_store.decisions.relinking import relink_decisions
        from engram_store.derive.chat_documents import sync_chats
        from engram_store.derive.own_titles import sync_titles
        from engram_store.derive.vocabulary import refresh_vocabulary
        from engram_store.derive.written_summaries import sync_summaries
        from engram_store.ingest.pool import run_tasks
        from engram_store.ingest.tasks import deriving_tasks

        sync_chats(archive)
        sync_summaries(archive)
        sync_titles(archive)
        regroup(archive)
        refresh_vocabulary(archive)
        done, stale = 0, archive.documents.stale()
        for task, _ in run_tasks(archive, self._settings(), deriving_tasks(stale)):
            done += task.size
            progress(Progress("index", done, len(stale)))
        relink_decisions(archive)
        archive.mark_settled()

    def _discover(self, paths: list[Path]) -> Discovery:
        found = Discovery()
        found.add(paths)
        if not paths:
            found.complete = True
            found.add(dict.fromkeys([*self.sources(), *self.folders()]))
        return found

    def _discover_all(self) -> Discovery:
        found = self._discover([])
        found.add(self.lone_files())
        return found

    def _has_consent(self) -> bool:
        switches = self._settings().sessions
        return switches.ingest is False or None not in (switches.ingest, switches.retrieval)

    def consent(self) -> list[str]:
        """Turn on the switches that the person has not set either way, and name them."""
        if self._has_consent():
            return []
        from engram_store.model.config import change_setting

        switches = self._settings().sessions
        unset = [f"sessions.{name}" for name in ("ingest", "retrieval") if getattr(switches, name) is None]
        for key in unset:
            change_setting(self._archive.home, key, True)
        return unset


def _warming_up_graph(progress: OnProgress) -> OnProgress:
    """Progress is reported only once a file has changed, and so a layer will be written."""

    def report(step: Progress) -> None:
        from engram_store.graph.warm_up import warm_up

        warm_up()
        progress(step)

    return report


def _existing(path: Path) -> Path:
    try:
        return path.expanduser().resolve(strict=True)
    except (OSError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise EngramError(f"Cannot read {path}: {cause}. Name a folder or a file that exists.") from error


def _holds_sessions(found: Discovery) -> bool:
    from engram_store.ingest.transcripts import is_transcript

    return any(is_transcript(file.path) for file in found.transcripts.values())
