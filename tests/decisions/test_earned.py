"""A warning, or the overturning of a decision, needs good grounds."""

import pytest
from msgspec.structs import asdict

from engram_store.decisions.linking import link
from engram_store.decisions.warnings import rejection_warnings
from engram_store.model.decisions import Decision
from tests.decisions.test_finding import action, edit, find, prompt, question, reply

POSTGRES = "Use Postgres instead of Elasticsearch for the catalogue, because we run it."
CHALLENGE = "You turned Elasticsearch down in March. Has that changed?"


def linked(*sessions):
    decisions = []
    for number, events in enumerate(sessions):
        for found in find(*events):
            fields = asdict(found) | {"id": f"{number}-{found.id}", "at": 100 * number + found.at}
            decisions.append(Decision(**fields, document=str(number), kind="session"))
    link(decisions)
    return [each for each in decisions if not each.restates]


def warns(said, plan):
    decisions = linked([prompt(said)])
    assert decisions[0].rejected
    return bool(rejection_warnings(plan, decisions))


@pytest.mark.parametrize(
    ("name", "look_alikes", "aliases"),
    [
        ("Elasticsearch", ["elasticache", "ElastiCache", "OpenSearch"], ["ElasticSearch", "elasticsearch"]),
        ("React", ["reactive streams", "Preact", "react-native", "reactions"], ["ReactJS", "React.js"]),
        ("Postgres", ["postgrest", "PostgREST", "PostGIS"], ["PostgreSQL", "a Postgres-backed store"]),
        ("Java", ["javascript", "JavaScript"], ["java"]),
        ("JavaScript", ["Java", "TypeScript"], ["JS", "javascript"]),
        ("Express", ["expressions"], ["express"]),
        ("Stripe", ["stripping", "stripe-mock"], ["Stripe's API"]),
        ("Git", ["GitHub", "GitLab"], ["git"]),
        ("Go", ["GoCD", "a go at Zig"], ["Go", "Golang"]),
        ("Kubernetes", ["kubectl"], ["k8s"]),
        ("MongoDB", ["Mongoose"], ["mongo"]),
        ("docker", ["docker-compose"], ["Docker", "a dockerized build"]),
        ("webhooks", ["webpack"], ["a webhook"]),
    ],
)
def test_only_the_name_itself_warns(name, look_alikes, aliases):
    said = f"Let's use Zig instead of {name} for the catalogue."
    assert [each for each in look_alikes + aliases if warns(said, f"Use {each} for the catalogue")] == aliases


@pytest.mark.parametrize(
    ("said", "agreeing", "renewing"),
    [
        (
            "Let's use SQLite instead of Redis for the job queue.",
            [
                "Swap Redis for SQLite in the job queue",
                "Ditch Redis for the job queue",
                "Move the job queue off Redis",
                "Make the job queue Redis-free",
                "Port the job queue from Redis to SQLite",
                "Prefer SQLite over Redis for the job queue",
                "Get rid of Redis in the job queue",
            ],
            ["Swap SQLite for Redis in the job queue", "Prefer Redis over SQLite for the job queue"],
        ),
        (
            "Let's use Postgres full-text search instead of a search server for the catalogue.",
            ["Search the catalogue with Postgres", "Run catalogue search on the Postgres server"],
            ["Set up a search server for the catalogue"],
        ),
        (
            "Let's use server-side rendering instead of client-side rendering.",
            ["Render pages on the server side", "Keep rendering on the server"],
            ["Switch to client-side rendering"],
        ),
        (
            "Let's rename --force to --force-with-lease.",
            ["Pass --force-with-lease", "Rename --force to --force-with-lease"],
            [],
        ),
    ],
)
def test_the_choice_reworded_does_not_warn(said, agreeing, renewing):
    assert [plan for plan in agreeing + renewing if warns(said, plan)] == renewing


def test_the_end_of_a_long_plan_is_checked_too():
    assert warns(POSTGRES, "Tidy a file. " * 200 + "Use Elasticsearch for the catalogue.")


def standing_after(proposal, *events):
    decisions = linked([prompt(POSTGRES)], [prompt(proposal), *events])
    return [each.chosen for each in decisions if each.status == "active"]


PROPOSALS = ["Let us use Elasticsearch for the catalogue.", "Use Elasticsearch for the catalogue."]


@pytest.mark.parametrize("proposal", PROPOSALS)
@pytest.mark.parametrize(
    "events",
    [
        [reply(CHALLENGE)],
        [reply("Is Postgres too slow, then?")],
        [reply("Elasticsearch was ruled out in March. Please confirm before I start.")],
        [reply(CHALLENGE), prompt("no")],
        [reply(CHALLENGE), prompt("yes, you're right, never mind"), edit()],
        [reply(CHALLENGE), prompt("tidy the imports"), edit(), reply("Done. Commit?"), prompt("yes"), edit()],
        [reply("We chose Postgres in March. Shall I keep it?"), prompt("yes"), edit()],
        [reply(CHALLENGE), prompt("why did we drop Elasticsearch?")],
        [question(CHALLENGE, ("Yes", "No"), "No")],
    ],
)
def test_a_questioned_proposal_overturns_nothing(proposal, events):
    assert [each for each in standing_after(proposal, *events) if "catalogue" in each] == [
        "Use Postgres for the catalogue"
    ]


@pytest.mark.parametrize("proposal", PROPOSALS)
@pytest.mark.parametrize(
    "events",
    [
        [reply("Done. Shall I also add a test?")],
        [edit(), reply("You turned it down in March, but it is in place. Anything else?")],
        [reply(CHALLENGE), prompt("yes")],
        [reply(CHALLENGE), prompt("Yes, it has: we have an ops team now."), reply("Understood.")],
        [reply(CHALLENGE), prompt("I know, do it anyway")],
        [reply(CHALLENGE), prompt("we need Elasticsearch for facets")],
        [reply(CHALLENGE), prompt("we grew"), action("edit", "+import elasticsearch")],
        [question(CHALLENGE, ("Yes", "No"), "Yes")],
    ],
)
def test_a_confirmed_proposal_overturns_the_decision(proposal, events):
    assert [each for each in standing_after(proposal, *events) if "catalogue" in each] == [
        "Use Elasticsearch for the catalogue"
    ]


def test_a_question_about_details_leaves_an_unopposed_decision_standing():
    [decision] = linked([prompt("Let's use Hugo for the blog."), reply("Which theme?")])
    assert decision.status == "active"
