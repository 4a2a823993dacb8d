from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.model.records import Link
from engram_store.sources.notes.markdown import outline


def sections(text, path="a.md"):
    return [(section.headings, text[section.start : section.end]) for section in outline(text, path).sections]


def targets(text):
    return [link.target for link in outline(text, "a.md").links]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("---\ntitle: Stated\n---\n# Heading\n", "Stated"),
        ("---\nname: user-role\nmetadata:\n  type: user\n---\nBody", "user-role"),
        ("---\nauthor:\n  name: Someone\n---\nBody", "file.v2"),
        ("---\ntitle: Queues: a study\ntags: [a\n---\n", "Queues: a study"),
        ("---\ntitle: [unclosed\n---\n# Heading\n", "Heading"),
        ('+++\ntitle = "From TOML"\n+++\n', "From TOML"),
        ('---\ntitle = "From TOML"\n---\n', "From TOML"),
        ('+++\ntitle = "Queue" # draft\n[author]\nname = "Bob"\n+++\n', "Queue"),
        ('+++\n[extra]\ntitle = "Inner"\n+++\n', "file.v2"),
        ("+++\ntitle = '''\nSaid \"so\"'''\n+++\n", 'Said "so"'),
        ("title:: house/roof\n\n- Slate", "house/roof"),
        ("# 2**16 rows in __init__ of Vec<T>\n", "2**16 rows in __init__ of Vec<T>"),
        ("<!--\n# Draft\n-->\n# Final\n", "Final"),
        ("---\ntitle: no\n---\n", "no"),
        ("## Minor\n# The **real** `__init__` [one](x.md) ##\n", "The real __init__ one"),
        ("Underlined\n===\n\nBody", "Underlined"),
        ("# Learning C#\n", "Learning C#"),
        ("```sh\n# a comment\n```\n", "file.v2"),
    ],
)
def test_title(text, title):
    assert outline(text, "C:\\vault\\file.v2.md").title == title


def test_summary_is_the_description_or_the_first_paragraph_of_words():
    assert outline("---\ndescription: >\n  Two\n  lines\n---\nBody", "a.md").summary == "Two lines"
    text = "# T\n\n[![ci](ci.svg)](ci)\n\n```\ncode\n```\n\n> It *mirrors* [[Refs|refs]]\n> fast.\n\nMore."
    assert outline(text, "a.md").summary == "It mirrors refs fast."


def test_tags_and_aliases():
    note = outline(
        "---\ntags:\n  - Ops\n  - '#a/b'\naliases: [One, 'Two, too']\nalias: Three, Four\n---\n"
        "# Heading\n#ops #café, not#this #123 #ff8800 `#include` %% #hidden %% [x](#anchor)",
        "a.md",
    )
    assert note.tags == ("Ops", "a/b", "café")
    assert note.aliases == ("One", "Two, too", "Three", "Four")


def test_links_of_every_form_carry_their_line():
    text = (
        '---\nup: "[[Parent]]"\n---\n[[dir/Note#Part|label]] ![[a.png]]\n| [[Cell\\|c]] |\n'
        '[a `b`](my%20file.md#top "title") [c](<x y.md>) [d](p_(1).md)\n\n[ref]: docs/ref.md\n[^1]: note.md\n'
        '<a href="page.md">p</a>'
    )
    assert outline(text, "a.md").links == (
        Link("Parent", line=2, wiki=True),
        Link("dir/Note", "Part", "label", 4, wiki=True),
        Link("a.png", line=4, wiki=True),
        Link("Cell", label="c", line=5, wiki=True),
        Link("my%20file.md", "top", "a b", 6),
        Link("x y.md", "", "c", 6),
        Link("p_(1).md", "", "d", 6),
        Link("docs/ref.md", "", "ref", 8),
        Link("page.md", line=10),
    )


@pytest.mark.parametrize(
    "hidden",
    [
        "`[[ -f x ]]`",
        "``a ` [[no]]``",
        "```\n[[no]]\n```",
        "````md\n```\n[[no]]\n```\n````",
        "- item\n  ~~~\n  [a](no.md)\n  ~~~",
        "> ```\n> [[no]]\n> ```",
        "text\n\n    [[no]]",
        "%% one\n\n[[no]] %%",
        "<!-- [a](no.md) -->",
        "$$\nf[x](y)\n$$",
        "\\[[no]] \\[a](no.md)",
        "`%%` and a lone ` tick",
    ],
)
def test_code_and_comments_hold_no_links(hidden):
    assert targets(f"{hidden}\n\n[[yes]] `%%`") == ["yes"]


def test_indented_text_in_a_list_is_not_code():
    assert targets("- a\n\n    [[one]]\n\t- [[two]]") == ["one", "two"]


def test_sections_follow_the_headings_and_lose_no_words():
    text = "---\na: b\n---\nIntro\n\n# A\n\n## B\n\nOne\n\n### Lonely\n## C\n```\n# code\n```\n"
    assert sections(text) == [
        ((), "---\na: b\n---"),
        ((), "Intro"),
        (("A", "B"), "One"),
        (("A", "B", "Lonely"), "### Lonely"),
        (("A", "C"), "```\n# code\n```"),
    ]


def test_only_a_blank_note_has_no_section():
    assert sections("# Title\n") == [(("Title",), "# Title")]
    assert sections("---\ntitle: T\n---\n") == [((), "---\ntitle: T\n---")]
    assert sections(" \n") == []


def test_prose_between_two_rules_is_not_front_matter():
    assert "Kept words." in sections("---\nKept words.\n\n---\nMore")[0][1]


def test_hostile_front_matter_is_harmless():
    bomb = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    assert outline(f"---\ntitle: T\nk0: &k0 [x]\n{bomb}tags: *k30\n---\n", "a.md").tags == ()
    assert outline("---\ntitle: T\ndeep: " + "[" * 50_000 + "\n---\n", "a.md").title == "T"
    assert outline("---\ntitle: !!python/name:os.getcwd T\n---\n", "a.md").title == "T"


@pytest.mark.parametrize(
    ("front", "name", "hour"),
    [
        ("date: 2025-03-04", "a.md", 0),
        ("created: 2025-03-04 10:00", "2020-01-01.md", 10),
        ("timestamp: 2025-03-04T10:00:00+02:00", "a.md", 8),
        ("generated: {by: me, at: 2025-03-04T05:00:00Z}", "a.md", 5),
        ("date: 2025-13-45", "standup 2025_03_04.md", 0),
        ("date: soon", "202503041200 idea.md", 0),
    ],
)
def test_date(front, name, hour):
    assert outline(f"---\n{front}\n---\n", name).dated == datetime(2025, 3, 4, hour, tzinfo=UTC).timestamp()


def test_plain_text_is_not_read_as_markdown():
    assert sections("Shopping\n========\n# of eggs: 6\n", "a.txt") == [(("Shopping",), "# of eggs: 6")]
    note = outline("Call the vet.\n\nThen [[rest]] #later\n", "todo.TXT")
    assert (note.title, note.links, note.tags) == ("todo", (), ())


def test_toml_has_lists_and_dates():
    note = outline('+++\ndate = 2025-03-04T10:00:00Z\ntags = [\n  "a", # first\n  "b",\n]\n+++\n', "a.md")
    assert (note.tags, note.dated) == (("a", "b"), datetime(2025, 3, 4, 10, tzinfo=UTC).timestamp())


def test_front_matter_is_a_section_only_if_it_has_words_of_its_own():
    assert sections("---\ntitle: T\ntags: [a]\ndate: 2025-03-04\n---\nBody") == [((), "Body")]
    assert "Orla" in sections("---\nauthor: Orla\n---\nBody")[0][1]


def test_an_org_file_has_a_title_tags_aliases_and_sections():
    text = (
        ':PROPERTIES:\n:ID: 6f1c\n:ROAM_ALIASES: "Otter food" Meals\n:END:\n#+STARTUP: overview\n'
        "#+TITLE: Otter meals\n#+filetags: :zoo:care:\nAt dawn.\n* Fish :food:\nHerring\n"
    )
    note = outline(text, "20260301-feeding.org")
    assert (note.title, note.summary) == ("Otter meals", "At dawn.")
    assert (note.tags, note.aliases) == (("zoo", "care"), ("Otter food", "Meals"))
    assert sections(text, "a.org") == [((), "At dawn."), (("Fish",), "Herring")]


@pytest.mark.parametrize(
    ("text", "name", "title"),
    [
        (".. _label:\n\n=====\nPumps\n=====\n\nBody", "a.rst", "Pumps"),
        ("// draft\n:toc:\n= Pumps\nAn Author\n\nBody", "a.adoc", "Pumps"),
        ("Pumps  \n=====  \n  \nBody", "a.txt", "Pumps"),
        ("- Slate", "house___roof%3F.md", "house/roof?"),
        ("", "Renew the licence.md", "Renew the licence"),
    ],
)
def test_titles_of_other_tools(text, name, title):
    assert outline(text, name).title == title


def test_a_drawing_is_its_words_without_the_scene():
    text = (
        "---\n\nexcalidraw-plugin: parsed\ntags: [excalidraw]\n\n---\n"
        "==⚠  Switch to EXCALIDRAW VIEW ⚠==\n\n"
        "# Excalidraw Data\n## Text Elements\nLoad balancer ^a1b2c3d4\n\n"
        '%%\n## Drawing\n```json\n{"strokeColor": "#000"}\n```\n%%'
    )
    assert outline(text, "Network.excalidraw.md").title == "Network"
    assert [words for _, words in sections(text)] == ["Load balancer ^a1b2c3d4"]


PIECES = [
    "---\n",
    "# ",
    "\n",
    "\n\n",
    "word ",
    "`",
    "```",
    "[[",
    "]]",
    "[",
    "](",
    ")",
    "%%",
    "a: ",
    "    ",
    "===",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join),
    st.sampled_from(["md", "txt", "org", "rst"]),
)
def test_sections_are_ordered_and_never_blank(text, suffix):
    note = outline(text, f"a.{suffix}")
    bounds = [bound for section in note.sections for bound in (section.start, section.end)]
    assert bounds == sorted(bounds)
    assert all(text[section.start : section.end].strip() for section in note.sections)
    assert bool(note.sections) == bool(text.strip())
