"""The manual's links lead somewhere, and it leaves out no page, setting or agent."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from engram_store.model.settings import Settings, flatten
from engram_store.sources.agents import AGENTS

ROOT = Path(__file__).parents[2]
DOCS = sorted(ROOT.glob("docs/*.md"))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (each.attrs.get("href") or each.attrs.get("src") for each in inline)
    return [target for target in targets if target and "://" not in target]


def anchors(page):
    parsed = tokens(page)
    headings = (parsed[index + 1].content for index, each in enumerate(parsed) if each.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *DOCS], ids=lambda page: page.name)
def test_links_and_anchors_lead_somewhere(page):
    assert [link for link in links(page) if not leads_somewhere(page, link)] == []


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in DOCS} - set(links(ROOT / "README.md")) == set()


def test_every_setting_is_documented():
    page = (ROOT / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [key for key in flatten(Settings()) if f"`{key}`" not in page] == []


def test_every_agent_is_documented():
    page = (ROOT / "docs" / "sources.md").read_text(encoding="utf-8")
    assert [agent.name for agent in AGENTS if f"`{agent.name}`" not in page] == []
