import time
from datetime import date, timedelta

from tests.support.transcripts import Transcript


def logged(engram, *options):
    days = engram.json("log", *options)["days"]
    return {day["date"]: [session["id"] for session in day["sessions"]] for day in days}


def test_a_session_that_spans_days_shows_each_days_work(engram, projects):
    session = Transcript(projects).title("Cart race").prompt("The cart loses items with two tabs open")
    session.edit("cart.py").reply("The cart now takes a row lock.")
    session.on("2026-03-04").prompt("Commit it and open a pull request").commit("Lock the cart")
    session.command("gh pr create --title 'Lock it'", "https://github.com/acme/shop/pull/94")
    session.reply("The pull request is open.").reply("Let me check the build.").save()
    engram("ingest")
    short = session.id[:8]
    assert engram("log", "2026-03").out.splitlines() == [
        "Monday 2026-03-02",
        "shop",
        f"- Cart race ({short})",
        "  - Asked: The cart loses items with two tabs open",
        "  - Ended: The cart now takes a row lock.",
        "",
        "Wednesday 2026-03-04",
        "shop",
        f"- Cart race ({short}, continued from 2026-03-02)",
        "  - Asked: Commit it and open a pull request",
        "  - Ended: The pull request is open.",
        "  - Commit 4f2a9c1: Lock the cart",
        "  - Pull request: https://github.com/acme/shop/pull/94 Lock it",
    ]
    assert logged(engram, "--limit", "1") == {"2026-03-04": [session.id]}
    assert logged(engram, "--until", "2026-03-03") == {"2026-03-02": [session.id]}
    [[first]] = (day["sessions"] for day in engram.json("log", "2026-03-02")["days"])
    assert first["files"] == ["cart.py"]
    assert "row lock" in engram("show", first["ending"]["ref"]).out


def test_the_default_is_the_last_day_of_work_and_today(engram, projects):
    days = [str(date.today() - timedelta(ago)) for ago in (9, 3, 0)]
    for day in days:
        Transcript(projects, day=day).prompt("tidy the footer").reply("Tidied.").save()
    engram("ingest")
    assert list(logged(engram)) == days[1:]
    assert list(logged(engram, "30d")) == days
    assert "not both" in engram.refusal("log", "today", "--since", "7d")
    assert "No work" in engram("log", "2020-01").err


def test_runs_of_one_prompt_that_changed_nothing_fold(engram, projects):
    for branch in ("fix/a", "fix/b", "fix/c"):
        Transcript(projects).title(branch).prompt("Review the changes against main").reply(
            "No findings."
        ).save()
    engram("ingest")
    assert engram("log").out.count("Asked") == engram("log").out.count("the last of 3 runs") == 1
    assert len(logged(engram)["2026-03-02"]) == 3


def test_days_follow_the_readers_time_zone(engram, projects, monkeypatch):
    Transcript(projects).on("2026-03-02", "18:20").prompt("tidy the footer").reply("Tidied.").save()
    engram("ingest")
    assert list(logged(engram)) == ["2026-03-02"]
    monkeypatch.setenv("TZ", "NPT-5:45")
    time.tzset()
    assert list(logged(engram)) == ["2026-03-03"]


def test_an_empty_log_says_what_to_do(engram, projects):
    assert "engram ingest" in engram("log").err
    Transcript(projects).prompt("tidy the footer").reply("Tidied.").save()
    engram("ingest")
    assert "engram log --limit 3" in engram("log", "2020-01").err
