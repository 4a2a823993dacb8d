import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from engram_store.sources.notes.markdown import outline
from engram_store.wiki.compile.markup import escaped
from engram_store.wiki.compile.site import Site, file_name

PIECES = [
    *"`*_\\[]()<>#!|$~^&-+=: \n",
    *("[[a]]", "![x](y)", "<b>", "<!--", "#tag", "%%", "---", "1. ", "```"),
    *("https://a.io/b", "www.a.io", "a@b.io"),
    *("word", "`code`", "`= this.file`", "<!-- engram:end -->", "\x1b[31m"),
]
texts = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@given(texts)
def test_quoted_text_stays_text(text):
    line = escaped(text)
    tokens = MarkdownIt("gfm-like").parse(line)
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    inline = [child for token in tokens for child in token.children or ()]
    assert {child.type for child in inline} <= {"text", "code_inline"}
    assert not any(child.content.startswith(("=", "$")) for child in inline if child.type == "code_inline")
    assert (outline(line, "a.md").links, outline(line, "a.md").tags) == ((), ())
    assert not re.search("%%|<", line)


@pytest.mark.parametrize("text", ["Call `load_cart()` from cart_total, as in PR #12.", "2026-03-02: 5 > 4"])
def test_harmless_text_is_left_readable(text):
    assert escaped(text) == text


@given(st.text(max_size=200) | texts)
def test_any_name_gives_a_safe_file_and_valid_front_matter(name):
    stem = file_name(name)
    assert re.fullmatch(r'[^<>:"/\\|?*#^\[\]%\x00-\x1f. ][^<>:"/\\|?*#^\[\]%\x00-\x1f]*(?<![. ])', stem)
    assert len(stem.encode()) < 200
    site = Site("okf", lambda path: True)
    site.place(1, "concepts/", name)
    assert yaml.safe_load("\n".join(site.page(1, "Concept", name, "", []).fields))["type"] == "Concept"
