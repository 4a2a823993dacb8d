"""Secrets that earlier rules let through."""

import json

import pytest

from engram_store.memory import Memory
from engram_store.redact import RULES_CHECKSUM
from engram_store.redact.redactor import Redactor
from engram_store.redact.rules import RULES
from engram_store.text.checksum import checksum
from tests.support.commands import files_holding
from tests.support.transcripts import Transcript

SECRET = "Qz7mK2pLx9Vw"
SAID = f"Connect the wombat with app:{SECRET}@tcp(db:3306)/shop today."
AFTERWARDS = "The numbat comes afterwards."


def test_the_checksum_follows_the_rules():
    """Archives compare it to know whether their text has met the current rules."""
    current = checksum(repr([(rule.pattern, rule.behind, rule.triggers, rule.samples) for rule in RULES]))
    assert current == RULES_CHECKSUM, f"The rules changed: set RULES_CHECKSUM to {current!r}."


@pytest.fixture
def refs(engram, projects, vault, tmp_path, monkeypatch):
    """Fills the archive, a wiki and a backup with no rule at work, and returns refs to the words after it."""
    with monkeypatch.context() as earlier:
        earlier.setattr(Redactor, "redact", lambda _, text, **options: text)
        session = Transcript(projects, branch=f"app:{SECRET}@tcp(db)").prompt(f"{SAID} {AFTERWARDS}")
        session.edit("k.yaml", f"  value: {SECRET}", "  value: old").reply(SAID).save()
        for version in ("First", "Second"):
            (vault / "db.md").write_text(f"# Db\n\n{SAID}\n\n## {version}\n\n{AFTERWARDS}\n")
            engram("ingest", projects, vault)
        engram("pin", "add", SAID)
        engram("ask", "--chat", "new", f"remember that {SAID}")
        engram("compile", tmp_path / "wiki")
        engram("backup")
        found = [hit["ref"] for hit in engram.json("recall", "numbat")["hits"]]
        cited = {ref: engram.json("show", ref)["passage"] for ref in found}
    with Memory() as memory:
        memory._archive.mark_redacted_with("earlier rules")
    assert files_holding(SECRET)
    return cited


def test_an_upgrade_redacts_what_is_stored_and_keeps_refs(engram, refs, tmp_path):
    assert "wombat with app:••••••••••••@tcp" in engram("hook", "session-start", stdin="{}").out
    assert "wombat" in json.dumps(engram.json("search", "wombat"))
    assert files_holding(SECRET) == []
    assert not [page for page in (tmp_path / "wiki").rglob("*.md") if SECRET in page.read_text()]
    assert len(refs) >= 2
    for ref, before in refs.items():
        after = engram.json("show", ref)["passage"]
        assert json.dumps(after) == json.dumps(before).replace(SECRET, "\\u2022" * len(SECRET))


def test_reindex_applies_a_new_pattern(engram, projects):
    session = Transcript(projects).prompt("Ship ACME-2718281828459045235 now").save()
    engram("ingest")
    engram("config", "set", "redaction.patterns", '["ACME-[0-9]+"]')
    assert engram.json("reindex")["redactions"] == 1
    assert "Ship [redacted:custom]••••••• now" in engram("show", session.id).out
    assert files_holding("2718281828459045235") == []
    assert engram.json("reindex")["redactions"] == 0
