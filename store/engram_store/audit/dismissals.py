"""Findings that the person has seen and wants no more."""

from engram_store.audit.report import Finding
from engram_store.memory import Memory
from engram_store.model.records import Authored


class AuditDismissal(Authored):
    """The key is the finding's fingerprint, so no text of the note is kept."""


def dismiss(memory: Memory, finding: Finding) -> None:
    memory.authored.put(AuditDismissal(key=finding.fingerprint))


def restore(memory: Memory, finding: Finding) -> None:
    memory.authored.remove(AuditDismissal, finding.fingerprint)


def dismissed_fingerprints(memory: Memory) -> set[str]:
    return {dismissal.key for dismissal in memory.authored.all(AuditDismissal)}
