"""A lint pass over a folder of notes or memory files. It only reads."""

from collections.abc import Callable, Iterable
from pathlib import Path

from engram_store.audit.broken_links import broken_links
from engram_store.audit.dismissals import dismiss, dismissed_fingerprints, restore
from engram_store.audit.folder import Folder
from engram_store.audit.report import Community, Finding, Hub, Report
from engram_store.audit.shape import no_related, orphans, too_long
from engram_store.audit.similar import Comparison
from engram_store.audit.stale import stale
from engram_store.audit.structure import communities, hubs
from engram_store.memory import Memory
from engram_store.model.audit_settings import AuditSettings, Rule

__all__ = ["Community", "Finding", "Hub", "Report", "audit_folder", "dismiss", "restore"]


def audit_folder(folder: Path, settings: AuditSettings, memory: Memory | None = None) -> Report:
    """With a memory, its history is compared with the notes and its dismissals are honoured."""
    notes = Folder(folder, settings)
    comparison = Comparison(notes)
    rules: dict[Rule, Callable[[], Iterable[Finding]]] = {
        "broken-link": lambda: broken_links(notes),
        "unlinked-similar": comparison.unlinked_similar,
        "stale": lambda: stale(notes, memory) if memory else (),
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
    dismissed = dismissed_fingerprints(memory) if memory else set()
    return Report(
        folder=str(notes.root),
        notes=len(notes.pages),
        findings=[finding for finding in findings if finding.fingerprint not in dismissed],
        dismissed=[finding for finding in findings if finding.fingerprint in dismissed],
        communities=communities(notes, comparison.echoes),
        hubs=hubs(notes),
        skipped=notes.skipped,
    )
