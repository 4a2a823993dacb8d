import json

from tests.support.transcripts import Transcript


def test_a_pinned_file_is_redacted_each_time_it_loads(engram, vault):
    (index := vault / "index.md").write_text("Use sheet two.")
    engram("pin", "add", "--file", index)
    index.write_text('Use sheet two.\nexport DB_PASSWORD="Xk9fj2LmQ8zzT4"\nACME-123456')
    engram("config", "set", "redaction.patterns", '["ACME-[0-9]+"]')
    told = engram("brief").out
    assert 'Use sheet two.\nexport DB_PASSWORD="[redacted:password]"\n[redacted:custom]' in told


def test_a_fact_that_starts_like_a_home_folder_can_be_removed(engram):
    engram("pin", "add", "~5 retries at most")
    engram("pin", "remove", "~5 retries at most")
    assert engram.json("pin", "list")["pins"] == []


def test_excluded_pins_are_listed_but_not_told(engram, projects, vault):
    Transcript(projects, "/work/payroll").prompt("bonuses").save()
    (diary := vault / "diary.md").write_text("a numbat")
    engram("ingest")
    engram("pin", "add", "a pangolin", "--project", "payroll")
    engram("pin", "add", "--file", diary)
    engram("pin", "add", "a bilby")
    engram("config", "set", "exclude.projects", '["payroll"]')
    engram("config", "set", "exclude.paths", json.dumps([str(diary)]))
    told = engram("brief", "--project", "/work/payroll").out
    assert "a bilby" in told
    assert not [word for word in ("pangolin", "numbat", "diary", "payroll", "more pin") if word in told]
    assert [pin["state"] for pin in engram.json("pin", "list")["pins"]] == ["excluded", "excluded", "whole"]
    (other := vault / "diary.md.txt").symlink_to(diary)
    assert "is excluded" in engram.refusal("pin", "add", "--file", other, "--project", "payroll")
