import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.derive import left_open
from tests.support.transcripts import Transcript


def todos(**by_status):
    return {
        "todos": [
            {"content": text, "status": status} for status, texts in by_status.items() for text in texts
        ]
    }


def texts(engram, *options):
    engram("ingest")
    return sorted(item["text"] for item in engram.json("todo", *options)["items"])


@pytest.fixture
def session(projects):
    return Transcript(projects).prompt("Write the sitemap generator")


def test_a_task_list_counts_in_its_last_state_until_later_work_closes_an_item(engram, projects, session):
    pending = ["Submit the sitemap to Bing", "Add hreflang tags to the sitemap"]
    session.tool("TodoWrite", todos(pending=[*pending, "Generate it nightly", "Summarize the changes"]))
    session.tool(
        "TodoWrite", todos(completed=["Generate it nightly"], pending=[*pending, "Summarize the changes"])
    )
    session.reply("It runs each night.").save()
    elsewhere = Transcript(projects, "/work/blog", "2026-03-03").prompt("Submit the sitemap to Bing")
    elsewhere.edit("ping.py").reply("Submitted.").save()
    failed = Transcript(projects, day="2026-03-04").prompt("Submit the sitemap to Bing").command("curl bing")
    failed.reply("I couldn't: the key is missing.").save()
    assert texts(engram) == sorted(pending)

    later = (
        Transcript(projects, day="2026-04-20").prompt("The sitemap needs hreflang tags").edit("sitemap.py")
    )
    later.reply("Both languages have them.").save()
    assert texts(engram) == ["Submit the sitemap to Bing"]
    [closed] = engram.json("todo", "--closed")["items"]
    assert (closed["session"], closed["closed"]["session"]) == (session.id, later.id)
    assert "Both languages" in engram("show", closed["closed"]["ref"]).out


def test_tasks_that_are_updated_by_id(engram, session):
    for number, subject in enumerate(["Cache the feed", "Rotate the keys", "Drop the old index"], 1):
        session.tool("TaskCreate", {"subject": subject}, f"Task #{number} created successfully: {subject}")
    session.tool("TaskUpdate", {"taskId": "1", "status": "completed"})
    session.tool("TaskUpdate", {"taskId": "3", "status": "deleted"}).save()
    assert texts(engram) == ["Rotate the keys"]
    assert "Rotate the keys" in engram("show", engram.json("todo")["items"][0]["ref"]).out


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (
            "Done.\n\n**Still to do:**\n- [x] Add the index\n- Page on-call\n  - by phone\n\nBye.",
            ["Page on-call"],
        ),
        ("## Remaining work\n\n1. Rotate the keys\n2. Purge the CDN", ["Purge the CDN", "Rotate the keys"]),
        ("It works. You still need to set the Stripe key.", ["You still need to set the Stripe key"]),
        (
            "The PDF export leaks handles. Worth a follow-up.",
            ["The PDF export leaks handles. Worth a follow-up"],
        ),
        (
            "Discovered & filed: shop-5, the importer drops rows.",
            ["Discovered & filed: shop-5, the importer drops rows"],
        ),
        ("One cart bug is filed for follow-up.", ["One cart bug is filed for follow-up"]),
        ("I haven't run the migration on staging yet.", ["I haven't run the migration on staging yet"]),
        ("I filed the issue that you asked for.", []),
        ("I found the importer correct, so no issue was filed.", []),
        ("Nothing still needs to be changed.", []),
        ("Follow-ups:\n- No follow-ups needed\n- Rotate the keys (done)", []),
        ("Next steps:\n1. Review the spec\n2. Implement phase one first\n3. Gather feedback", []),
        ("Remaining: nothing, all is merged.", []),
        ("```\nTODO: support thin packs\n```", []),
        ("A follow-up request gets a 403. Each follow-up push is small.", []),
        ("Next steps:\n- Review the design\n- Enjoy the speed", []),
    ],
)
def test_what_a_reply_leaves_open(engram, session, reply, expected):
    session.edit("sitemap.py").reply(reply).save()
    assert texts(engram) == expected


@pytest.mark.parametrize(
    ("prompt", "expected"),
    [
        ("ok, do them", []),
        ("now rotate the keys", ["Purge the CDN"]),
        ("don't rotate the keys yet, fix the footer", ["Purge the CDN", "Rotate the keys"]),
    ],
)
def test_the_next_turn_can_take_items_up(engram, session, prompt, expected):
    session.edit("a.py").reply("Still to do:\n- Rotate the keys\n- Purge the CDN").save()
    engram("ingest")
    session.prompt(prompt).edit("b.py").reply("Done.").save()
    assert texts(engram) == expected


def test_the_persons_reminders_and_the_last_recap(engram, session):
    session.reply("Done.").recap("It is written. Next: ask ops for a cron slot.")
    session.prompt("Remind me to renew the certificate. We'll migrate the images later.").reply("Noted.")
    session.recap("It is written. Next: benchmark the feed.").slash("/exit").save()
    assert texts(engram) == ["Benchmark the feed", "Migrate the images", "Renew the certificate"]


@pytest.mark.parametrize(
    "prompt", ["Don't remind me to run the tests", "Add a button that says remind me to pay rent"]
)
def test_a_reminder_must_be_asked_for(engram, session, prompt):
    session.prompt(prompt).reply("Fine.").save()
    assert texts(engram) == []


def test_a_question_to_the_person_is_no_next_step(engram, session):
    session.reply("Done.").recap("It is written. Next: confirm whether to keep the old feed.").save()
    assert texts(engram) == []


def test_a_background_task_does_not_hide_the_closing_reply(engram, session):
    session.edit("a.py").reply("Still to do:\n- Rotate the keys")
    session.prompt("<task-notification><summary>The tests ended</summary></task-notification>")
    session.reply("That was the old test run.").save()
    assert texts(engram) == ["Rotate the keys"]


def test_a_later_commit_closes_a_git_chore_and_nothing_else(engram, projects, session):
    session.edit("a.py").reply("Still to do:\n- Push the branch\n- Push notifications for Android").save()
    later = Transcript(projects, day="2026-03-05").prompt("ship").commit("Tidy the footer")
    later.command("git push origin main").save()
    assert texts(engram) == ["Push notifications for Android"]


def test_plans(engram, projects, session):
    plan = "# Faster checkout\n\n1. Add an index in `schema.sql`\n2. Update `cart.py` to use it\n3. Test it"
    session.plan(plan).save()
    Transcript(projects).prompt("plan it").plan("# Dark theme", refused="no").save()
    assert texts(engram) == ["Carry out the plan: Faster checkout"]
    session.edit("db/schema.sql").save()
    assert texts(engram) == ["Update `cart.py` to use it"]


@pytest.mark.parametrize("started_in", ["shop", "elsewhere"])
def test_git_decides_whether_a_commit_is_unpushed(engram, projects, tmp_path, started_in):
    def git(*arguments):
        identity = ("-c", "user.name=dev", "-c", "user.email=dev@example.com")
        subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)

    repo = tmp_path / "shop"
    git("init", "-b", "main", repo)
    git("-C", repo, "commit", "--allow-empty", "-m", "Cap the basket")
    committing = f"cd {repo} && git commit -m 'Cap the basket'"
    session = Transcript(projects, str(tmp_path / started_in)).prompt("commit it")
    session.command(committing, "[main 4f2a9c1] Cap the basket").save()
    assert texts(engram) == []  # there is nowhere to push it
    git("init", "--bare", tmp_path / "origin")
    git("-C", repo, "remote", "add", "origin", tmp_path / "origin")
    assert texts(engram) == ["Push 1 commit on main: Cap the basket"]
    Transcript(projects, "/work/blog", "2026-12-01").prompt("hello").reply("Hello.").save()
    assert texts(engram) == ["Push 1 commit on main: Cap the basket"]  # however long ago it was
    git("-C", repo, "push", "origin", "main")
    assert texts(engram) == []


def test_without_the_repository_a_recorded_push_decides(engram, projects, session):
    session.commit("Cap the basket").save()
    assert texts(engram) == ["Push 1 commit on main: Cap the basket"]
    Transcript(projects, day="2026-05-01").prompt("push").command("git push origin main").save()
    assert texts(engram) == []


def test_without_the_repository_an_old_commit_lapses(engram, projects, session):
    session.commit("Cap the basket").save()
    Transcript(projects, "/work/blog", "2026-07-01").prompt("hello").reply("Hello.").save()
    assert texts(engram) == texts(engram, "--project", "shop") == []


def test_done_lasts_until_it_is_undone(engram, session, tmp_path, monkeypatch):
    session.edit("a.py").reply("Still to do:\n- Rotate the keys").save()
    engram("ingest")
    [item] = engram.json("todo")["items"]
    assert "nothing to undo" in engram.refusal("todo", "undo", item["id"])
    assert "No item matches" in engram.refusal("todo", "done", "zzz")
    engram("todo", "done", item["id"][:5])
    session.prompt("thanks").reply("Still to do:\n- Rotate the keys").save()
    assert texts(engram) == []
    engram("reindex")
    engram("export", tmp_path / "export")
    monkeypatch.setenv("ENGRAM_HOME", str(tmp_path / "other"))
    engram("import", tmp_path / "export")
    assert "Closed by hand" in engram("todo", "--closed").out
    engram("todo", "undo", item["id"])
    assert texts(engram) == ["Rotate the keys"]


PIECES = [
    "Still to do:",
    "TODO: ",
    "\n",
    "- ",
    "  ",
    "```",
    "**",
    "Worth a follow-up.",
    "remind me to ",
    "fix a cart",
    "Next: ",
]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_an_item_is_always_one_line(text):
    found = [item for item, _ in (*left_open.listed_items(text), *left_open.postponed_work(text))]
    found += [*left_open.reminders(text), *left_open.plan_steps(text), left_open.next_step(text)]
    assert not any("\n" in item for item in found)
