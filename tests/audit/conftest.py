import pytest

from engram_store.audit import audit_folder
from engram_store.model.audit_settings import AuditSettings
from tests.support.notes import write_notes


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "notes"


@pytest.fixture
def findings(folder):
    """Writes the notes, audits the folder, and gives the findings of one rule."""

    def find(rule, notes, **settings):
        report = audit_folder(write_notes(folder, notes), AuditSettings(**settings))
        return [finding for finding in report.findings if finding.rule == rule]

    return find
