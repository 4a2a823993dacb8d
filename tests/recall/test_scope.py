from engram_store.model.chats import Conversation, Recollection
from engram_store.model.config import change_setting
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript


def test_nothing_outside_the_scope_carries_the_walk(memory, vault, session, load, ask):
    write_notes(vault, {"a.md": "# One\n\nquince uses `JamPot`\n", "b.md": "# Two\n\nwe own `LidPress`\n"})
    session("`JamPot` needs `LidPress` and pectin")
    load()
    assert "Two" in [hit.document.title for hit in ask("quince").hits]

    change_setting(memory.home, "sessions.retrieval", False)

    assert [hit.document.title for hit in ask("quince").hits] == ["One"]
    assert not ask("quince", kind="session").hits


def test_nothing_outside_the_scope_is_known(vault, session, load, ask):
    write_notes(vault, {"a.md": "# One\n\nquince\n"})
    session("order more marzipan")
    load()

    assert ask("marzipan").found
    for word in ("marzipan", "marzipam"):
        recalled = ask(word, kind="note")
        assert (recalled.found, recalled.hits, recalled.unknown_words) == (False, [], [word])


def test_an_excluded_file_is_neither_quoted_nor_on_a_trail(memory, projects, load, ask):
    Transcript(projects).prompt("round the totals").edit("vault/salaries.py", "bonus = 'okapi'").save()
    Transcript(projects).prompt("one more change").edit("vault/salaries.py").save()
    load()
    assert "salaries" in str([hit.via for hit in ask("round the totals").hits])

    change_setting(memory.home, "exclude.paths", ["vault"])

    assert "salaries" not in str([(hit.via, hit.passage) for hit in ask("round the totals", limit=0).hits])
    assert (ask("okapi").hits, ask("okapi").unknown_words) == ([], ["okapi"])
    for word in ("okapi", "okpai"):
        results = memory.search(word, scope=memory.scope())
        assert (results.hits, results.words) == ([], [])
    assert memory.search("okapi").hits


def test_a_project_or_a_document_narrows(memory, session, load, ids):
    here, there = session("oil the hinges", cwd="/work/kiosk"), session("oil the hinges", cwd="/work/atlas")
    load()

    assert ids("hinges", project_id=memory.library.project("kiosk").id) == [here.id]
    assert ids("hinges", document_id=there.id) == [there.id]


def test_own_answers_come_last_and_are_no_evidence(memory, session, load, ask):
    session("the heron took a carp, among much else that went on by the pond that day")
    memory.authored.put(Conversation(key="chat-1", title="Birds", started=1, ended=2))
    memory.authored.put(
        Recollection(key="chat-1.a", at=1, origin="assistant", text="heron heron, and an ibis")
    )
    memory.authored.put(Recollection(key="chat-1.b", at=2, origin="person", text="my parrot is called Ink"))
    load()

    assert [hit.passage.kind for hit in ask("heron").hits] == ["prompt", "reply", "recollection"]
    assert (ask("ibis").found, ask("ibis").unknown_words) == (False, ["ibis"])
    assert ask("what is my parrot called?").found
