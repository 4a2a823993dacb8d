"""Whatever an agent or a model can reach says nothing of what is excluded."""

import asyncio
import json

import pytest
from mcp import Client

from engram_tui.agents.server import build_server
from tests.support.transcripts import Transcript

# Each stands only in what gets excluded, and in no question.
SECRET_WORDS = ("payroll", "91000", "bonusledger", "salaries", "pangolinite", "numbat", "cassandra")
QUESTIONS = (
    "what about the JobQueue?",
    "what is the pangolin bonus?",
    "pangolinit",
    "what did I work on?",
    "what did we decide about the job queue?",
    "which files did I edit?",
    "Let's use Redis for the job queue",
)


@pytest.fixture(params=["projects", "paths"])
def excluded(request, engram, projects, vault, tmp_path):
    """Stores two projects and two notes, uses them in every way, then excludes one of each."""
    for day in ("2026-03-02", "2026-03-03", "2026-03-04"):
        hidden = Transcript(projects, "/work/payroll", day).prompt(
            "The pangolin bonus is 91000 in `BonusLedger`."
        )
        hidden.prompt("Let's use Cassandra for the job queue instead of Redis, because salaries need it.")
        hidden.edit("salaries.py").reply("`BonusLedger` feeds the `JobQueue` with pangolinite.").save()
        shop = Transcript(projects, day=day).prompt("Speed up the `JobQueue` in the cart.").edit("queue.py")
        shop.edit("/work/payroll/salaries.py", "pangolin bonus = 91000").read("/work/payroll/salaries.py")
        shop.command("cat ../payroll/salaries.py", "pangolin bonus = 91000")
        shop.reply("The `JobQueue` is faster.").save()
    (vault / "diary.md").write_text("# Numbat days\n\nThe `JobQueue` and the pangolin upset the numbat.\n")
    (vault / "queue.md").write_text("# Queue\n\nThe `JobQueue` holds orders. See [[diary]].\n")
    engram("ingest", projects, vault)
    engram("pin", "add", "The numbat is paid 91000", "--project", "payroll")
    engram("decisions", "add", "Use pangolinite for the job queue instead of Redis", "--project", "payroll")
    engram("ask", "--chat", "new", "what is the pangolin bonus?")
    engram("compile", tmp_path / "wiki")
    for key in ("hooks.prompt", "hooks.cross_project"):
        engram("config", "set", key, "true")
    paths = [str(vault / "diary.md")]
    if request.param == "projects":
        engram("config", "set", "exclude.projects", '["payroll"]')
    else:
        paths.append("/work/payroll")
    engram("config", "set", "exclude.paths", json.dumps(paths))
    return hidden, shop


def leaks(said):
    return {where: word for where, text in said.items() for word in SECRET_WORDS if word in text.lower()}


async def tool_results(memory, calls):
    async with Client(build_server(memory)) as client:
        return {
            f"{tool} {arguments}": (await client.call_tool(tool, arguments)).content[0].text
            for tool, arguments in calls
        }


def test_nothing_excluded_is_said(engram, memory, excluded, tmp_path):
    hidden, shop = excluded
    said = {f"page {page.name}": page.name + page.read_text() for page in (tmp_path / "wiki").rglob("*.md")}
    for question in QUESTIONS:
        for command in ("recall", "ask", "context"):
            said[f"{command} {question}"] = engram(command, question, "--json").out
        for cwd in ("/work/shop", "/work/payroll"):
            request = json.dumps({"session_id": "s1", "cwd": cwd, "prompt": question})
            said[f"prompt hook {cwd} {question}"] = engram("hook", "prompt", stdin=request).out
    for cwd in ("/work/shop", "/work/payroll"):
        said[f"brief {cwd}"] = engram("hook", "session-start", stdin=json.dumps({"cwd": cwd})).out
    calls = [
        *(("search_memory", {"query": question}) for question in QUESTIONS),
        *(("find_related_code_sessions", {"query": question}) for question in QUESTIONS),
        *(("engram_context", {"text": question}) for question in QUESTIONS),
        ("find_related_code_sessions", {"query": "", "files": ["queue.py"]}),
        ("read_memory", {"id": hidden.id}),
        ("read_memory", {"id": shop.id}),
        ("next_concepts", {}),
    ]
    said |= asyncio.run(tool_results(memory, calls))
    assert leaks(said) == {}
    assert "JobQueue" in said[f"recall {QUESTIONS[0]}"]
    assert "JobQueue" in said[f"search_memory {{'query': '{QUESTIONS[0]}'}}"]

    for key in ("projects", "paths"):
        engram("config", "set", f"exclude.{key}", "[]")
    assert "91000" in engram("ask", "what is the pangolin bonus?").out


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_wiki_follows_the_retrieval_switch(engram, memory, projects, tmp_path, by_hand):
    def pages():
        return " ".join(page.read_text() for page in (tmp_path / "wiki").rglob("*.md"))

    for day in ("2026-03-02", "2026-03-03", "2026-03-04"):
        Transcript(projects, day=day).prompt("The `JobQueue` upsets the numbat.").reply("It does.").save()
    engram("ingest")
    engram("compile", tmp_path / "wiki")
    assert "numbat" in pages()
    if by_hand:
        memory.home.config.write_text("[sessions]\ningest = true\nretrieval = false\n")
        engram("ingest")
    else:
        engram("config", "set", "sessions.retrieval", "false")
    assert "numbat" not in pages()
    engram("config", "set", "sessions.retrieval", "true")
    assert "numbat" in pages()
