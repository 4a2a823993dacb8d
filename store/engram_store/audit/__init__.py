"""A lint pass over a folder of notes or memory files. It only reads."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path

from engram_store.audit.broken_links import broken_links
from engram_store.audit.dismissals import Dismissals
from engram_store.audit.folder import Folder
from engram_store.audit.report import AuditFinding, AuditReport, Community, Hub
from engram_store.audit.shape import no_related, orphans, too_long
from engram_store.audit.similar import Comparison
from engram_store.audit.stale import WorkHistory, stale
from engram_store.audit.structure import communities, hubs
from engram_store.model.audit_settings import AuditSettings, Rule

__all__ = ["AuditFinding", "AuditReport", "Auditor", "Community", "Hub", "audit_folder"]


class Auditor:
    """Audits with a memory: notes are compared with its history, and dismissed findings are set apart."""

    def __init__(self, history: WorkHistory, dismissals: Dismissals) -> None:
        self._history = history
        self.dismissals = dismissals

    def run(self, folder: Path, settings: AuditSettings) -> AuditReport:
        return audit_folder(folder, settings, self._history, self.dismissals.fingerprints())


def audit_folder(
    folder: Path, settings: AuditSettings, history: WorkHistory | None = None, dismissed: Container[str] = ()
) -> AuditReport:
    notes = Folder(folder, settings)
    comparison = Comparison(notes)
    rules: dict[Rule, Callable[[], Iterable[AuditFinding]]] = {
        "broken-link": lambda: broken_links(notes),
        "unlinked-similar": comparison.unlinked_similar,
        "stale": lambda: stale(notes, history) if history else (),
        "orphan": lambda: orphans(notes),
        "too-long": lambda: too_long(notes),
        "no-related": lambda: no_related(notes),
        "weakly-connected": comparison.weakly_connected,
    }
    findings = [
        finding
        for rule, find in rules.items()
        if rule not in settings.disable
        for finding in sorted(find(), key=lambda finding: (finding.path, finding.line, finding.other or ""))
    ]
    return AuditReport(
        folder=str(notes.root),
        notes=len(notes.pages),
        findings=[finding for finding in findings if finding.fingerprint not in dismissed],
        dismissed=[finding for finding in findings if finding.fingerprint in dismissed],
        communities=communities(notes, comparison.repeats),
        hubs=hubs(notes),
        skipped=notes.skipped,
    )
