import pytest

from engram_store.errors import EngramError
from engram_tui.ui.editor import editor_command
from engram_tui.ui.navigation import OpenDocument
from tests.support.app import ingested, running
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

FILLER = "".join(f"## Part {number}\n\nNothing of note here.\n\n" for number in range(40))
BASKET = (
    f"---\ntags: [cart]\n---\n# Basket\n\n`CartStore` keeps ten items.\n\n{FILLER}## End\n\nA pangolin.\n"
)


@pytest.fixture
def notes(tmp_path):
    return write_notes(tmp_path / "notes", {"basket.md": BASKET, "index.md": "# Index\n\nSee [[basket]].\n"})


@pytest.fixture
def memory(projects, notes):
    Transcript(projects).prompt("Mend the `CartStore` race").reply("`CartStore` has a lock now.").save()
    return ingested(projects, notes)


async def test_from_the_filter_to_the_passage_to_what_links_and_relates(memory):
    async with running(memory, (160, 40)) as user:
        await user.press("3", "/")
        await user.type("pangol")
        assert "1 note" in user.screen
        await user.press("enter")
        assert "A pangolin." in user.screen
        await user.press("tab", "enter")
        assert "See [[basket]]." in user.screen
        await user.press("escape", "tab", "enter")
        assert "has a lock now" in user.screen


async def test_history_shows_diffs_and_a_ref_opens_its_own_version(memory, notes):
    ref = memory.search("ten items").hits[0].passage.ref
    write_notes(notes, {"basket.md": BASKET.replace("ten", "twenty")})
    note = ingested(notes).library.find(str(notes / "basket.md"))
    async with running(memory) as user:
        await user.go(OpenDocument(note, ref))
        assert "Version 1" in user.screen
        assert "keeps ten items" in user.screen
        await user.press("[")
        assert "- `CartStore` keeps ten items." in user.screen
        assert "+ `CartStore` keeps twenty items." in user.screen
        await user.press("v")
        assert "CartStore keeps twenty items" in user.screen


async def test_the_editor_opens_at_the_cursor_and_what_it_saves_is_shown(
    memory, notes, programs, monkeypatch
):
    programs.install("vim", then="open(sys.argv[-1], 'a').write('\\nAnd an okapi.\\n')")
    async with running(memory) as user:
        await user.go(OpenDocument(memory.library.find(str(notes / "index.md"))))
        monkeypatch.setenv("EDITOR", "missing")
        await user.press("e")
        assert "missing was not found" in user.toasts[0]
        monkeypatch.setenv("EDITOR", "vim -n")
        await user.press("j", "e")
        assert programs.calls[0]["arguments"] == ["-n", "+3", str(notes / "index.md")]
        assert "And an okapi." in user.screen


@pytest.mark.parametrize(("editor", "place"), [("code", "--goto {}:7"), ("hx", "{}:7"), ("unheard-of", "{}")])
def test_each_editor_is_told_the_line_its_own_way(editor, place, notes, programs, monkeypatch):
    programs.install(editor)
    monkeypatch.setenv("VISUAL", editor)
    assert " ".join(editor_command(notes / "index.md", 7)[1:]) == place.format(notes / "index.md")
    with pytest.raises(EngramError, match="not on this machine"):
        editor_command(notes / "gone.md", 1)
