import shutil
from datetime import date

import pytest

from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.library.wiki_folders import wiki_index
from engram_store.memory import Memory
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

pytestmark = pytest.mark.usefixtures("history")

REDIS, DAY = "concepts/Redis.md", "days/2026-03-04.md"


def change(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.fixture
def more_history(memory, projects):
    def add():
        Transcript(projects, day="2026-04-01").prompt("Is Redis gone from the servers?").save()
        memory.ingest.run()

    return add


def test_only_changed_pages_are_written(engram, wiki, more_history):
    first = engram.json("compile", wiki)
    assert engram.json("compile", wiki) == first | {"written": 0, "unchanged": first["written"]}
    written = (wiki / DAY).stat().st_mtime_ns
    more_history()
    assert engram.json("compile", wiki)["written"] > 0
    assert (wiki / DAY).stat().st_mtime_ns == written


def test_what_the_person_adds_is_kept(compiled, wiki, more_history):
    compiled()
    change(wiki / REDIS, "type: Concept\n", "tags:\n- cache\n- mine\ntype: Concept\n")
    change(wiki / REDIS, 'title: "Redis"', "title: Our Redis")
    change(wiki / REDIS, "<!-- engram:begin", "Above.\n\n<!-- engram:begin")
    change(wiki / REDIS, "<!-- engram:end -->\n", "<!-- engram:end -->\nBelow [[mine]].")
    more_history()
    page = compiled()[REDIS]
    assert "sessions: 4\ntags:\n- cache\n- mine\ntitle: Our Redis\n---\nAbove.\n\n<!--" in page
    assert page.endswith("-->\nBelow [[mine]].")
    assert compiled()[REDIS] == page


@pytest.mark.parametrize("lost_marker", ["", "<!-- engram:end -->\n"])
def test_an_edit_within_engrams_part_moves_below_it(engram, compiled, wiki, more_history, lost_marker):
    compiled()
    change(wiki / REDIS, "## Timeline\n", "## Timeline\n\nI was there.\n")
    change(wiki / REDIS, lost_marker, "")
    more_history()
    assert REDIS in engram("compile", wiki).err
    below = compiled()[REDIS].partition("<!-- engram:end -->")[2]
    assert below.strip().split("\n\n")[1:] == ["I was there."]


def test_other_line_ends_are_no_edit(engram, compiled, wiki):
    (wiki / REDIS).write_bytes(compiled()[REDIS].replace("\n", "\r\n").encode())
    report = engram.json("compile", wiki)
    assert (report["written"], report["edited"]) == (0, [])


def test_a_file_that_engram_did_not_write_is_left_alone(compiled, memory, wiki):
    mine = {"index.md": "Mine.", "concepts/redis.md": "Mine too.", DAY: "My diary.", "days/old.md": "Old."}
    write_notes(wiki, mine)
    pages = compiled()
    assert {name: pages[name] for name in mine} == mine
    assert "[[concepts/Redis (2)|Redis]]" in pages["index (2).md"]
    assert wiki_index(memory.home, memory.library.project("shop")) == wiki / "index (2).md"


def test_a_new_spelling_takes_the_persons_text_along(compiled, memory, wiki):
    (wiki / REDIS).write_text(compiled()[REDIS] + "Mine.\n", "utf-8")
    memory.terms.teach("REDIS")
    pages = compiled()
    assert REDIS not in pages
    assert pages["concepts/REDIS.md"].endswith("Mine.\n")


def test_a_forgotten_session_leaves_every_wiki_at_once(engram, compiled, wiki, tmp_path):
    compiled()
    engram("compile", tmp_path / "bundle", "--format", "okf", "--project", "shop")
    change(wiki / DAY, "### ", "My remark.\n\n### ")
    engram("forget", "second", "--yes")
    pages = {
        path: path.read_text("utf-8")
        for folder in (wiki, tmp_path / "bundle")
        for path in folder.rglob("*.md")
    }
    assert not [path for path, text in pages.items() if "okapi" in text]
    assert "My remark." in pages[wiki / DAY]
    assert wiki / "days/2026-03-09.md" not in pages
    assert "okf_version" in pages[tmp_path / "bundle/index.md"]


def test_a_deleted_chat_leaves_the_wiki_at_once(engram, compiled, wiki, projects):
    Transcript(projects, day=str(date.today())).prompt("Tidy the cache settings").reply("Done.").save()
    engram("ingest")
    chat = engram.json("ask", "Remember that we decided to use Valkey instead of Memcached.")["chat"]
    assert any("Valkey" in text for text in compiled().values())
    engram("chats", "delete", chat, "--yes")
    assert not any("Valkey" in path.read_text("utf-8") for path in wiki.rglob("*.md"))


def test_forgetting_does_not_bring_back_a_deleted_wiki(engram, compiled, wiki):
    compiled()
    shutil.rmtree(wiki)
    engram("forget", "second", "--yes")
    assert not wiki.exists()


@pytest.mark.parametrize("format", ["obsidian", "okf"])
def test_its_own_pages_are_not_ingested(engram, vault, format):
    engram("ingest", vault)
    engram("compile", vault / "wiki", "--format", format)
    assert engram.json("ingest")["notes"]["added"] == 0
    assert engram.json("ingest", vault)["notes"]["added"] == 0


@pytest.mark.parametrize("format", ["obsidian", "okf"])
def test_a_copy_of_its_own_wiki_is_never_read(engram, compiled, wiki, vault, format):
    compiled("--format", format)
    shutil.copytree(wiki, vault / "carried")
    assert engram.json("ingest", wiki)["notes"]["added"] == 0
    for session in ("first", "second", "blog"):
        engram("forget", session, "--yes")
    assert engram.json("ingest", vault)["notes"]["added"] == 0


def test_a_bundle_from_another_memory_is_read(compiled, wiki, tmp_path):
    pages = compiled("--format", "okf")
    with Memory(Home.at(tmp_path / "other")) as other:
        assert other.ingest.run([wiki]).notes.added == len(pages)
        assert other.wiki.contents(other.scope()).concepts == []


def test_a_file_in_the_way_is_named(engram, wiki):
    write_notes(wiki, {"days": ""})
    assert "needs a folder" in engram("compile", wiki, ok=False).err
    assert [path.name for path in wiki.iterdir()] == ["days"]


def test_a_wiki_keeps_its_project_and_format_until_told_otherwise(compiled):
    narrow = compiled("--project", "shop", "--format", "okf")
    assert "wombat" not in "".join(narrow.values())
    assert compiled() == narrow
    wide = compiled("--all-projects")
    assert "wombat" in "".join(wide.values())
    assert "okf_version" in wide["index.md"]


def test_a_moved_wiki_keeps_its_project(engram, compiled, wiki, tmp_path):
    compiled("--project", "shop")
    assert engram.json("compile", wiki.rename(tmp_path / "moved"))["written"] == 0


@pytest.mark.parametrize("own", ["blog", "shop"])
def test_a_wiki_follows_its_project_through_a_merge(engram, compiled, memory, wiki, own):
    compiled("--project", own)
    engram("projects", "merge", "blog", "shop")
    assert wiki_index(memory.home, memory.library.project("shop")) == wiki / "index.md"
    assert "wombat" in "".join(compiled().values())


def test_the_wiki_of_an_unknown_project_is_left_alone(compiled, wiki, tmp_path):
    pages = compiled("--project", "shop")
    with Memory(Home.at(tmp_path / "other")) as other, pytest.raises(EngramError, match="not in memory"):
        other.wiki_compiler.compile(wiki)
    assert (wiki / REDIS).read_text("utf-8") == pages[REDIS]


def test_only_the_owner_can_read_a_wiki(compiled, wiki):
    compiled()
    assert not [path for path in (wiki, *wiki.rglob("*")) if path.stat().st_mode & 0o077]


def test_a_wiki_of_the_first_release_becomes_private_once(compiled, wiki):
    pages = compiled("--project", "shop")
    (wiki / ".engram-wiki.json").unlink()
    for expected in (0o600, 0o644):
        (wiki / REDIS).chmod(0o644)
        assert compiled() == pages
        assert (wiki / REDIS).stat().st_mode & 0o777 == expected


def test_what_a_killed_compile_left_is_cleared(compiled, wiki):
    pages = compiled()
    (wiki / REDIS).write_text("")
    partial = wiki / "days/.2026-03-04.md.0123abcd.tmp"
    partial.write_text(pages[DAY])
    assert compiled() == pages
    assert not partial.exists()
