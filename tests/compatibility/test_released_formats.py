import json
import lzma

import pytest

from engram_store.archive.schema import FORMAT
from engram_store.home import Home
from engram_store.memory import Memory
from tests.compatibility.contents import FORGOTTEN, FORMAT_1, SAMPLES, contents
from tests.support.transcripts import Transcript


@pytest.fixture(params=SAMPLES, ids=lambda folder: folder.name)
def sample(request):
    return request.param


@pytest.fixture
def expected(sample):
    return json.loads(lzma.decompress((sample / "expected.json.xz").read_bytes()))


@pytest.fixture(params=["opened", "reindexed", "imported"])
def arrived(request, sample, engram):
    """The ways in which an old archive meets a new version."""
    home = Home.locate()
    if request.param == "imported":
        engram("import", sample / "export.jsonl.gz")
    else:
        home.create()
        home.archive.write_bytes(lzma.decompress((sample / "archive.sqlite.xz").read_bytes()))
    if request.param == "reindexed":
        engram("reindex")


def test_the_current_format_has_a_sample():
    assert [each.name for each in SAMPLES] == [f"format_{number + 1}" for number in range(FORMAT)]


def test_nothing_is_lost(arrived, sample, expected):
    with Memory() as memory:
        found = contents(memory, expected["refs"])
    if sample == FORMAT_1:  # its migration adds this field, which tests/decisions/test_survival.py checks
        for correction in found["authored"]["DecisionCorrection"].values():
            correction.pop("original", None)
    for part, wanted in expected.items():
        assert found[part] == wanted, part


def test_it_can_be_searched_and_walked(arrived, expected, engram):
    assert engram.json("search", "FontConfiguration")["hits"][0]["project"] == "billing"
    assert engram.json("stats")["counts"]["sessions"] == len(expected["sessions"])
    assert "March" in engram.json("recall", "when do the auditors visit")["hits"][0]["text"]


def test_what_the_person_said_still_holds(arrived, engram, projects):
    decisions = engram.json("decisions", "--limit", "0")["decisions"]
    assert "the order of events is not promised" in [each["reason"] for each in decisions]
    assert "Send invoices as PDF/A" in [each["chosen"] for each in decisions]
    assert [each["name"] for each in engram.json("projects")["projects"]] == ["billing"]
    assert "British English" in engram("brief").out

    Transcript(projects, session_id=FORGOTTEN).prompt("a private remark").save()
    assert engram.json("ingest", projects)["sessions"]["added"] == 0
