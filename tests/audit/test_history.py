import pytest

from engram_store.memory import Memory
from engram_store.model.audit_settings import AuditSettings
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


@pytest.fixture
def memory():
    with Memory() as opened:
        yield opened


@pytest.fixture
def shop(tmp_path):
    return write_notes(tmp_path / "shop", {".git/HEAD": "", "src/cart.py": "", "lib/tax.py": ""})


@pytest.fixture
def session(tmp_path, shop):
    return Transcript(tmp_path / "projects", cwd=shop.as_posix())


def stale(memory, folder):
    return [each for each in memory.audit.run(folder, AuditSettings()).findings if each.rule == "stale"]


def test_a_file_that_sessions_used_and_that_is_gone(memory, shop, session, tmp_path):
    session.prompt("Speed up the queue").edit("src/queue.py").edit("src/cart.py").edit("src/tax.py").save()
    memory.ingest.run([tmp_path / "projects"])
    lines = [
        "Totals are in `src/cart.py` and tax.py; plugins go in `src/example.py`.",
        "`src/queue.py` was removed in May.",
        "```\npython src/queue.py\n```",
        "Jobs wait in `src/queue.py`.",
    ]
    [found] = stale(memory, write_notes(shop / "docs", {"map.md": "\n".join(lines)}))
    assert (found.line, found.evidence) == (6, lines[-1])
    assert session.id in found.other_evidence


def test_another_projects_notes_are_not_judged_by_this_history(memory, session, tmp_path, folder):
    session.prompt("Speed up the queue").edit("src/queue.py").save()
    memory.ingest.run([tmp_path / "projects"])
    assert stale(memory, write_notes(folder, {"map.md": "Jobs wait in `src/queue.py`."})) == []


def test_a_dismissal_holds_while_the_note_changes_around_it(memory, folder):
    [finding] = memory.audit.run(write_notes(folder, {"a.md": "[[gone]]"}), AuditSettings()).findings
    memory.audit.dismissals.add(finding)
    report = memory.audit.run(write_notes(folder, {"a.md": "# A\n\n[[gone]]"}), AuditSettings())
    assert (report.findings, [each.line for each in report.dismissed]) == ([], [3])
    memory.audit.dismissals.remove(finding)
    assert len(memory.audit.run(folder, AuditSettings()).findings) == 1
