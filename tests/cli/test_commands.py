import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from engram_store.home import Home
from engram_store.model.settings import Settings, flatten
from engram_tui.cli.parser import command_names
from tests.support.commands import COMMAND
from tests.support.transcripts import Transcript


@pytest.fixture
def session(engram, projects):
    transcript = (
        Transcript(projects).prompt("Fix [/api/x] in `CartStore` \x1b[2J\u202e").edit("cart.py", "```")
    )
    transcript.reply("The wombat lock cures it.").recap("Locked the cart.").save()
    assert "Turned on" in engram("ingest").err
    return transcript


@pytest.mark.parametrize("name", command_names())
def test_every_command_has_help(engram, name):
    assert "Usage" in engram(name, "--help").out


def test_plain_output_is_readable_and_harmless(engram, session):
    for command in (["sessions"], ["search", "wombat"], ["show", session.id[:8]]):
        out = engram(*command).out
        assert "Fix [/api/x] in" in out
        assert not {"\x1b", "\u202e"} & set(out)
    assert "cart.py" in engram("stats").out
    assert "````diff" in engram("show", session.id).out


def test_json_escapes_what_could_steer_a_terminal_or_split_a_line(engram):
    value = "a\x7f\x85\x9b\u061c\u200f\u2028\u2029\u202e\u2066z é"
    engram("config", "set", "llm.model", value)
    out = engram("config", "get", "llm.model", "--json").out
    assert out.replace("é", "").isascii()
    assert out.removesuffix("\n").isprintable()
    assert json.loads(out)["value"] == value


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize("command", [["sessions"], ["search", "wombat"]])
@pytest.mark.slow
def test_a_terminal_gets_colour_but_no_stored_markup(session, command):
    controller, terminal = os.openpty()
    subprocess.run([*COMMAND, *command], stdout=terminal, check=True, env=os.environ | {"TERM": "xterm"})
    out = os.read(controller, 1 << 16).decode()
    os.close(terminal)
    os.close(controller)
    assert f"\x1b[36m{session.id[:8]}" in out
    assert "Fix [/api/x] in" in out
    assert "\x1b[2J" not in out


def test_a_ref_from_search_shows_its_passage(engram, session):
    [hit] = engram.json("search", "wombat")["hits"]
    assert engram.json("show", hit["ref"])["passage"] == "The wombat lock cures it."


def test_batch_answers_every_line(engram, session):
    lines = engram("search", "--batch", stdin="wombat\n\nzzqqxx\n").out.splitlines()
    assert [json.loads(line)["match"] for line in lines] == ["exact", "none", "none"]


def test_a_minus_word_is_no_option(engram, session):
    assert engram.json("search", "lock", "-wombat")["match"] == "none"


def test_a_piped_conversation_is_stored_once(engram):
    text = "User: where do quolls live?\nAssistant: In Tasmania."
    assert engram.json("ingest", "-", stdin=text)["sessions"]["added"] == 1
    assert engram.json("ingest", "-", stdin=text)["sessions"]["unchanged"] == 1
    assert engram.json("search", "tasmania")["hits"][0]["title"] == "where do quolls live?"


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["ingest", "/no/such/folder"], "exists"),
        (["show", "nothing"], "engram search"),
        (["stats", "--project", "nothing"], "engram projects list"),
        (["search"], "Give some text"),
        (["sessions", "--limit", "-1"], "engram sessions --help"),
        (["serach"], "engram --help"),
        (["config", "get", "llm.modle"], "did you mean llm.model?"),
        (["serch", "x"], "did you mean search?"),
        (["search", "x", "--limt", "3"], "did you mean --limit?"),
        (["ask", "what", "is", "--force"], "put -- before it"),
        (["ingest", "--jsno"], "did you mean --json?"),
        (["ingest", "-", "."], "cannot be combined"),
        (["show", "~nobody-at-all/x"], "engram search"),
        (["forget", "~nobody-at-all", "--yes"], "engram search"),
        (["sessions", "--project", "~nobody-at-all"], "engram projects list"),
        (["sources", "remove", "~/.claude/projects"], "exclude.paths"),
        (["config", "set", "exclude.paths", '["a"'], "write a list as"),
        (["config", "set", "redaction.patterns", ".*"], "would erase most ordinary text"),
        (["config", "set", "llm.timeout", "0"], "llm.timeout must be a number > 0"),
        (["config", "set", "sessions.ingest", "perhaps"], "was not changed"),
        (["config", "set", "redaction.patterns", "("], "was not changed"),
        (["import", "/no/such/file"], "No such file"),
    ],
)
def test_a_mistake_gets_one_line_with_its_cure(engram, arguments, cure):
    assert cure in engram.refusal(*arguments)


def test_config_keeps_comments_and_reads_a_file_from_windows(engram):
    home = Home.locate()
    home.create()
    home.config.write_bytes('# mine\r\n[llm]\r\nmodel = "a"\r\n'.encode("utf-8-sig"))
    for key, value in (
        ("llm.model", "3"),
        ("llm.timeout", "5"),
        ("exclude.paths", "~/private"),
        ("hooks.stop", "on"),
    ):
        engram("config", "set", key, value)
    engram("config", "unset", "llm.timeout")
    settings = engram.json("config", "list")["settings"]
    assert [settings[key] for key in ("llm.model", "llm.timeout", "exclude.paths", "hooks.stop")] == [
        *("3", 60, ["~/private"], True)
    ]
    assert "# mine" in home.config.read_text()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[sessions]\ningets = false", "'sessions.ingets' (did you mean sessions.ingest?)"),
        ("ingest = false", "did you mean sessions.ingest?"),
        ("[sessions]\ningest = 'no'", "sessions.ingest must be true or false"),
        ("sessions = 3", "sessions must be a table"),
        ("[redaction]\npatterns = ['(']", "'(' is not a regular expression"),
        ("[sessions\n", "line 1"),
    ],
)
def test_a_broken_config_names_its_key(engram, text, cause):
    home = Home.locate()
    home.create()
    home.config.write_text(text)
    assert cause in engram.refusal("ingest")
    assert cause in engram("doctor", ok=False).out
    assert engram.refusal("config", "set", "sessions.retrieval", "true")
    assert home.config.read_text() == text


def test_what_belongs_elsewhere_is_sent_there(engram, session, tmp_path):
    assert "save it as a file" in engram.refusal("ingest", "-", stdin=session.path.read_text())
    assert "not text" in engram.refusal("ingest", "-", stdin="\x01\x02\x03" * 50)
    engram("export", tmp_path / "backup.gz")
    assert "engram import" in engram.refusal("ingest", tmp_path / "backup.gz")


def test_the_manual_names_every_setting():
    page = (Path(__file__).parents[2] / "docs" / "configuration.md").read_text(encoding="utf-8")
    assert [key for key in flatten(Settings()) if f"`{key}`" not in page] == []


def test_text_after_two_dashes_is_no_option(engram, session):
    assert "wombat" in engram("search", "wombat", "--", "--force").out


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize(
    ("redirection", "status", "lines"),
    [("sessions >&-", 0, 0), ("ingest 2>&-", 0, 0), ("ingest - <&-", 1, 1), ("sessions >/dev/full", 1, 1)],
)
@pytest.mark.slow
def test_closed_and_full_streams_get_no_traceback(session, redirection, status, lines):
    done = subprocess.run(f"{shlex.join(COMMAND)} {redirection}", shell=True, capture_output=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (status, lines)


@pytest.mark.parametrize("command", [["sessions"], ["stats", "--json"], ["export", "-"]])
@pytest.mark.slow
def test_a_reader_that_has_gone_is_no_fault(session, command):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, *command], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such names")
def test_a_name_that_is_not_utf8_is_reported_and_stops_nothing(engram, vault):
    for name in (b"caf\xe9.md", b"plain.md"):
        (vault / os.fsdecode(name)).write_text("text")
    report = engram.json("ingest", vault)
    assert (report["notes"]["added"], [each["path"] for each in report["skipped"]]) == (
        1,
        [f"{vault}/caf?.md"],
    )


@pytest.mark.published
def test_doctor_names_the_cure_for_each_fault(engram, session, vault):
    engram("ingest", vault)
    assert engram.json("doctor")["healthy"]
    vault.rmdir()
    next(Home.locate().graphs.glob("*.kuzu")).write_bytes(b"damaged")
    faults = {
        check["name"]: check["cure"]
        for check in engram.json("doctor", ok=False)["checks"]
        if check["status"] == "fault"
    }
    assert "engram ingest" in faults["graph"]
    assert "engram sources remove" in faults["source"]


@pytest.mark.parametrize("command", [["search", "wombat"], ["ingest"]])
@pytest.mark.slow
@pytest.mark.published
def test_the_quick_commands_import_nothing_heavy(session, command):
    script = f"""
import sys
from engram_tui.cli import run
status = run({command!r})
print(*sys.modules)
sys.exit(status)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    # Typer itself loads pydantic.
    heavy = {"kuzu", "numpy", "rich", "textual", "openai", "mcp", "yaml", "networkx"}
    assert not heavy & set(done.stdout.split())


def test_the_values_of_semantic_status_line_up(engram):
    lines = engram("semantic", "status").out.splitlines()
    assert {"enabled     no", "embedded    0"} <= set(lines)


@pytest.mark.parametrize("words", ["add {}", "alias {} Redis", "alias Redis {}"])
def test_a_secret_is_refused_as_a_term(engram, words):
    secret = "ghp_" + "a1B2c3D4e5F6" * 3
    refusal = engram.refusal("entities", *words.format(secret).split())
    assert "holds a secret" in refusal
    assert secret not in refusal
    assert engram.json("entities", "terms")["terms"] == []


def test_a_message_follows_the_results_in_a_shared_pipe(engram, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    done = subprocess.run([*COMMAND, "ingest"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.stdout.index("Sessions:") < done.stdout.index("Found no sessions")
