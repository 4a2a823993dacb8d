import pytest

from engram_store.chat.consolidation import catch_up
from tests.support.notes import write_notes


@pytest.fixture
def tell(memory, vault, load):
    """Tell the chat something, in a memory full of notes on the same words."""
    page = "# Release {0}\n\nTo release the app, tag release {0}. A release of the app takes a day.\n"
    write_notes(vault, {f"{number}.md": page.format(number) for number in range(15)})
    load()

    def say(text):
        memory.chats.say("", text, told=text)
        catch_up(memory.chats)

    return say


@pytest.mark.parametrize(
    "question",
    [
        "when do we release the app?",
        "which day are releases",
        "I am writing a script to bump the version, upload the app and release it on Tuesdays after lunch",
    ],
)
def test_what_was_told_comes_before_notes_on_the_same_words(tell, ask, question):
    tell("we release the app on Tuesdays")
    recalled = ask(question, limit=3)
    assert recalled.found
    assert recalled.hits[0].passage.text == "we release the app on Tuesdays"


def test_the_latest_word_on_a_subject_comes_first(tell, ask):
    tell("we release the app on Tuesdays")
    tell("from now on we release the app on Thursdays")
    hits = ask("when do we release the app?").hits
    assert [hit.passage.text.split()[-1] for hit in hits[:2]] == ["Thursdays", "Tuesdays"]
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


def test_one_shared_word_does_not_put_it_first_or_make_a_subject_known(tell, ask):
    tell("we release the app on Tuesdays")
    assert ask("how long does tagging release 7 take?").hits[0].document.kind == "note"
    assert not ask("how do we release to Flathub?").found


def test_it_stays_within_the_scope(tell, ask):
    tell("we release the app on Tuesdays")
    assert {hit.document.kind for hit in ask("when do we release the app?", kind="note").hits} == {"note"}
