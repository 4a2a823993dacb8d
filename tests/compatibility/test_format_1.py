import json
import lzma

import pytest

from engram_store.home import Home
from engram_store.memory import Memory
from tests.compatibility.contents import FORGOTTEN, FORMAT_1, contents
from tests.support.transcripts import Transcript

EXPECTED = json.loads(lzma.decompress((FORMAT_1 / "expected.json.xz").read_bytes()))


@pytest.fixture(params=["opened", "reindexed", "imported"])
def arrived(request, engram):
    """The ways in which an old archive meets a new version."""
    home = Home.locate()
    if request.param == "imported":
        engram("import", FORMAT_1 / "export.jsonl.gz")
    else:
        home.create()
        home.archive.write_bytes(lzma.decompress((FORMAT_1 / "archive.sqlite.xz").read_bytes()))
    if request.param == "reindexed":
        engram("reindex")


def test_nothing_is_lost(arrived):
    with Memory() as memory:
        found = contents(memory, EXPECTED["refs"])
    for part, expected in EXPECTED.items():
        assert found[part] == expected, part


def test_it_can_be_searched_and_walked(arrived, engram):
    assert engram.json("search", "FontConfiguration")["hits"][0]["project"] == "billing"
    assert engram.json("stats")["counts"]["sessions"] == len(EXPECTED["sessions"])
    assert "March" in engram.json("recall", "when do the auditors visit")["hits"][0]["text"]


def test_what_the_person_said_still_holds(arrived, engram, projects):
    decisions = engram.json("decisions", "--limit", "0")["decisions"]
    assert "the order of events is not promised" in [each["reason"] for each in decisions]
    assert "Send invoices as PDF/A" in [each["chosen"] for each in decisions]
    assert [each["name"] for each in engram.json("projects")["projects"]] == ["billing"]
    assert "British English" in engram("brief").out

    Transcript(projects, session_id=FORGOTTEN).prompt("a private remark").save()
    assert engram.json("ingest", projects)["sessions"]["added"] == 0
