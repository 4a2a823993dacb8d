"""Reading a few documents, or deriving a few again, gives what doing so for all would."""

from msgspec.structs import replace

from engram_store.library import documents
from engram_store.memory import Memory
from engram_store.model.records import Scope
from tests.support.transcripts import Transcript


def test_a_few_documents_are_read_as_the_whole_catalog_has_them(memory, tmp_path, monkeypatch):
    monkeypatch.setattr(documents, "LATEST", 2)
    for day, project in enumerate(["shop", "blog", "shop", "blog", "shop"], 1):
        for _ in range(2):
            Transcript(tmp_path / "projects", f"/work/{project}", f"2026-03-0{day}").prompt("Go on").edit(
                "a.py"
            ).save()
    memory.ingest.consent()
    memory.ingest.refresh([tmp_path / "projects"], publish=False)
    shop = replace(Scope(), project_id=memory.library.project("shop").id)

    for scope, count in ((Scope(), 10), (shop, 6)):
        whole = memory.library.within(scope).by_number()
        assert len(whole) == count
        with Memory(memory.home) as fresh:
            library = fresh.library.within(scope)
            assert library.numbered([1, 2, 3, 99]) == {n: whole[n] for n in (1, 2, 3) if n in whole}
            listed = [(n, each.id, each.project, each.ended) for n, each in library.listings().items()]
            assert listed == [(n, each.id, each.project, each.ended) for n, each in whole.items()]
            assert list(library.newest("session")) == list(whole.values())
            assert library.last_edits() == {
                each.project_id: each.started for each in reversed(whole.values())
            }


def test_a_new_title_has_only_the_sessions_that_refer_to_it_derived_again(memory, tmp_path):
    prompts = ["Keep testing the parser", "Testing the parser is slow", "Do it as in Testing, please"]
    for prompt in prompts:
        Transcript(tmp_path / "projects").prompt("Hello there, good morning to you").reply(prompt).save()
    memory.ingest.consent()
    memory.ingest.refresh([tmp_path / "projects"], publish=False)
    before = memory._archive.documents.revisions("session")

    (note := tmp_path / "testing.md").write_text("# Testing\n\nRun the quick ones first.\n")
    memory.ingest.refresh([note], publish=False)

    [revised] = [each for each in memory.library.documents("session") if each.revision != before[each.id]]
    assert memory.library.events(revised)[1].text == prompts[2]
    assert revised.number in memory._archive.mentions.mentioning(["testing"])
