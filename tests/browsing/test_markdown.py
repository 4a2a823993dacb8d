import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_tui.widgets.pager.markdown import Markdown, prose
from engram_tui.widgets.pager.sheet import Sheet

PARTS = [
    "# ",
    "- ",
    "1. ",
    "> ",
    "```",
    "```diff\n",
    "|a|b|\n|-|-|\n",
    "\n",
    "\n\n",
    "\t",
    "**",
    "[/x]",
    "<b>",
]
PARTS += ["word ", "漢字", "\x1b[31m", "&#x202e;", "\u2028", "[ ] ", "+"]
texts = st.lists(st.sampled_from(PARTS), max_size=40).map("".join)


def drawn(text, width=60, **options):
    return [line.content.plain.rstrip() for line in Markdown(**options)(text, width)]


@pytest.mark.parametrize(
    "text", ["Vec<String> <br>", "<context>", "[/api/x] [b]", "__init__.py", "[ref]: https://example.org"]
)
def test_what_only_looks_like_markup_stays(text):
    assert drawn(text) == [text]


def test_what_a_person_typed_keeps_its_backslashes_stars_and_indents():
    assert drawn("C:\\_x a*b*c **so**\n  - `it`", typed=True) == ["C:\\_x a*b*c so", "  - it"]


def test_code_wraps_below_its_own_indent_and_a_diff_drops_the_shared_one():
    assert drawn("```\n    alpha beta gamma\n```", 18) == ["     alpha beta", "     gamma"]
    assert drawn("```diff\n-        if a:\n+            b\n```") == [" - if a:", " +     b"]


def test_lists_and_tables():
    assert drawn("- [x] done\n- more\n  1. in") == ["☑ done", "• more", "  1. in"]
    assert drawn("|name|use|\n|-|-|\n|a|one two three|", 18) == [
        "name │ use",
        "─────┼────────────",
        "a    │ one two",
        "     │ three",
    ]


def test_a_long_block_of_code_is_still_code_after_it_is_cut():
    blocks = prose("", "```\n" + "# no heading\n\n" * 2000 + "```\n\n# Heading")
    lines = [line.content.plain.strip() for block in blocks for line in block.draw(block.text, 40)]
    assert len(blocks) > 2
    assert (lines.count("# no heading"), lines[-1]) == (2000, "Heading")


@given(texts, st.booleans())
def test_any_text_is_cut_without_loss_and_drawn_without_controls(text, typed):
    blocks = prose("", text, piece=0, typed=typed)
    assert "".join(block.text for block in blocks) == text
    sheet = Sheet(blocks, 30)
    shown = "".join(line.content.plain for index in range(len(blocks)) for line in sheet.lines(index))
    assert not {"\x1b", "\u202e", "\n", "\t"} & set(shown)
