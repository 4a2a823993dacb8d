import io
import json
from pathlib import Path

import pytest
import zstandard
from msgspec import Struct

from engram_store.errors import UnreadableError
from engram_store.sources import agents, feed
from engram_store.sources.agent import MAX_SKIPS_A_FILE, ReadCursor
from engram_store.sources.common import moment
from engram_store.sources.decoding import LenientDecoder
from engram_store.sources.streams import open_stream
from tests.support.reading import format_of, read
from tests.support.transcripts import Transcript


class Word(Struct):
    text: str = ""
    count: int = 0


def words(content):
    source = feed.Feed(Path("log.jsonl"), io.BytesIO(content), ReadCursor())
    return [record.text for record in source.records(LenientDecoder(Word))], source.cursor


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b'\xef\xbb\xbf{"text":"a"}\r\n\r\n  \n{"text":"b"}', ["a", "b"]),
        (b'{"text":"a"}{"text":"b"}\n', ["a", "b"]),
        (b'\0\0\0{"text":"a"}\n', ["a"]),
        (rb'{"text":"half \ud83d whole \ud83d\ude00"}' + b"\n", ["half \ufffd whole 😀"]),
        (rb'{"text":"\\ud83d \ude00\ud83d\ud83d\ude00"}' + b"\n", ["\\ud83d \ufffd\ufffd😀"]),
        (b'{"text":"caf\xe9"}\n', ["caf\ufffd"]),
        ('{"text":"a\u2028b\tc", "score": NaN}\n'.encode(), ["a\u2028b\tc"]),
    ],
)
def test_untidy_lines_read_like_clean_ones(content, expected):
    found, source = words(content)
    assert (found, source.skipped, source.offset) == (expected, [], len(content))


@pytest.mark.parametrize("bad", [b"{private", b"[1, 2]", b"// private", b'{"a":' * 100_000], ids=range(4))
def test_a_bad_line_is_reported_without_being_quoted(bad):
    found, source = words(b'{"text":"a"}\n' + bad + b'\n{"text":"b"}\n')
    (skip,) = source.skipped
    assert (found, skip.line) == (["a", "b"], 2)
    assert "private" not in skip.reason


@pytest.mark.parametrize(("written", "count"), [("12.0", 12), ('"12"', 12), ('"n/a"', 0), ("null", 0)])
def test_numbers_as_other_tools_rewrite_them(written, count):
    assert LenientDecoder(Word).read(f'{{"text": "a", "count": {written}}}') == Word("a", count)


def test_a_line_that_is_still_being_written_is_left():
    found, source = words(b'{"text":"a"}\n{"text":"b}')
    assert (found, source.offset, source.line, source.skipped) == (["a"], 13, 1, [])


def test_an_overlong_line_is_passed_over(monkeypatch):
    monkeypatch.setattr(feed, "MAX_LINE_BYTES", 100)
    found, source = words(b'{"text":"' + b"a" * 500 + b'"}\n{"text":"b"}\n')
    assert (found, [skip.line for skip in source.skipped], source.line) == (["b"], [1], 2)


def test_the_report_of_bad_lines_is_bounded():
    skipped = words(b"?\n" * 120)[1].skipped
    assert (len(skipped), skipped[-1].reason) == (MAX_SKIPS_A_FILE + 1, "and 100 more")


def test_the_offset_is_offered_only_after_its_line_was_dealt_with(monkeypatch):
    monkeypatch.setattr(feed, "CHECKPOINT_BYTES", 1)
    log = []
    source = feed.Feed(Path("log"), io.BytesIO(b"{}\n{}\n"), ReadCursor())
    source.cursor.checkpoint = lambda: log.append(source.cursor.offset)
    log.extend(source.lines())
    assert log == [b"{}\n", 3, b"{}\n", 6]


@pytest.mark.parametrize("chunk", [1, 7, 1000])
def test_objects_are_found_wherever_the_chunks_fall(monkeypatch, chunk):
    monkeypatch.setattr(feed, "CHUNK_BYTES", chunk)
    items = [{"text": 'a } " \\ {'}, {"nested": [{"deep": {}}]}, {}]
    stream = io.BytesIO(json.dumps(["{", *items, 3], indent=1).encode())
    assert [json.loads(each) for each in feed.outer_objects(stream, pytest.fail)] == items


@pytest.mark.parametrize("pack", [zstandard.compress, lambda data: data.decode().encode("utf-16")])
def test_compressed_and_utf16_files_read_and_seek_like_plain_ones(tmp_path, pack):
    session = Transcript(tmp_path).prompt("café").reply("Yes.").save()
    plain = read(session.path)
    assert read(session.save(pack(session.encoded())).path) == plain
    with open_stream(session.path, 50) as stream:
        assert stream.read() == session.encoded()[50:]


@pytest.mark.parametrize(("size", "damage", "reason"), [(80 << 20, b"", "expands"), (10, b"junk", "damaged")])
def test_bad_compressed_files_are_refused(tmp_path, size, damage, reason):
    path = tmp_path / "log.jsonl.zst"
    path.write_bytes(zstandard.compress(bytes(size)) + damage)
    with open_stream(path) as stream, pytest.raises(UnreadableError, match=reason):
        stream.read()


@pytest.mark.parametrize(
    ("stamp", "seconds"),
    [
        ("2026-01-01T00:00:00.500Z", 1767225600.5),
        ("2026-01-01T02:00:00+02:00", 1767225600),
        ("2026-01-01 00:00:00", 1767225600),
        (1767225600500, 1767225600.5),
        ("9999-01-01T00:00:00Z", 0),
        ("1767225600.5", 1767225600.5),
        ("soon", 0),
        (10**400, 0),
    ],
    ids=range(8),
)
def test_times(stamp, seconds):
    assert moment(stamp) == seconds


def test_a_transcript_is_known_by_content(tmp_path):
    session = Transcript(tmp_path).prompt("x" * 100_000)
    path = tmp_path / "notes.JSONL"
    path.write_bytes(b"// saved by hand\n" + session.encoded())
    assert format_of(path).name == "claude"
    path.write_text('{"name": "shop", "message": "hello"}\n', encoding="utf-8")
    assert format_of(path) is None


def test_which_names_are_worth_opening():
    worth = ["a.JSONL", "a.jsonl.zst", "conversations.json", "export.zip"]
    not_worth = ["history.jsonl", "agent-a.meta.json", "s/tool-results/a.json", "session_index.jsonl", "a.md"]
    assert [name for name in worth + not_worth if agents.could_be_transcript(Path(name))] == worth


def test_the_usual_folders_follow_each_agents_variable(scratch_home, monkeypatch, tmp_path):
    assert agents.usual_folders()["gemini"] == [scratch_home / ".gemini" / "tmp"]
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.setenv(variable, str(tmp_path))
    folders = agents.usual_folders()
    assert {name: folders[name] for name in ("claude", "codex", "gemini")} == {
        "claude": [tmp_path / "projects"],
        "codex": [tmp_path / "sessions", tmp_path / "archived_sessions"],
        "gemini": [tmp_path / ".gemini" / "tmp"],
    }


@pytest.mark.parametrize(
    "large", ["a" * 1_100, "a" * 1_900, '\\"} {' * 2_000, "\\" * 3_001, [{}] * 900], ids=range(5)
)
@pytest.mark.parametrize("chunk", [255, 256])
def test_a_conversation_past_the_limit_costs_only_itself(monkeypatch, large, chunk):
    monkeypatch.setattr(feed, "MAX_OBJECT_BYTES", 1_050)
    monkeypatch.setattr(feed, "CHUNK_BYTES", chunk)
    before, after, reasons = {"text": "a" * 1_000}, {"text": "b"}, []
    stream = io.BytesIO(json.dumps([before, {"text": large}, after]).encode())
    assert [json.loads(each) for each in feed.outer_objects(stream, reasons.append)] == [before, after]
    [reason] = reasons
    assert "conversation of more than" in reason


def test_a_compressed_file_of_several_frames_is_read_whole(tmp_path):
    path = tmp_path / "log.jsonl.zst"
    path.write_bytes(zstandard.compress(b"one\n") + zstandard.compress(b"two\n"))
    with open_stream(path) as stream:
        assert list(stream) == [b"one\n", b"two\n"]
