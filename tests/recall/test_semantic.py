import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from engram_store.model.config import change_setting
from tests.support.commands import start
from tests.support.embedding import TOPICS, write_model
from tests.support.notes import write_notes
from tests.support.transcripts import Transcript

pytest.importorskip("onnxruntime")


@pytest.fixture
def model(tmp_path):
    return write_model(tmp_path / "model")


@pytest.fixture
def switch_on(memory, model):
    change_setting(memory.home, "semantic.folder", str(model))
    return lambda: change_setting(memory.home, "semantic.enabled", True)


@pytest.fixture
def hub(model):
    """Serves the model's files as the Hugging Face Hub does."""

    class Files(BaseHTTPRequestHandler):
        def do_HEAD(self):
            file = model / self.path.partition("/main/")[2]
            body = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if body else 404)
            headers = {"Content-Length": len(body), "ETag": f'"{len(body)}"', "X-Repo-Commit": "a" * 40}
            for name, value in (headers | ({} if body else {"X-Error-Code": "EntryNotFound"})).items():
                self.send_header(name, str(value))
            self.end_headers()
            return body

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    with HTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "NO_PROXY": "127.0.0.1"}
        server.shutdown()


def test_meaning_finds_what_words_cannot_but_only_when_on(engram, model, session, load, ids):
    wanted = session("the kitten sleeps")
    session("the ferry is late")
    load()
    assert not ids("feline")

    engram("semantic", "on", "--folder", model)
    assert ids("feline") == [wanted.id]
    assert not ids("feline", kind="note")

    engram("semantic", "off")
    assert not ids("feline")
    assert engram.json("semantic", "status")["embedded"]
    engram("semantic", "off", "--erase")
    assert not engram.json("semantic", "status")["embedded"]


def test_embedding_goes_newest_first_and_resumes(memory, projects, session, load, ids, switch_on):
    old = session("the ferry is late", day="2020-01-01")
    new = Transcript(projects, day="2026-06-01")
    for number in range(40):
        new.prompt(f"loaf {number}")
    new.save()
    load()
    assert memory.semantic.catch_up() == 0
    switch_on()
    steps = []

    first = memory.semantic.catch_up(lambda *step: steps.append(step), should_stop=lambda: bool(steps))

    assert (ids("bakery"), ids("harbour")) == ([new.id], [])
    assert first + memory.semantic.catch_up() == steps[0][1]
    assert ids("harbour") == [old.id]
    assert memory.semantic.counts() == (steps[0][1], 0)


def test_vectors_follow_edits_and_forgetting(memory, vault, load, ids, switch_on):
    switch_on()
    for text, gone, there in (("a kitten", "harbour", "feline"), ("a big ferry", "feline", "harbour")):
        write_notes(vault, {"a.md": f"# Today\n\n{text}\n"})
        load()
        assert not ids(gone)
        memory.semantic.catch_up()
        assert ids(there)
    embedded, _ = memory.semantic.counts()

    memory.upkeep.forget(memory.library.documents("note"))

    assert memory.semantic.counts() == (embedded - 2, 0)


def test_another_model_starts_over(engram, tmp_path, model, session, load, ids):
    wanted = session("the violin is out of tune")
    load()
    engram("semantic", "on", "--folder", model)
    assert not ids("fiddle")

    engram("semantic", "on", "--folder", write_model(tmp_path / "other", (*TOPICS, ("violin", "fiddle"))))

    assert ids("fiddle") == [wanted.id]


def test_vectors_have_length_one(memory, switch_on):
    cat, kitten, boat = memory.semantic.embed(["cat", "a kitten", "boat"])
    assert np.allclose([cat @ kitten, cat @ boat], [1, 0])
    assert memory.semantic.embed([]).shape == (0, len(TOPICS))


def test_a_download_is_named_and_needs_a_yes(engram, memory, hub):
    assert "all-MiniLM-L6-v2 (24 MB)" in engram.refusal("semantic", "on")
    assert not memory.semantic.folder.exists()

    with start("semantic", "on", "--yes", env=os.environ | hub) as process:
        _, errors = process.communicate()

    assert memory.semantic.enabled, errors
    assert memory.semantic.folder.is_relative_to(memory.home.data)


def test_a_damaged_model_is_refused_and_words_still_work(engram, model, load, ids, switch_on):
    load()
    (model / "model.onnx").write_bytes(b"not a model")

    assert "Cannot use the model" in engram.refusal("semantic", "on", "--folder", model)
    assert not engram.json("semantic", "status")["enabled"]
    switch_on()
    assert ids("footer")


def test_without_the_extra_it_says_how_to_get_it(engram, monkeypatch, memory, switch_on):
    switch_on()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)

    assert "[semantic]" in engram.refusal("semantic", "on")
    assert not memory.semantic.enabled
