"""Findings that the person dismissed."""

from engram_store.audit.report import AuditFinding
from engram_store.library.authored import AuthoredRecords
from engram_store.model.records import Authored


class AuditDismissal(Authored):
    """The key is the finding's fingerprint, so no text of the note is kept."""


class Dismissals:
    def __init__(self, authored: AuthoredRecords) -> None:
        self._authored = authored

    def add(self, finding: AuditFinding) -> None:
        self._authored.put(AuditDismissal(key=finding.fingerprint))

    def remove(self, finding: AuditFinding) -> None:
        self._authored.remove(AuditDismissal, finding.fingerprint, purge=())

    def fingerprints(self) -> set[str]:
        return {dismissal.key for dismissal in self._authored.all(AuditDismissal)}
