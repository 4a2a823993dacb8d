import json
import os
import subprocess
import sys

import pytest

from engram_store.archive import schema
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.decisions import Counterfactual, Draft
from engram_tui.agents import hooks
from engram_tui.agents.health import hook_checks
from engram_tui.agents.journal import fault_log
from tests.support.commands import eventually, start
from tests.support.transcripts import Transcript

PROPOSAL = "Let's use Redis for the job queue"


@pytest.fixture
def patient(monkeypatch):
    """However slow the machine, session-end waits until the session is searchable."""
    monkeypatch.setattr(hooks, "CAPTURE_SECONDS", 3600)


@pytest.fixture
def rejected(memory, shop):
    draft = Draft(
        chosen="Use SQLite for the job queue",
        rejected=(Counterfactual("Redis", "one process is enough"),),
        project_id=memory.library.project("shop").id,
    )
    return memory.decisions.editor.add(draft)[0]


@pytest.mark.parametrize("source", ["startup", "resume", "clear", "compact"])
def test_the_brief_is_printed_at_every_start(engram, memory, shop, hook, source):
    memory.pins.add("Never create v3", "/work/shop")
    assert hook("session-start", source=source) == engram("brief", "--project", "shop").out


@pytest.mark.parametrize("stdin", ["", "not json", "[]", '{"cwd": 3}', '{"cwd": "a\\u0000"}', "[" * 100_000])
def test_bad_input_fails_no_hook_and_the_pins_still_load(engram, memory, stdin):
    memory.pins.add("Answer briefly")
    engram("config", "set", "hooks.stop", "true")
    assert "Answer briefly" in engram("hook", "session-start", stdin=stdin).out
    for event in ("prompt", "session-end", "unheard-of"):
        assert engram("hook", event, stdin=stdin).out == ""


def test_pins_outlive_a_broken_config(memory, shop, hook):
    memory.pins.add("Never create v3", "/work/shop")
    memory.home.config.write_text("[sessions]\nretreival = false # axolotl", "utf-8")
    said = hook("session-start")
    assert "Never create v3" in said
    assert "Okapi" not in said
    assert hook("stop") == hook("prompt", prompt="hello") == ""


def test_a_damaged_archive_is_told_and_logged_without_any_text(hook):
    home = Home.locate()
    home.create()
    home.archive.write_bytes(b"axolotl" * 1000)
    assert "engram doctor" in hook("session-start", "/work/axolotl")
    [_, faults] = hook_checks(home)
    assert "session-start: DamagedArchiveError" in faults.detail
    assert "axolotl" not in fault_log(home).path.read_text("utf-8")
    assert os.name != "posix" or fault_log(home).path.stat().st_mode & 0o077 == 0


def test_the_fault_log_is_bounded_and_old_faults_lapse():
    log = fault_log(Home.locate())
    for number in range(400):
        log.append(f"2020-01-01T00:00:00+0000 stop: {number:0500}")
    assert log.path.stat().st_size < 70_000
    assert log.lines()[-1].endswith("399")
    assert [check.status for check in hook_checks(Home.locate())] == ["ok"]


@pytest.mark.slow
def test_a_hook_exits_0_with_no_home_and_nobody_listening(tmp_path):
    (tmp_path / "file").touch()
    process = start("hook", "session-start", "--home", tmp_path / "file" / "engram")
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.slow
@pytest.mark.published
def test_the_start_loads_nothing_heavy(memory, shop, vault):
    (vault / "index.md").write_text("# Index", "utf-8")
    memory.pins.add_file(vault / "index.md")
    code = "import sys, engram_tui.agents.hooks as h; h.run_hook('session-start'); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=b'{"cwd": "/work/shop"}', capture_output=True)
    assert b"Okapi" in done.stdout
    heavy = {"kuzu", "numpy", "typer", "rich", "textual", "mcp", "pydantic", "yaml", "engram_store.graph"}
    assert heavy.isdisjoint(done.stdout.decode().splitlines()[-1].split())


@pytest.mark.slow
def test_the_end_captures_the_session_but_not_what_engram_said(memory, projects, shop, hook, patient):
    memory.pins.add("Mind the axolotl")
    session = Transcript(projects).prompt(f"{hook('session-start')}feed the quoll").reply("Fed.").save()
    assert hook("session-end", transcript_path=str(session.path)) == ""
    assert [hit.document.id for hit in memory.search("quoll").hits] == [session.id]
    assert memory.search("axolotl").hits == []
    eventually(lambda: all(check.status == "ok" for check in memory.upkeep.checks() if check.name == "graph"))


@pytest.mark.slow
def test_the_end_does_not_wait_for_another_ingest(memory, projects, shop):
    session = Transcript(projects).prompt("feed the quoll").reply("Fed.").save()
    with memory.home.lock("ingest"):
        process = start("hook", "session-end", stdin=subprocess.PIPE)
        assert process.communicate(json.dumps({"transcript_path": str(session.path)}).encode()) == (b"", b"")
    eventually(lambda: memory.search("quoll").hits)


@pytest.mark.parametrize("switch", [None, False])
def test_the_end_reads_nothing_without_consent(engram, memory, projects, hook, patient, switch):
    if switch is False:
        engram("config", "set", "sessions.ingest", "false")
    session = Transcript(projects).prompt("feed the quoll").reply("Fed.").save()
    hook("session-end", transcript_path=str(session.path))
    assert (memory.search("quoll").hits, memory.settings.sessions.ingest) == ([], switch)


def test_the_end_reads_only_transcripts(memory, shop, vault, hook, patient):
    (vault / "private.md").write_text("a quoll", "utf-8")
    hook("session-end", transcript_path=str(vault / "private.md"))
    assert memory.search("quoll").hits == []
    assert "NotASessionError" in fault_log(memory.home).lines()[-1]


def test_stop_asks_once_a_turn_and_only_when_switched_on(engram, vault, hook):
    assert hook("stop") == ""
    engram("config", "set", "hooks.stop", "true")
    answer = json.loads(hook("stop", stop_hook_active=False))
    assert "If there is none, stop" in answer["hookSpecificOutput"]["additionalContext"]
    assert json.loads(engram("hook", "stop", "--agent", "codex", stdin="{}").out)["decision"] == "block"
    assert hook("stop", stop_hook_active=True) == engram("hook", "stop", stdin="not json").out == ""
    engram("shelf", "init", vault)
    assert str(vault / "index.md") in hook("stop", str(vault))


def test_a_warning_comes_once_a_session(rejected, hook):
    assert "one process is enough" in hook("prompt", prompt=PROPOSAL)
    assert hook("prompt", prompt=PROPOSAL) == hook("prompt", prompt="rename the footer \ud83d") == ""
    assert "Redis" in hook("prompt", prompt=PROPOSAL, session_id="s2")


def test_warnings_can_be_turned_off(engram, rejected, hook):
    engram("config", "set", "hooks.prompt", "false")
    assert hook("prompt", prompt=PROPOSAL) == ""


def test_warnings_stay_in_their_project_unless_allowed(engram, rejected, hook):
    assert hook("prompt", "/work/blog", prompt=PROPOSAL) == hook("prompt", "/new", prompt=PROPOSAL) == ""
    engram("config", "set", "hooks.cross_project", "true")
    assert "in shop" in hook("prompt", "/work/blog", prompt=PROPOSAL)


def test_after_an_upgrade_the_pins_load_without_waiting_for_a_reindex(memory, shop, hook, monkeypatch):
    memory.pins.add("Never create v3", "/work/shop")
    monkeypatch.setattr(schema, "DERIVATION", schema.DERIVATION + 1)
    monkeypatch.setitem(schema.DERIVED, "traces", schema.DERIVED["traces"].replace(" NOT NULL", ""))
    said = hook("session-start")
    assert ("Never create v3" in said, "Okapi" in said, "was upgraded" in said) == (True, False, True)
    assert fault_log(memory.home).lines() == []
    Memory().close()
    assert "Okapi" in hook("session-start")


@pytest.mark.parametrize("option", [["--home", "{}"], ["--home={}"]])
@pytest.mark.slow
def test_the_home_can_be_named_either_way(memory, option, monkeypatch):
    memory.pins.add("Never create v3")
    monkeypatch.delenv("ENGRAM_HOME")
    process = start("hook", "session-start", *(each.format(memory.home.data) for each in option))
    assert b"Never create v3" in process.communicate()[0]
