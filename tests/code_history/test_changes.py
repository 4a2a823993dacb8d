import pytest

from engram_store.ingest import excerpt
from tests.support.transcripts import Transcript

BODY = "".join(f"limit_{number} = {number} * RATE  # one of many settings\n" for number in range(200))


@pytest.fixture
def session(projects):
    session = Transcript(projects).prompt("cap the basket").write("src/cart.py", BODY).edit("src/cart.py")
    session.edit("src/failed.py", failed=True).edit("docs/cart.md").command("git checkout -b fix/cap")
    session.command("git commit -am 'Cap it'", "[fix/cap 3fa91c2] Cap it")
    return session.command("gh pr create --fill", "https://github.com/acme/shop/pull/94").save()


def test_files_commits_and_pull_requests(engram, session):
    engram("ingest")
    changes = engram.json("changes", session.id[:8])
    assert [(each["path"], each["edits"], each["added"]) for each in changes["files"]] == [
        ("src/cart.py", 2, 201),
        ("docs/cart.md", 1, 1),
    ]
    assert [(each["hash"], each["branch"]) for each in changes["commits"]] == [("3fa91c2", "fix/cap")]
    assert [each["url"] for each in changes["pull_requests"]] == ["https://github.com/acme/shop/pull/94"]
    assert "+limit_199 = " in engram("changes", session.id).out
    assert "limit_199" not in engram("changes", session.id, "--stat").out
    assert "src/cart.py" not in engram("changes", session.id, "--file", "docs").out


def test_a_session_is_on_the_branch_that_its_work_went_to(engram, session):
    engram("ingest")
    assert [each["branch"] for each in engram.json("sessions")["sessions"]] == ["fix/cap"]


def test_search_finds_a_session_by_a_full_hash(engram, session):
    engram("ingest")
    found = engram.json("search", "3fa91c2" + "7b" * 16 + "0")
    assert (found["match"], [hit["id"] for hit in found["hits"]]) == ("exact", [session.id])
    assert not engram.json("search", "3fa91c3" + "7b" * 16 + "0")["hits"]


def test_an_edit_that_was_stored_cut_is_filled_in(engram, session, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(excerpt, "EDIT_LIMIT", 1_200)
        earlier.setattr("engram_store.ingest.run.READING_VERSION", 1)
        engram("ingest")
    assert "only its start is stored" in engram("changes", session.id).out
    engram("ingest")
    assert "limit_199" in engram("changes", session.id).out


def test_a_note_has_no_changes(engram, vault):
    (vault / "cart.md").write_text("# Cart\n\nIt holds rows.\n")
    engram("ingest", vault)
    assert "not a session" in engram.refusal("changes", vault / "cart.md")


@pytest.mark.parametrize(
    ("output", "branch"),
    [("ls: docs: No such file", "fix/cap"), ("fatal: a branch named 'fix/cap' already exists", "main")],
)
def test_a_chain_that_fails_after_its_checkout_has_still_switched(engram, projects, output, branch):
    session = Transcript(projects).command("git checkout -q -b fix/cap && ls docs", output, failed=True)
    session.command("git commit -qam 'Cap it'").save()
    engram("ingest")
    assert [each["branch"] for each in engram.json("changes", session.id)["commits"]] == [branch]


def test_a_pull_request_is_found_after_a_long_description(engram, projects):
    command = f"cat > body.md <<'EOF'\n{BODY}EOF\ngh pr create --body-file body.md"
    session = Transcript(projects).command(command, "https://github.com/acme/shop/pull/95").save()
    engram("ingest")
    [opened] = engram.json("changes", session.id)["pull_requests"]
    assert opened["url"].endswith("/95")
