import re

import pytest
import yaml

from engram_store.config import change_setting
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.settings_audit import AuditSettings
from engram_tui.wiki.audit import audit_folder
from engram_tui.wiki.compile import compile_wiki
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

pytestmark = pytest.mark.usefixtures("history")


def front_matter(page):
    return yaml.safe_load(page.split("---\n")[1])


def section(page, heading):
    return page.split(f"## {heading}\n")[1].split("\n## ")[0]


def broken_links(wiki):
    return [
        each.message for each in audit_folder(wiki, AuditSettings()).findings if each.rule == "broken-link"
    ]


def test_a_digest_merges_the_sessions_of_its_day(compiled):
    day = compiled()["days/2026-03-02.md"]
    for told in ("use Redis for the job queue", "now runs on Redis", "Queue jobs in Redis", "`src/queue.py`"):
        assert told in day
    assert "cache pages in Redis" in day
    assert "Use Redis for the job queue" in section(day, "Decisions")
    assert "[[concepts/Redis|Redis]]" in section(day, "Concepts")


def test_a_long_session_is_split_by_day_and_each_part_is_classed(compiled):
    pages = compiled()
    assert "SQLite" not in pages["days/2026-03-04.md"]
    assert "evicts" not in pages["days/2026-03-09.md"]
    days = section(pages["index.md"], "Days")
    assert re.findall(r"\]\] - ([^:]+):", days) == ["operations", "research", "development 1, research 1"]


def test_a_concept_has_its_dates_timeline_decisions_and_reasons(compiled):
    page = compiled()["concepts/Redis.md"]
    facts = front_matter(page)
    assert (str(facts["first_seen"]), str(facts["last_seen"]), facts["sessions"]) == (
        "2026-03-02",
        "2026-03-09",
        3,
    )
    assert re.findall(r"\* \[\[days/([\d-]+)", section(page, "Timeline")) == [
        "2026-03-02",
        "2026-03-04",
        "2026-03-09",
    ]
    assert "since superseded" in section(page, "Decisions")
    assert "[[concepts/CartStore|CartStore]]: named together in 2 passages, as in “" in section(
        page, "Related"
    )


def test_saving_a_note_does_not_move_a_concepts_dates(compiled, memory, vault):
    memory.ingest.run([write_notes(vault, {"ops.md": "# Servers\n\nWe watch Redis from the pager rota.\n"})])
    page = compiled()["concepts/Redis.md"]
    assert str(front_matter(page)["last_seen"]) == "2026-03-09"
    assert "pager rota" in section(page, "In your notes")


def test_only_what_recurs_or_was_taught_has_a_page(compiled, memory):
    memory.entities.teach("wombat")
    memory.entities.teach("never said")
    memory.entities.hide("CartStore")
    concepts = {name.removeprefix("concepts/") for name in compiled() if name.startswith("concepts/")}
    assert {"Redis.md", "wombat.md", "never said.md"} <= concepts
    assert not {"CartStore.md", "SQLite.md"} & concepts


@pytest.mark.parametrize("format", ["obsidian", "okf"])
def test_every_link_resolves_whatever_the_names(compiled, memory, wiki, format):
    names = (
        "C#",
        "C++",
        "a/b",
        "a|b c",
        "CON",
        "index",
        "Claude",
        "notes.md",
        "[[x]] y",
        "数据库",
        "x" * 200,
    )
    for name in names:
        memory.entities.teach(name)
    pages = compiled("--format", format)
    assert broken_links(wiki) == []
    assert len({name.lower() for name in pages}) == len(pages)
    stems = {name.rpartition("/")[2][:-3].lower() for name in pages if name.startswith("concepts/")}
    assert len(stems) > len(names)
    assert not stems & {"con", "index", "claude"}


def test_the_order_of_ingest_does_not_show(compiled, projects, tmp_path):
    with Memory(Home.at(tmp_path / "other")) as other:
        for path in sorted(projects.rglob("*.jsonl"), reverse=True):
            other.ingest.run([path])
        compile_wiki(other, tmp_path / "again")
    assert all((tmp_path / "again" / name).read_text("utf-8") == text for name, text in compiled().items())


def test_the_index_stays_short(compiled, memory, projects, wiki):
    for day in range(1, 29):
        Transcript(projects, day=f"2026-02-{day:02}").prompt(f"Look at invoice {day}").save()
    memory.ingest.run()
    pages = compiled()
    assert section(pages["index.md"], "Days").count("[[days/") == 20
    assert pages["All days.md"].count("[[days/") == 31
    assert broken_links(wiki) == []


def test_a_projects_wiki_holds_nothing_of_the_others(compiled):
    everything = "".join(compiled("--project", "shop").values())
    assert "okapi" in everything
    assert "blog" not in everything


def test_with_the_switch_off_no_session_is_in_it(compiled, memory):
    compiled()
    change_setting(memory.home, "sessions.retrieval", False)
    assert list(compiled()) == ["index.md"]


def test_a_bundle_follows_the_format(compiled):
    pages = compiled("--format", "okf")
    assert front_matter(pages.pop("index.md")) == {"okf_version": "0.2"}
    assert all(front_matter(page)["type"] and "[[" not in page for page in pages.values())
    assert "[Redis](/concepts/Redis.md)" in pages["days/2026-03-02.md"]
