import pytest

from engram_store.settings_audit import AuditSettings
from engram_tui.wiki.audit import audit_folder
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
