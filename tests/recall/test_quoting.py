"""What an answer quotes when there is no model."""

from hypothesis import given
from hypothesis import strategies as st

from engram_store.chat.blocks import blocks_of
from engram_store.chat.extract import best_sentences
from engram_store.model.records import Passage
from engram_store.text.citations import find_citations
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

FILLER = (
    "The release checklist was read again from its first line to its last, and nothing on it had changed."
)


def passage(text, origin="assistant", kind="reply"):
    return Passage(0, "", origin, kind, 0, "", text)


def answer(ask, question):
    return best_sentences(question, ask(question, limit=30).hits)


def test_a_block_keeps_lists_tables_and_commands_but_no_markup_or_narration():
    text = (
        "## Summary\n\nPerfect! The **cache** is now [shared](https://x.example) by workers.\n"
        "Let me run the tests again.\n\n| size | 5 MB |\n|---|---|\n\n"
        "Clear it with:\n```sh\n# as root\nmake clean\n```\n\n"
        "It has two parts:\n- an index\n- a heap\n\n## Next"
    )
    assert blocks_of(passage(text)) == [
        "The cache is now shared by workers. Size · 5 MB. Clear it with: `make clean` "
        "It has two parts: An index. A heap."
    ]


def test_a_commit_is_quoted_by_its_message():
    command = (
        "git commit -m \"$(cat <<'EOF'\nCap the batch\n\nGitHub fails at 10k refs.\n\n"
        'Co-Authored-By: A <a@example.com>\nEOF\n)"\n[main 1a2b3c4] Cap the batch'
    )
    assert blocks_of(passage(command, "tool", "git")) == ["Cap the batch. GitHub fails at 10k refs."]


@given(
    st.lists(st.sampled_from(["word ", "[1]", "`", "```", "\n", "\n\n", "# ", ":", "| ", "- ", ". "])).map(
        "".join
    ),
    st.sampled_from(["assistant", "tool"]),
)
def test_a_block_is_one_line_that_neither_cites_nor_hides_its_citation(text, origin):
    for block in blocks_of(passage(text, origin)):
        assert "\n" not in block
        assert [mark.numbers for mark in find_citations(f"{block} [7]")] == [[7]]


def test_the_answer_is_found_deep_in_a_long_reply(session, load, ask):
    steps = "\n\n".join(FILLER.replace("first", f"{number}th") for number in range(7))
    session("prepare the release", f"{steps}\n\nThe tarball is signed with minisign, because gpg hung in CI.")
    load()

    said = answer(ask, "why is the tarball signed with minisign?")

    assert "because gpg hung in CI" in said
    assert "0th line" not in said


def test_the_reply_is_quoted_before_the_prompt_that_holds_the_words(projects, load, ask):
    Transcript(projects).prompt("why is the invoice export slow?").reply("Each row was built twice.").save()
    load()

    assert answer(ask, "why was the invoice export slow?").startswith("Each row was built twice.")


def test_both_halves_of_a_question_are_answered(session, load, ask):
    for number in range(4):
        session("tune the webhook backoff", f"The webhook backoff now waits {number} seconds. {FILLER}")
    session("rotate the certificate", "Priya rotated the certificate.")
    load()

    said = answer(ask, "what is the webhook backoff, and who rotated the certificate?")

    assert "webhook backoff now waits" in said
    assert "Priya" in said


def test_a_repeat_is_quoted_once(session, load, ask):
    for _ in range(2):
        session("pick a queue", "The job queue stays in SQLite for now.")
    load()

    assert answer(ask, "where is the job queue?").count("stays in SQLite") == 1


def test_the_gist_of_a_session_is_what_was_asked_and_how_each_turn_ended(memory, projects, load):
    transcript = Transcript(projects).prompt("speed up the export").reply("Rows are now built once.")
    transcript.prompt("ship it").reply("Released as 2.1.").save()
    load()

    inquiry = memory.chat.inquiry("what happened in this session?", memory.scope(document_id=transcript.id))

    assert inquiry.answer().reply.text.split("\n\n") == [
        "Speed up the export. [1]",
        "Rows are now built once. [2]",
        "Released as 2.1. [3]",
    ]


def test_a_changelog_entry_is_quoted_with_its_release(vault, session, load, ask):
    entries = "## 1.4.0\n\n- Invoices can be exported as CSV.\n\n## 1.3.0\n\n- The cart keeps its items.\n"
    write_notes(vault, {"CHANGELOG.md": f"# Changelog\n\n{entries}"})
    session("export invoices as CSV", "Invoices are exported as CSV now.")
    load()

    assert answer(ask, "which release exports invoices as CSV?").startswith("1.4.0: Invoices can be exported")


def test_in_a_conversation_the_person_is_quoted_and_a_bare_question_is_not(projects, load, ask):
    transcript = Transcript(projects)
    for _ in range(4):
        transcript.prompt("Work was busy this week.").reply("Take a rest.")
    transcript.prompt("Guess what I did.").reply("Did you choose a kayak at last?")
    transcript.prompt("I chose a red kayak in Bergen.").reply("How lovely.").save()
    load()

    said = answer(ask, "which kayak did I choose?")

    assert said.startswith("I chose a red kayak in Bergen.")
    assert "at last" not in said


def test_another_document_must_mention_the_name_that_was_asked_about(session, load, ask):
    session("pick a queue", "Celery needs one more service, so the jobs stay in Postgres.")
    session("tidy up", "The old poller was removed, because nothing calls it and its tests were slow.")
    load()

    said = answer(ask, "why did we drop Celery?")

    assert "one more service" in said
    assert "poller" not in said
