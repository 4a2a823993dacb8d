"""Which messages of a session recall returns."""

from tests.support.transcripts import Transcript


def texts(recalled):
    return [hit.passage.text for hit in recalled.hits]


def test_a_long_session_gives_every_message_on_the_subject(projects, load, ask):
    transcript = Transcript(projects)
    for place in ("Lisbon", "Oslo", "Kyoto", "Quito", "Perth"):
        transcript.prompt(f"I went camping near {place}").reply("That sounds lovely.")
        transcript.prompt("work was busy this week").reply("Take a rest.")
    transcript.save()
    load()

    assert sum("camping" in text for text in texts(ask("where did I go camping?"))) == 5


def test_a_prompt_brings_its_final_reply(projects, load, ask):
    transcript = Transcript(projects).prompt("why is the invoice export slow?").reply("Let me look.")
    transcript.reply("Each row was built twice.").prompt("now bump the version").reply("Bumped.").save()
    load()

    found = texts(ask("slow invoice export"))

    assert found[:2] == ["why is the invoice export slow?", "Each row was built twice."]
    assert "Bumped." not in found


def test_a_question_of_the_assistant_brings_the_answer_of_the_person(projects, load, ask):
    transcript = Transcript(projects).prompt("I got a dog").reply("What is the puppy called?")
    transcript.prompt("Biscuit!").reply("Sweet.").save()
    load()

    assert "Biscuit!" in texts(ask("what is the puppy called?"))


def test_each_half_of_a_question_gets_a_place(session, load, ask):
    for number in range(4):
        session(f"tune the webhook retry backoff {number}", "The webhook retry backoff doubles.")
    session("rotate the certificate", "Rotated.")
    load()

    found = texts(ask("how does the webhook retry backoff work, and who rotated the certificate?", limit=8))

    assert "rotate the certificate" in found


def test_a_question_in_other_words_finds_its_passage(session, load, ask):
    session("the importer hangs", "A mutex was taken twice.")
    session("the importer needs a logo")
    load()

    recalled = ask("why did the importer freeze?")

    assert texts(recalled)[0] in ("the importer hangs", "A mutex was taken twice.")
    assert recalled.found


def test_no_synonym_is_looked_for_when_a_passage_has_the_very_words(session, load, ids):
    literal = session("the freeze")
    session("the deadlock")
    load()

    assert ids("freeze") == [literal.id]


def test_a_pasted_line_finds_where_it_stands_word_for_word(projects, session, load, ids):
    session("speed up the build", "The index lock is slow, and the others could take a while, or not.")
    quoting = (
        Transcript(projects)
        .prompt("deploy it")
        .reply(
            "The third step stopped with: could not take the index lock. A second try an hour later passed."
        )
    )
    quoting.save()
    load()

    assert ids("could not take the index lock")[0] == quoting.id
