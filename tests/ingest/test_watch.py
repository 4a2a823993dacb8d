import json
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from engram_store.ingest.folder_events import sends_events
from engram_store.ingest.report import quietly
from engram_store.ingest.watch import Listener, Watcher
from engram_tui.ui.watcher import follow
from tests.support.commands import COMMAND, eventually, start
from tests.support.figures import found
from tests.support.transcripts import Transcript


@pytest.fixture
def watcher():
    started = []

    def begin(state="watching"):
        started.append(process := start("watch", "--json"))
        wait_for(process, state)
        return process

    yield begin
    for process in started:
        process.kill()
        process.communicate()


def wait_for(process, state):
    assert any(json.loads(line).get("state") == state for line in process.stdout)


def test_it_follows_sessions_notes_and_folders_that_did_not_exist(
    memory, scratch_home, vault, tmp_path, watcher
):
    lone = tmp_path / "lone.md"
    lone.write_text("Nothing yet.")
    memory.ingest.run([vault, lone])
    memory.ingest.consent()
    watcher()
    session = Transcript(scratch_home / ".claude" / "projects").prompt("start the heron job").save()
    eventually(lambda: found(memory, "heron") == [session.id])
    session.prompt("and then the ibex").edit("ibex.py").save()
    eventually(lambda: found(memory, "ibex") == [session.id])
    (vault / "new.v2").mkdir()
    (vault / "new.v2" / "note.md").write_text("A jackal.")
    lone.write_text("A koala.")
    eventually(lambda: found(memory, "jackal") and found(memory, "koala"))
    (vault / "new.v2").rename(tmp_path / "away")
    eventually(lambda: not found(memory, "jackal"))
    eventually(lambda: memory.browse().overview.counts().files == 1)


def test_it_follows_a_folder_that_was_replaced(memory, vault, watcher):
    memory.ingest.run([vault])
    watcher()
    shutil.rmtree(vault)
    vault.mkdir()
    for word in ("zebu", "yak"):
        (vault / f"{word}.md").write_text(f"A {word}.")
        eventually(lambda word=word: found(memory, word))


def test_it_reads_no_session_without_consent(memory, projects, vault, watcher):
    memory.ingest.run([vault])
    Transcript(projects).prompt("a private zebu").save()
    watcher()
    (vault / "note.md").write_text("A lemur.")
    eventually(lambda: found(memory, "lemur"))
    assert found(memory, "zebu") == []


def test_a_second_watcher_waits_and_then_takes_over(memory, projects, watcher):
    memory.ingest.consent()
    first, second = watcher(), watcher("standby")
    first.terminate()
    wait_for(second, "watching")
    session = Transcript(projects).prompt("the marmot").save()
    eventually(lambda: found(memory, "marmot") == [session.id])


@pytest.mark.skipif(os.name != "posix", reason="Windows ends a console's processes itself")
def test_it_ends_with_whoever_started_it():
    launcher = f"import subprocess; subprocess.run({[*COMMAND, 'watch', '--json']!r})"
    parent = subprocess.Popen([sys.executable, "-c", launcher], stdout=subprocess.PIPE)
    wait_for(parent, "watching")
    parent.kill()
    assert b"fault" not in parent.communicate(timeout=60)[0]  # the pipe closes only when the watcher has gone


def test_the_app_starts_a_watcher(memory, projects):
    memory.ingest.consent()
    faults, watching = [], threading.Event()
    with follow(memory.home, lambda progress: None, lambda state: watching.set(), faults.append):
        assert watching.wait(60)
        Transcript(projects).prompt("the newt").save()
        eventually(lambda: found(memory, "newt"))
    assert faults == []


def test_it_reads_beside_a_busy_log_and_a_link_loop(memory, vault, watcher):
    (vault / "loop").symlink_to(vault, target_is_directory=True)
    memory.ingest.run([vault])
    (vault / "note.md").write_text("A zebra.")
    over = threading.Event()

    def log():
        while not over.wait(0.1):
            (vault / "dev.log").write_text(os.urandom(4).hex())

    threading.Thread(target=log).start()
    try:
        watcher()
        assert found(memory, "zebra")
        (vault / "note.md").write_text("A tapir.")
        eventually(lambda: found(memory, "tapir"))
    finally:
        over.set()


def test_it_scans_when_the_system_refuses_a_watch(memory, vault, monkeypatch):
    def refuse(*folders, **options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr("engram_store.ingest.folder_events.watch", refuse)
    memory.ingest.run([vault])
    stop, watching, faults = threading.Event(), threading.Event(), []
    listener = Listener(quietly, lambda report: None, lambda state: watching.set(), faults.append)
    watcher = Watcher(memory.home, memory.ingest, lambda: memory.settings, listener, stop)
    thread = threading.Thread(target=watcher.run, args=(lambda: None,))
    thread.start()
    try:
        assert watching.wait(60)
        (vault / "note.md").write_text("A zebra.")
        eventually(lambda: found(memory, "zebra"))
    finally:
        stop.set()
        thread.join()
    assert faults == []


@pytest.mark.parametrize(
    ("folder", "expected"),
    [("/home/a", True), ("/mnt/c/Users", False), ("/mnt/c/linux/a", True), ("/mnt/my share/a", False)],
)
def test_only_folders_on_shared_file_systems_are_polled(folder, expected):
    mounts = (
        "/dev/sdc / ext4 rw 0 0\nC:\\134 /mnt/c 9p rw 0 0\n/dev/sdd /mnt/c/linux ext4 rw 0 0\n"
        "//nas/a /mnt/my\\040share cifs rw 0 0\n"
    )
    assert sends_events(Path(folder), mounts) == expected
