import pytest

from engram_store.queries.questions.commands import ListCommands
from tests.support.transcripts import Transcript


@pytest.fixture
def listed(engram, projects):
    first = Transcript(projects).prompt("run the tests")
    for _ in range(4):
        first.command("git status").command("ls src | head")
    first.command("go test ./...", "FAIL", failed=True).command("rm -rf build", refused="no")
    first.command("cd /work/secret && make deploy").save()
    second = Transcript(projects, day="2026-03-09").prompt("again")
    second.command("cd /work/shop/api && go test ./... 2>&1 | tail -5", "ok")
    second.command("go vet ./... | head", "cart.go:12:3: undefined: Limit").save()
    engram("ingest")
    return lambda *arguments: engram.json("commands", *arguments)["commands"]


def test_runs_are_folded_and_looking_around_ranks_last(listed):
    assert [(each["command"], each["runs"], each["ok"]) for each in listed()] == [
        ("go test ./...", 2, True),
        ("go vet ./...", 1, False),
        ("make deploy", 1, True),
        ("ls src", 4, True),
        ("git status", 4, True),
    ]
    first = listed("--limit", "1")[0]
    assert (first["folder"], first["at"][:10], first["failures"]) == ("/work/shop/api", "2026-03-09", 1)


@pytest.mark.parametrize(
    ("words", "found"),
    [
        (["TEST", "go"], ["go test ./..."]),
        (["dep"], ["make deploy"]),
        (["again"], []),
        (["--failed"], ["go vet ./..."]),
    ],
)
def test_narrowing(listed, words, found):
    assert [each["command"] for each in listed(*words)] == found


def test_a_command_in_an_excluded_folder_is_hidden(engram, memory, listed):
    engram("config", "set", "exclude.paths", "/work/secret")
    assert not ListCommands("deploy").run(memory.within(memory.scope()))
