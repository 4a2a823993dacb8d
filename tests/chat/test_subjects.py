"""An answer keeps to its subject, however the question words it."""

import pytest

from engram_tui.llm.chat import Chat
from tests.support.transcripts import Transcript

DENIED = "Exit code 1\nPermissionError: [Errno 13] Permission denied: '/dev/ttyUSB0'"


@pytest.fixture
def greenhouse(memory, projects):
    def session(day, prompt):
        return Transcript(projects, "/w/greenhouse", f"2026-{day}").prompt(prompt)

    told = [
        session("01-04", "Store the sensor readings somewhere")
        .edit("store.py")
        .reply("Sensor readings are stored in CSV files, one a day."),
        session("01-19", "The firmware will not flash")
        .command("pio run -t upload", DENIED, failed=True)
        .command("sudo usermod -aG dialout pi")
        .command("pio run -t upload", "SUCCESS"),
        session(
            "02-15", "Let's use InfluxDB instead of CSV for the sensor readings because queries are fast."
        )
        .edit("store.py")
        .reply("Sensor readings now go to InfluxDB."),
        session("02-20", "Upgrade Python on the Pi").edit("pyproject.toml").commit("Upgrade to Python 3.12"),
        session("02-21", "Update to the latest Go version").reply("The gateway builds with Go version 1.26."),
        session("03-01", "Add sha256 checksums")
        .edit("sums.py")
        .reply("Each image has sha256 checksums beside it.\n\nStill to do:\n- Verify them on boot"),
        session("03-10", "InfluxDB eats all the memory")
        .edit("store.py")
        .reply("We decided to switch from InfluxDB to SQLite for the sensor readings, as it needs 700 MB."),
        session("03-12", "Send a user agent").reply("The user agent has the go-git version and our version."),
        session("03-20", "Tidy the README").reply("It has a version badge. A Python snippet prints a chart."),
    ]
    for transcript in told:
        transcript.save()
    memory.ingest.run([projects])
    return memory


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("which python version are we on now?", "Python 3.12", "snippet"),
        ("which go version are we on now?", "1.26", "go-git"),
        ("are the SHA-256 checksums finished?", "Still open:", "Still to do"),
        ("how did I get past the ttyUSB0 permission error?", "usermod", "Exit code"),
        ("why did we drop InfluxDB?", "700 MB", "Decided: Use InfluxDB"),
        ("what is the history of the sensor readings?", "SQLite", "README"),
    ],
)
def test_the_answer_is_on_the_subject(greenhouse, question, wanted, unwanted):
    text = greenhouse.chat.inquiry(question, greenhouse.scope()).answer().reply.text
    assert wanted in text
    assert unwanted not in text


@pytest.mark.parametrize(
    ("first", "then", "opening"),
    [
        ("when did we add InfluxDB?", "and when did I last touch it?", "The last work on “InfluxDB”"),
        ("how many commits in January 2026?", "sorry, February 2026", "1 commit in February 2026"),
    ],
)
async def test_a_second_message_completes_the_first(greenhouse, first, then, opening):
    chat = Chat(greenhouse)
    await chat.send(first, greenhouse.scope())
    assert (await chat.send(then, greenhouse.scope())).reply.text.startswith(opening)
