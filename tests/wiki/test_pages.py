import re

import pytest
import yaml

from engram_store.audit import audit_folder
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.audit_settings import AuditSettings
from engram_store.model.config import change_setting
from engram_store.model.decisions import Draft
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
    memory.terms.teach("wombat")
    memory.terms.teach("never said")
    memory.terms.hide("CartStore")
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
        memory.terms.teach(name)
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
        other.wiki_compiler.compile(tmp_path / "again")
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


def converse(memory, projects, *replies, cwd="/work/shop"):
    """Each reply in a session of its own, a day apart."""
    for day, reply in enumerate(replies, 1):
        Transcript(projects, cwd, day=f"2026-04-{day:02}").prompt("Go on").reply(reply).save()
    memory.ingest.run()


def test_another_name_for_a_concept_shares_its_page(compiled, memory, projects):
    short, long = "We tuned `receive-pack` for okapis.", "The server starts `git-receive-pack` late."
    converse(memory, projects, short, short, long, long)
    pages = compiled()
    assert "concepts/git-receive-pack.md" not in pages
    assert "**Also as:** git-receive-pack" in pages["concepts/receive-pack.md"]
    assert front_matter(pages["concepts/receive-pack.md"])["sessions"] == 4
    memory.terms.teach("git-receive-pack")
    assert "concepts/git-receive-pack.md" in compiled()


def test_a_moment_in_another_project_says_so(compiled, memory, projects):
    Transcript(projects, day="2026-03-20").prompt("Is Redis gone from the servers?").save()
    converse(memory, projects, "The blog now keeps its drafts in Redis.", cwd="/work/blog")
    timeline = section(compiled()["concepts/Redis.md"], "Timeline")
    assert "2026-04-01]], in blog: “The blog now keeps" in timeline
    assert "in shop" not in timeline


def test_a_word_at_the_start_of_a_decision_is_not_a_name(compiled, memory):
    memory.terms.teach("Go")
    memory.decisions.editor.add(
        Draft(chosen="Go with weekly invoices"), Draft(chosen="Write the agent in Go")
    )
    decisions = section(compiled()["concepts/Go.md"], "Decisions")
    assert ("agent in Go" in decisions, "invoices" in decisions) == (True, False)


def test_a_remark_is_no_definition(compiled, memory, projects):
    converse(memory, projects, "Redis is the embodiment of that contract.")
    assert "\n> " not in compiled()["concepts/Redis.md"]
    converse(memory, projects, "Redis is an in-memory store that holds our jobs.")
    assert "\n> Redis is an in-memory store" in compiled()["concepts/Redis.md"]


def test_no_two_related_concepts_get_the_same_reason(compiled, memory, projects):
    converse(memory, projects, *["`CartStore` writes to Redis through `OrderBus` at night."] * 2)
    assert section(compiled()["concepts/OrderBus.md"], "Related").count("at night") == 1


def test_a_digest_does_not_end_on_a_lead_in(compiled, memory, projects):
    converse(
        memory,
        projects,
        "The importer now sorts its paths by depth, then by age. So if you have:\n\n```\na/b\n```",
    )
    assert "then by age.”" in compiled()["days/2026-04-01.md"]


def test_a_small_project_has_its_concepts_in_the_index(compiled, memory, projects):
    names = " and ".join(
        f"`Okapi{first}{second}`"
        for first in ("Barn", "Feed", "Gate", "Herd", "Milk", "Vet")
        for second in ("Bus", "Log", "Map", "Net", "Pool", "Tree", "Wall")
    )
    converse(memory, projects, *[f"I changed {names}. " * 7] * 4)
    converse(memory, projects, *["`WombatPress` builds the pages. " * 9] * 3, cwd="/work/blog")
    pages = compiled()
    assert "All concepts.md" in pages
    assert "WombatPress" in section(pages["index.md"], "Concepts")
