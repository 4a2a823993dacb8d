import os
import subprocess
from datetime import date, timedelta

import pytest

from tests.support.transcripts import Transcript

CAP = "def cap(basket):\n    return basket[:MAX_BASKET_ITEMS]\n"
RETRY = "RETRY_SECONDS = 45\n"
THEME = "THEME = 'plum'\n"


class Repo:
    def __init__(self, root):
        self.root = root
        root.mkdir()
        self.git("init", "-qb", "main")
        self.commit("README", "A shop\n", "Start", "2026-01-01T08:00")

    def git(self, *arguments, at="2026-04-01T08:00"):
        dates = {"GIT_AUTHOR_DATE": f"{at}:00Z", "GIT_COMMITTER_DATE": f"{at}:00Z"}
        command = [
            "git",
            "-C",
            self.root,
            "-c",
            "user.name=dev",
            "-c",
            "user.email=dev@example.com",
            *arguments,
        ]
        done = subprocess.run(command, env=os.environ | dates, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, file, text, subject, at):
        with (self.root / file).open("a") as opened:
            opened.write(text)
        self.git("add", ".")
        self.git("commit", "-qm", subject, at=at)
        return self.git("rev-parse", "HEAD")


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "shop")


@pytest.fixture
def why(engram, repo):
    return lambda target: engram.json("why", target, "--repo", repo.root)["hits"]


@pytest.fixture
def work(engram, projects, repo):
    """On a branch: a commit by an agent, one by hand from an agent's edit, and one by someone else."""
    repo.git("switch", "-qc", "limits")
    printed = repo.commit("my limits.py", CAP, "Cap the basket", "2026-03-02T09:02")
    cap = Transcript(projects, str(repo.root)).prompt("Huge baskets crash the payment form")
    cap.reply("The form cannot page, so the basket needs a cap.").prompt("yes, do it").write(
        "my limits.py", CAP
    )
    cap.reply("Capped.").prompt("commit").commit("Cap the basket", printed[:7]).prompt(
        "What time is it?"
    ).save()
    retry = Transcript(projects, str(repo.root), "2026-03-05").prompt("Wait longer between retries")
    retry.edit("my limits.py", RETRY.replace(" ", ""), "").save()
    repo.commit("my limits.py", RETRY, "tweak", "2026-03-05T12:30")
    repo.commit("my limits.py", THEME, "Change the theme", "2026-03-20T08:00")
    engram("ingest")
    return cap.id, retry.id, printed


def rebase(repo):
    repo.git("switch", "-q", "main")
    repo.commit("README", "More\n", "Say more", "2026-03-25T08:00")
    repo.git("rebase", "-q", "main", "limits")


def squash(repo):
    repo.git("reset", "-q", "--soft", "main")
    repo.git("commit", "-qm", "Limits (#7)")


def amend(repo):
    repo.git("reset", "-q", "--soft", "HEAD~2")
    repo.git("commit", "-q", "--amend", "--no-edit")


@pytest.mark.parametrize("rewrite", [lambda repo: None, rebase, squash, amend])
def test_each_line_leads_to_its_session(repo, why, work, rewrite):
    cap, retry, _ = work
    rewrite(repo)
    found = [[hit["id"] for hit in why(f"my limits.py:{number}")] for number in (1, 2, 3, 4)]
    assert found == [[cap], [cap], [retry], []]


def test_a_commit_leads_to_the_request_and_not_to_the_go_ahead(repo, why, work):
    cap, _, printed = work
    [hit] = why(printed)
    assert (hit["id"], hit["link"], hit["go_ahead"], hit["result"]) == (cap, "hash", "yes, do it", "Capped.")
    assert hit["prompt"].startswith("Huge baskets")
    assert "cannot page" in hit["reasoning"]
    assert not why("HEAD")
    rebase(repo)
    assert [(hit["id"], hit["link"]) for hit in why("HEAD~2")] == [(cap, "subject")]


def test_a_squash_names_every_session(repo, why, work):
    squash(repo)
    assert [hit["id"] for hit in why("HEAD")] == list(work[:2])


def test_a_hash_that_only_a_session_knows_needs_no_repository(engram, work):
    assert engram.json("why", work[2])["hits"][0]["prompt"].startswith("Huge baskets")


def test_a_renamed_file_keeps_its_history(repo, why, work):
    repo.git("mv", "my limits.py", "caps.py")
    repo.git("commit", "-qm", "Rename")
    assert [hit["id"] for hit in why("caps.py:2")] == [work[0]]


def test_the_same_lines_in_another_repository_do_not_count(engram, projects, repo, why, tmp_path):
    text = CAP + RETRY + THEME
    Transcript(projects, str(Repo(tmp_path / "blog").root)).prompt("Set limits").write(
        "limits.py", text
    ).save()
    repo.commit("limits.py", text, "Set limits", "2026-03-03T08:00")
    engram("ingest")
    assert why("limits.py:1") == why("HEAD") == []


def test_an_uncommitted_line_from_a_here_document(engram, projects, repo, why):
    session = Transcript(projects, str(repo.root), str(date.today() - timedelta(1))).prompt("Add the cap")
    session.command(f"cat > new.py <<'EOF'\n{CAP}EOF").edit("README", "It sells plums", "").save()
    (repo.root / "new.py").write_text(CAP)
    (repo.root / "README").write_text("A shop\nIt sells plums\n")
    engram("ingest")
    before = {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}
    assert [hit["id"] for hit in why("new.py:2") + why("README:2")] == [session.id] * 2
    assert before == {path: path.stat().st_mtime_ns for path in repo.root.rglob("*")}


@pytest.mark.parametrize(
    ("target", "said"),
    [
        ("README:2", "has no line 2"),
        ("README:0", "has no line 0"),
        ("README", "Give a line"),
        ("gone.py:1", "no file gone.py"),
        ("abcdef1234", "neither a commit"),
        ("--output=x", "neither a commit"),
    ],
)
def test_a_mistake_gets_one_line(engram, repo, target, said):
    assert said in engram.refusal("why", "--repo", repo.root, "--", target)


def test_a_copy_of_an_agents_earlier_lines_is_not_the_agents(repo, why, work):
    repo.commit("my limits.py", CAP.replace("cap", "trim"), "Trim too", "2026-03-21T08:00")
    assert why("my limits.py:6") == why("HEAD") == []


def test_only_the_stored_text_of_a_line_is_shown(engram, repo, work):
    (repo.root / ".env").write_text("PIN=plum-7731\n")
    assert "plum" not in engram("why", repo.root / ".env:1", "--json").out
    assert "def cap(basket):" in engram("why", repo.root / "my limits.py:1").out


def test_a_folder_that_is_no_repository(engram):
    assert "not in a git repository" in engram.refusal("why", "HEAD")
