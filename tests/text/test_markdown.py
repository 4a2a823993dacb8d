import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from engram_store.text.blocks import code_blocks, in_code_block, markdown_blocks, without_code_blocks
from engram_store.text.markdown import plain_note_text, plain_text, styled_runs

CODE = [
    *("2**16", "2**8 + 2**16", "(a)**2", "x ** y", "a*b*c", "a * b * c", "*args, **kwargs", "f(**a,**b)"),
    *("__init__", "__init__.py", "_private", "snake_case_", "a_b_c", "char** argv", "*p = *q", "SELECT *"),
    *("**/*.py", "src/**/*.ts", "**/tests/**", "*.min.*", "'*test*'", "/* note */", "/** doc */"),
    *("<T>", "Vec<String>", "<div>", "[0](x)", "handlers[name](event.data)", "grid[i][j]", "[[ -f x ]]"),
    *("~/x~", "~~", "#include", "C#", "a | b", r"C:\temp\new.txt", r"\d+\.py", "100%", "$HOME"),
]


@pytest.mark.parametrize("read", [plain_text, plain_note_text])
@pytest.mark.parametrize("code", CODE)
def test_code_is_never_altered(code, read):
    assert read(code) == code
    for written in (code, f"`{code}`", f"**`{code}`**"):
        assert read(f"Use {written} instead of {written} here") == f"Use {code} instead of {code} here"


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("## A **bold** and *stressed* ***word***", "A bold and stressed word"),
        ("**Note:**keep **2**16 rows** in **src/**", "Note:keep 2**16 rows in src/"),
        ("See [the `docs`](https://example.com/a_(b)) or [x](x.md).", "See the docs or x."),
        ("_two words_ and ~~old~~ and ``a ` b``", "two words and old and a ` b"),
        ("这是**重要**的", "这是重要的"),
        ("**Cut off here.", "Cut off here."),
        ("and the rest.** Next", "and the rest. Next"),
        ("Run:\n```sh\n# **all**\n```\nthen", "Run:\n# **all**\nthen"),
    ],
)
def test_marks_go(markdown, expected):
    assert plain_text(markdown) == expected


def test_backticks_can_stay():
    assert plain_text("**Use `a**b`**", keep_ticks=True) == "Use `a**b`"


def test_a_note_has_more_marks():
    text = "[![ci](ci.svg)](ci) <b>A</b> [[Page|label]]\n_word_ a\\_b [c][d] %%hidden%% <!-- too -->"
    assert plain_note_text(text) == "A label word a_b c"


def test_runs_carry_their_style():
    runs = [tuple(run) for run in styled_runs("a **b `c`**") if run.text]
    assert runs == [("a ", "text"), ("b ", "strong"), ("c", "code")]


@given(st.text("a1 \n`*_~#[]()<>|\\."))
def test_only_characters_of_the_text_are_left_and_in_order(text):
    for plain in (plain_text(text), plain_note_text(text).replace(" ", "")):
        remaining = iter(text)
        assert all(character in remaining for character in plain)


def test_fenced_code_is_found_at_any_depth():
    text = "a\n````md\n```\nb\n```\n````\nc\n- d\n  ~~~\n  e\n  ~~~\n\n<details>\n```\nf"
    assert [block.text for block in code_blocks(text)] == ["````md", "~~~", "```"]
    assert without_code_blocks(text).split() == ["a", "c", "-", "d", "<details>"]
    assert in_code_block(text, text.index("b"))
    assert not in_code_block(text, text.index("c"))


def test_fences_at_the_margin_are_found_as_the_parser_finds_them():
    pieces = [
        "```",
        "````",
        "~~~",
        "~~~~",
        " ",
        "  ",
        "\t",
        "\n",
        "\n",
        "\n\n",
        "- ",
        "> ",
        "1. ",
        "py",
        "`",
        "#",
    ]
    chance = random.Random(1)
    for _ in range(3000):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        parsed = tuple(block for block in markdown_blocks(text) if block.kind == "fence")
        assert code_blocks(text) == parsed, repr(text)
