import pytest

from engram_store.errors import EngramError
from engram_store.library.pins import CAP, ROOM, utf16_length
from tests.support.commands import files_holding
from tests.support.transcripts import Transcript


def texts(memory, folder):
    return [each.text for each in memory.pins.at(folder)]


def repository(folder, remote=""):
    (folder / ".git").mkdir(parents=True)
    (folder / ".git" / "config").write_text(f'[remote "origin"]\n url = {remote}\n' * bool(remote), "utf-8")
    return folder


def test_add_list_and_remove(engram, shop):
    added = engram.json("pin", "add", "Sheet v2 is the active file", "--project", "shop")
    engram("pin", "add", "-", stdin="Answer briefly\n")
    listed = engram.json("pin", "list")["pins"]
    assert [(each["text"], each["project"]) for each in listed] == [
        ("Sheet v2 is the active file", "shop"),
        ("Answer briefly", None),
    ]
    assert "Sheet" not in engram("pin", "list", "--project", "blog").out
    engram("pin", "remove", added["id"][:6])
    engram("pin", "remove", "Answer briefly")
    assert "Nothing is pinned" in engram("pin", "list").err


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["add"], "either a fact"),
        (["add", "  "], "nothing to pin"),
        (["add", "--file", "gone.md"], "missing"),
        (["add", "--file", "."], "not text"),
        (["add", "x", "--project", "nowhere"], "no project"),
        (["add", "x" * CAP], "cap of 10,000"),
        (["remove", ""], "No pin"),
    ],
)
def test_mistakes_get_one_line_and_pin_nothing(engram, arguments, cause):
    assert cause in engram.refusal("pin", *arguments)
    assert engram.json("pin", "list")["pins"] == []


def test_pinning_twice_keeps_one(memory):
    assert memory.pins.add("Use tabs", "/work/shop") == memory.pins.add("Use tabs", "/work/shop")
    assert texts(memory, "/work/shop") == ["Use tabs"]


def test_a_pin_needs_no_session_and_covers_subfolders_alone(engram, memory):
    engram("pin", "add", "Use tabs", "--project", "/work/new")
    assert texts(memory, "/work/new/src") == texts(memory, "/work/new/.claude/worktrees/a") == ["Use tabs"]
    assert texts(memory, "/work/newer") == texts(memory, "/work") == []


def test_a_pin_follows_worktrees_and_clones(memory, tmp_path):
    main = repository(tmp_path / "shop", "git@example.com:me/shop.git")
    clone = repository(tmp_path / "copy", "https://example.com/me/shop")
    (own := main / ".git" / "worktrees" / "fix").mkdir(parents=True)
    (own / "commondir").write_text("../..", "utf-8")
    (worktree := tmp_path / "fix").mkdir()
    (worktree / ".git").write_text(f"gitdir: {own}", "utf-8")
    memory.pins.add("Use tabs", worktree)
    assert texts(memory, main / "src") == texts(memory, clone) == ["Use tabs"]
    assert texts(memory, repository(main / "vendor" / "other")) == []


def test_a_pin_for_the_home_folder_is_not_for_all_below_it(memory, scratch_home):
    memory.pins.add("Use tabs", scratch_home)
    assert (texts(memory, scratch_home), texts(memory, scratch_home / "shop")) == (["Use tabs"], [])


def test_a_pin_follows_a_merge(memory, shop):
    memory.pins.add("Use tabs", "/work/blog")
    memory.upkeep.projects.merge(memory.library.project("blog"), memory.library.project("shop"))
    assert texts(memory, "/work/shop") == ["Use tabs"]


def test_forgetting_a_project_takes_its_pins(memory, shop):
    memory.pins.add("Mind the axolotl", "/work/shop/src")
    memory.pins.add("Use tabs")
    memory.upkeep.forget_project(memory.library.project("shop"))
    assert (texts(memory, "/work/shop"), files_holding("axolotl")) == (["Use tabs"], [])


def test_a_secret_is_not_pinned(memory):
    secret = "ghp_" + "a1B2c3" * 6
    assert secret not in memory.pins.add(f"Deploy with {secret}").text
    assert files_holding(secret) == []


def test_the_cap_counts_what_loads_together(memory):
    memory.pins.add("a" * 6000, "/work/shop")
    memory.pins.add("b" * 6000, "/work/blog")
    for folder in (None, "/work/shop"):
        with pytest.raises(EngramError, match="cap"):
            memory.pins.add("c" * 4000, folder)
    assert len(memory.pins.all()) == 2


def test_refused_new_words_leave_the_old(memory):
    memory.pins.add("a" * 6000)
    pin = memory.pins.add("Use tabs")
    with pytest.raises(EngramError, match="cap"):
        memory.pins.reword(pin, "b" * 6000)
    assert "Use tabs" in texts(memory, None)


@pytest.mark.parametrize("fact", ["x" * (ROOM - 3), "🦊" * (ROOM // 2 - 2), "y" * 9000, "z" * 9600])
def test_the_fullest_pins_load_whole_under_the_cap(memory, shop, hook, fact):
    memory.pins.add(fact, "/work/shop")
    said = hook("session-start")
    assert fact in said
    assert utf16_length(said) < CAP


def test_a_file_is_read_afresh_and_called_out_when_it_cannot_load(engram, vault):
    index = vault / "index.md"
    index.write_text("First", "utf-8")
    engram("pin", "add", "--file", index)
    engram("pin", "add", "f" * 5000)
    index.write_text("Second\n\n- whole", "utf-16")
    assert "Second\n\n- whole" in engram("brief").out
    for size in (6000, 100_000):
        index.write_text("q" * size, "utf-8")
        said = engram("brief").out
        assert f"{index} has outgrown the cap" in said
        assert "qqq" not in said
        assert "f" * 5000 in said
    index.unlink()
    assert f"{index} is missing" in engram("brief").out
    assert "(missing)" in engram("pin", "list").out


def test_pins_that_a_merge_crowds_out_are_called_out(memory, shop, hook):
    memory.pins.add("a" * (ROOM - 3), "/work/shop")
    memory.pins.add("b" * 6000, "/work/blog")
    memory.upkeep.projects.merge(memory.library.project("blog"), memory.library.project("shop"))
    said = hook("session-start")
    assert "a" * (ROOM - 3) in said
    assert "Over the cap: 1 more pin" in said
    assert utf16_length(said) < CAP


def test_a_shelf_is_pinned_once_for_its_repository(engram, memory, tmp_path):
    root = repository(tmp_path / "shop")
    for _ in range(2):
        assert "is pinned for shop" in engram("shelf", "init", root / "docs" / "memory").out
    [index] = texts(memory, root / "src")
    assert index.startswith("# Project memory")
    assert texts(memory, tmp_path) == []


def test_a_shelf_outside_a_repository_is_pinned_for_the_folder_at_hand(engram, memory, vault, monkeypatch):
    monkeypatch.chdir(vault)
    engram("shelf", "init", "memory")
    assert len(texts(memory, vault)) == 1


def test_a_shelf_is_pinned_for_the_known_project_above_it(engram, memory, vault, projects):
    Transcript(projects, str(vault)).prompt("hello there").reply("Hello.").save()
    memory.ingest.run()
    engram("shelf", "init", vault / "memory")
    assert len(texts(memory, vault)) == 1
