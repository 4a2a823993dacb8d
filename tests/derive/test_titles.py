"""Titles and outcomes of sessions that were given no title."""

import pytest

from tests.support.stored import ingested, only_session
from tests.support.transcripts import Transcript


def stored(transcript, memory):
    transcript.save()
    ingested(memory)
    return only_session(memory)


@pytest.mark.parametrize(
    ("prompt", "title"),
    [
        ("add a tax argument to total()", "add a tax argument to total()"),
        ("Hey Claude, can you please add a Dockerfile for the API?", "Add a Dockerfile for the API"),
        ("/goal move the gecko queue to SQLite", "Move the gecko queue to SQLite"),
        ("登录页面点击提交之后会崩溃，请找出原因并修复", "登录页面点击提交之后会崩溃，请找出原因并修复"),
        ("this should work right, or did the syntax change", "Lock the cart while it is saved"),
        ("can you look at https://example.com/shop/pull/53", "Lock the cart while it is saved"),
        ("please fix these", "Lock the cart while it is saved"),
    ],
)
def test_a_request_is_the_title_only_if_it_names_the_work(prompt, title, projects, memory):
    session = Transcript(projects).prompt(prompt).edit("cart.py", new="line\n" * 60)
    session.commit("fix(cart): lock the cart while it is saved").prompt("ok now lint and push")
    assert stored(session.edit("cart.py").commit("Mend a lint error"), memory).title == title


def test_the_goal_of_a_recap_names_a_session_and_the_rest_is_its_outcome(projects, memory):
    session = Transcript(projects).prompt("take a look at this").reply("I see.")
    found = stored(session.recap("Goal: speed up the checkout. The totals are cached now."), memory)
    assert (found.title, found.ending) == ("Speed up the checkout", "The totals are cached now.")


@pytest.mark.parametrize(("branch", "subject"), [("main", "cart.py"), ("fix/totals", "fix/totals")])
def test_a_vague_request_is_completed(branch, subject, projects, memory):
    session = Transcript(projects, branch=branch).prompt("please fix these").edit("src/cart.py")
    assert stored(session, memory).title == f"Fix these ({subject})"


def test_the_outcome_leads_with_the_report_before_the_housekeeping(projects, memory):
    session = Transcript(projects).prompt("Fix the cart race").edit("cart.py")
    session.reply("Done! I've successfully put one lock around the cart's total.")
    session.prompt("commit it").reply("Committed as 4f2a9c1.")
    assert stored(session, memory).ending == "Put one lock around the cart's total. Committed as 4f2a9c1."


def test_a_session_that_broke_off_leads_with_its_last_commit(projects, memory):
    session = Transcript(projects).prompt("Fix the cart race").edit("cart.py").commit("Lock the cart")
    session.reply("Two agents are looking for more races.")
    assert stored(session, memory).ending == "Lock the cart. Two agents are looking for more races."
