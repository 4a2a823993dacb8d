"""What an audit finds. Paths are absolute and lines count from 1."""

import hashlib

from msgspec import Struct

from engram_store.model.audit_settings import Rule
from engram_store.model.records import Skip


class AuditFinding(Struct, frozen=True, kw_only=True):
    rule: Rule
    path: str
    line: int
    other: str | None = None  # the second file, if the finding is about two
    other_line: int | None = None
    message: str
    evidence: str
    other_evidence: str = ""
    ref: str = ""  # where in the history the other evidence lies
    confidence: float = 1.0
    fix: str
    fingerprint: str

    @property
    def is_information(self) -> bool:
        return self.rule == "weakly-connected"


class Community(Struct, frozen=True):
    """Notes that are closer to each other than to the rest, best connected first."""

    name: str
    paths: tuple[str, ...]


class Hub(Struct, frozen=True):
    path: str
    title: str
    links_in: int
    links_out: int


class AuditReport(Struct, frozen=True, kw_only=True):
    folder: str
    notes: int
    findings: list[AuditFinding]
    dismissed: list[AuditFinding]
    communities: list[Community]
    hubs: list[Hub]
    skipped: list[Skip]


def fingerprint(rule: Rule, *subjects: str) -> str:
    """Identifies a finding by its subject rather than its line, so that it survives other edits."""
    words = " ".join((rule, *subjects)).split()
    return hashlib.sha256(" ".join(words).encode("utf-8", "surrogatepass")).hexdigest()[:12]
