import zlib

import pytest

from engram_store.model.config import change_setting
from tests.support.commands import files_holding
from tests.support.figures import found
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


def only_session(memory):
    [session] = memory.library.documents("session")
    return session


def test_a_session_is_counted_and_summarised(memory, projects):
    transcript = Transcript(projects).prompt("The cart loses items when two tabs are open. Why?")
    transcript.edit("src/cart.py").edit("src/cart.py").edit("src/lock.py", failed=True).command("pytest")
    transcript.commit("Lock the cart").reply("Perfect! The cart now takes a **row lock**.").save()
    assert memory.ingest.run().sessions.added == 1
    session = only_session(memory)
    assert (session.prompts, session.edits, session.project) == (1, 2, "shop")
    assert session.title == "Lock the cart"  # the request states no task, so the commit names the work
    assert session.summary == (
        "Asked: The cart loses items when two tabs are open. Why? "
        "Did: edited cart.py; ran 2 commands; made 1 commit (“Lock the cart”). "
        "Ended: The cart now takes a row lock."
    )


@pytest.mark.parametrize(
    ("write", "title"),
    [
        (
            lambda t: t.slash("/clear").prompt("hi").prompt("rename the billing module"),
            "rename the billing module",
        ),
        (lambda t: t.prompt("Implement the following plan:\n\n# Plan: Faster checkout"), "Faster checkout"),
        (lambda t: t.prompt("x").title("Mine", custom=True).title("Generated"), "Mine"),
        (lambda t: t.prompt("x").title("One").title("Two").title("One"), "One"),
        (
            lambda t: t.prompt("fix the footer").bare(type="summary", summary="Other", leafUuid="u" * 36),
            "fix the footer",
        ),
    ],
)
def test_titles(memory, projects, write, title):
    write(Transcript(projects)).reply("Yes.").save()
    memory.ingest.run()
    assert only_session(memory).title == title


def test_a_reply_written_as_several_lines_counts_its_tokens_once(memory, projects):
    transcript = Transcript(projects).prompt("go").reply("One.", 5, message_id="msg_" + "a" * 24).save()
    memory.ingest.run()
    transcript.reply("Two.", 40, message_id="msg_" + "a" * 24).save()
    memory.ingest.run()
    assert only_session(memory).output_tokens == 40


def test_subagent_work_belongs_to_its_parent(memory, projects):
    parent = Transcript(projects).prompt("survey the code")
    parent.subagent("Find the parser").edit("parser.py").reply("It hides in the kiwi module.").save()
    memory.ingest.run([parent.save().path])
    assert found(memory, "kiwi") == [parent.id]
    assert (only_session(memory).edits, only_session(memory).prompts) == (1, 1)


def test_only_what_was_appended_is_read(memory, projects):
    transcript = Transcript(projects).prompt("first")
    transcript.save(transcript.encoded() + b"{broken\n")
    assert [skip.line for skip in memory.ingest.run().skipped] == [2]
    assert memory.ingest.run().sessions.unchanged == 1
    with transcript.path.open("ab") as file:
        file.write(transcript.prompt("second").encoded().partition(b"\n")[2])
    report = memory.ingest.run()
    assert (report.sessions.updated, report.skipped, only_session(memory).prompts) == (1, [], 2)


def test_a_rewritten_or_deleted_file_takes_nothing_away(memory, projects):
    first = Transcript(projects).prompt("the walrus plan").reply("Agreed.").save()
    memory.ingest.run()
    Transcript(projects, session_id=first.id, day="2026-03-04").prompt("the otter plan").save()
    memory.ingest.run()
    first.path.unlink()
    memory.ingest.run()
    assert found(memory, "walrus otter") == [first.id]


@pytest.mark.parametrize("word", ["eland", "a longer eland"])
def test_a_file_rewritten_far_from_its_start_is_read_again(memory, projects, word):
    transcript = (
        Transcript(projects).prompt("filler " * 3000).prompt("the zebra").reply("filler " * 3000).save()
    )
    memory.ingest.run()
    transcript.save(transcript.encoded().replace(b"zebra", word.encode()))
    assert (memory.ingest.run().skipped, found(memory, "eland")) == ([], [transcript.id])


def test_the_report_counts_the_sessions_that_are_listed(memory, projects):
    Transcript(projects).title("Only a title").save()
    Transcript(projects).prompt("the job ended", origin={"kind": "task-notification"}).prompt("hello").save()
    assert (memory.ingest.run().sessions.added, only_session(memory).prompts) == (1, 1)


def test_events_whose_keys_hash_alike_stay_apart(memory, projects):
    keys = {word: f"{word}-0000-4000-8000" for word in ("plumless", "buckeroo")}
    assert len({zlib.crc32(key.encode()) for key in keys.values()}) == 1
    sessions = {word: Transcript(projects).prompt(word, uuid=key).save() for word, key in keys.items()}
    memory.ingest.run()
    sessions["plumless"].fork().prompt("and more").save()
    memory.ingest.run()
    assert {word: found(memory, word) for word in keys} == {
        word: [each.id] for word, each in sessions.items()
    }


def test_a_transcript_without_messages_is_reported(memory, projects):
    transcript = Transcript(projects).record("turn", speaker="person", words="hello").save()
    [skip] = memory.ingest.run().skipped
    assert skip.path == str(transcript.path)
    assert "format may have changed" in skip.reason
    assert memory.library.documents("session") == []


def test_a_session_too_long_for_one_commit_is_stored_whole(memory, projects):
    transcript = Transcript(projects).edit("a.py")
    for number in range(12_000):
        transcript.prompt(f"step{number} {'x' * 600}")
    memory.ingest.run([transcript.edit("a.py").save().path])
    assert (only_session(memory).prompts, only_session(memory).edits) == (12_000, 2)
    assert found(memory, "step0 step11999") == [transcript.id]


def test_secrets_never_reach_the_disk(memory, projects, vault):
    token = "ghp" + "_" + "aB3dE5gH7j" * 3 + "kL9mN1"
    transcript = Transcript(projects, branch=f"try-{token}").prompt(f"use {token}").title(token)
    transcript.command(f"echo {token}", token).edit(".env", token).record("novel", value=token).save()
    (vault / "keys.md").write_text(f"# {token}")
    assert memory.ingest.run([projects, vault]).redactions >= 7
    assert files_holding(token[4:]) == []


class TestConsent:
    @pytest.fixture(autouse=True)
    def session(self, projects, vault):
        (vault / "note.md").write_text("A note on herons.")
        return Transcript(projects).prompt("a private zebu").save()

    def test_notes_alone_are_no_consent(self, memory, vault):
        assert memory.ingest.run([vault]).switched_on == []
        memory.ingest.refresh()
        assert found(memory, "herons")
        assert files_holding("zebu") == []

    def test_asking_for_sessions_turns_the_switches_on_once(self, memory, projects):
        assert memory.ingest.run([projects]).switched_on == ["sessions.ingest", "sessions.retrieval"]
        assert memory.ingest.run().switched_on == []

    def test_a_switch_that_was_set_is_left_alone(self, memory):
        change_setting(memory.home, "sessions.retrieval", False)
        assert memory.ingest.run().switched_on == ["sessions.ingest"]
        assert memory.scope("session").kinds == frozenset()

    def test_with_ingest_off_notes_still_load(self, memory, projects, vault):
        change_setting(memory.home, "sessions.ingest", False)
        report = memory.ingest.run([projects, vault])
        assert (report.notes.added, report.sessions.added) == (1, 0)
        assert "sessions.ingest is off" in report.skipped[0].reason
        assert files_holding("zebu") == []


@pytest.mark.parametrize(
    ("key", "value"),
    [("exclude.projects", "secret"), ("exclude.projects", "/work/secret"), ("exclude.paths", "/work/sec*")],
)
def test_what_is_excluded_is_read_once_it_no_longer_is(memory, projects, key, value):
    Transcript(projects, "/work/secret").prompt("the yak deal").save()
    Transcript(projects, "/work/secret/.claude/worktrees/fix").prompt("the yak price").save()
    Transcript(projects).prompt("the open ibis").save()
    change_setting(memory.home, key, [value])
    assert memory.ingest.run().sessions.added == 1
    assert files_holding("yak") == []
    change_setting(memory.home, key, [])
    assert memory.ingest.run().sessions.added == 2


def test_a_summary_holds_no_plan_file_comment_or_dangling_lead_in(memory, projects):
    session = (
        Transcript(projects).prompt("add a planner please").edit("/home/kim/.claude/plans/wiggly-cat.md")
    )
    session.edit("plan.py").reply(
        "<!-- marker -->\nAdded the planner. You can now run:\n```\nplan\n```"
    ).save()
    memory.ingest.run()
    assert memory.library.get(session.id).summary == (
        "Asked: add a planner please. Did: edited plan.py. Ended: Added the planner."
    )


def test_a_file_that_holds_only_a_clear_is_no_session(memory, projects):
    Transcript(projects).slash("clear").slash("model", "opus").save()
    worked = Transcript(projects).slash("clear").slash("review", "the cart").reply("Fine.").save()
    assert memory.ingest.run().skipped == []
    assert [(each.id, each.prompts) for each in memory.library.documents("session")] == [(worked.id, 1)]


@pytest.mark.parametrize("place", [".claude", "backup/.claude"])
def test_of_an_agents_whole_folder_only_sessions_and_instructions_are_read(memory, scratch_home, place):
    names = ("CLAUDE.md", "rules/tests.md", "plugins/x/README.md", "debug/log.txt")
    home = write_notes(scratch_home / place, {name: f"In {name}" for name in names} | {".gitignore": "*"})
    Transcript(home / "projects").prompt("work").save()
    assert memory.ingest.run([home]).sessions.added == 1
    assert {each.title for each in memory.library.documents("note")} == {"CLAUDE", "tests"}
