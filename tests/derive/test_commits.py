import pytest

from engram_store.model.commits import Commit, PullRequest, Push, WorkBranch
from tests.support.stored import ingested
from tests.support.transcripts import Transcript


@pytest.fixture
def session(projects):
    return Transcript(projects).prompt("Cap the basket").edit("cart.py")


@pytest.fixture
def rows(memory, session):
    def of(row_type):
        session.save()
        ingested(memory)
        return [row for _, row in memory.browse().fact_rows(row_type)]

    return of


def test_a_commit_has_its_hash_branch_and_subject(session, rows):
    session.command("git commit -am 'Cap it'", "[fix/cap 3fa91c2] Cap it\n 1 file changed")
    assert [(c.hash, c.branch, c.subject, c.pushed) for c in rows(Commit)] == [
        ("3fa91c2", "fix/cap", "Cap it", False)
    ]
    assert [branch.key for branch in rows(WorkBranch)] == ["fix/cap"]


def test_a_quiet_commit_gets_its_hash_from_a_later_log(session, rows):
    session.command("git commit -qam 'Cap it'").command("git log --oneline -2", "3fa91c2 Cap it\n1111111 Old")
    assert [(c.hash, c.branch) for c in rows(Commit)] == [("3fa91c2", "main")]
    assert not rows(WorkBranch)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("git commit -am 'Cap it'", "nothing to commit, working tree clean"),
        ("git commit --dry-run -am 'Cap it'", ""),
        ("cd $(mktemp -d) && git init && git commit -m Try", "[main 3fa91c2] Try"),
        ("echo 'git commit -m Try'", "git commit -m Try"),
    ],
)
def test_what_is_no_commit(session, rows, command, output):
    session.command(command, output)
    assert not rows(Commit)


def test_an_amend_replaces_the_commit_before_it(session, rows):
    session.command("git commit -am 'Cap it'", "[main 3fa91c2] Cap it")
    session.command("git commit --amend --no-edit", "[main 77aa001] Cap it")
    assert [(c.hash, c.amended) for c in rows(Commit)] == [("3fa91c2", True), ("77aa001", False)]


def test_only_a_push_that_succeeds_counts(session, rows):
    session.command("git commit -am 'Cap it'", "[main 3fa91c2] Cap it")
    session.command("git push | tail", " ! [rejected] main -> main (fetch first)")
    assert not rows(Push)
    session.command("git push", "   1111111..3fa91c2  main -> main")
    assert [push.key for push in rows(Push)] == ["main"]
    assert [commit.pushed for commit in rows(Commit)] == [True]


def test_a_pull_request_is_opened_and_merged(session, rows):
    session.command("git switch -c fix/cap")
    session.command("gh pr view 3", "https://github.com/acme/shop/pull/3")
    session.command("gh pr create --title 'Cap it'", "https://github.com/acme/shop/pull/94")
    session.command("gh pr merge 94 --squash")
    assert [(p.key, p.title, p.branch, p.merged) for p in rows(PullRequest)] == [
        ("94", "Cap it", "fix/cap", True)
    ]
