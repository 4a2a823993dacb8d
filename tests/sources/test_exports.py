import json
import zipfile

import pytest

from engram_store.errors import UnreadableError
from engram_store.sources.plain import read_conversation
from tests.support.reading import Reading, format_of, read


def node(parent, role, text, at=None, **fields):
    content = {"content_type": "text", "parts": [text]}
    return {
        "parent": parent,
        "message": {"author": {"role": role}, "content": content, "create_time": at, **fields},
    }


CHATGPT = {
    "id": "gpt-1",
    "title": "Queues",
    "create_time": 1000.5,
    "current_node": "kept",
    "mapping": {
        "root": {"parent": None, "message": None},
        "hidden": node("root", "user", "profile", metadata={"is_visually_hidden_from_conversation": True}),
        "ask": node("hidden", "user", "which queue?"),
        "retry": node("ask", "assistant", "Kafka.", 3000),
        "search": node("ask", "assistant", "search()", recipient="browser"),
        "kept": node(
            "search", "assistant", "SQLite.\ue200cite\ue202turn0\ue201【3†source】", 2000, metadata=None
        ),
    },
}
CLAUDE = {
    "uuid": "claude-1",
    "name": "",
    "created_at": "2026-03-02T09:00:00Z",
    "chat_messages": [
        {
            "sender": "human",
            "text": "see this",
            "attachments": [{"file_name": "paste.txt", "extracted_content": "log"}],
        },
        {"sender": "assistant", "text": "stale", "content": [{"type": "text", "text": "A deadlock."}]},
    ],
}
ASKED = {"role": "user", "content": "which queue?"}
BLANK = {"uuid": "blank", "chat_messages": [{"sender": "human", "text": ""}]}


def saved(tmp_path, content, encoding="utf-8"):
    path = tmp_path / "anything.json"
    path.write_text(json.dumps(content), encoding=encoding)
    return path


def zipped(tmp_path, members):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return tmp_path / "export.zip"


@pytest.mark.parametrize(
    "content", [[CHATGPT], CHATGPT, [7, {"other": 1}, CHATGPT], {"conversations": [CHATGPT]}]
)
def test_chatgpt_keeps_the_branch_that_was_on_screen(tmp_path, content):
    found = read(saved(tmp_path, content, "utf-8-sig"))
    assert (found.session.id, found.session.agent, found.texts("title")) == ("gpt-1", "chatgpt", ["Queues"])
    assert [(each.text, each.at) for each in found.of("prompt", "reply")] == [
        ("which queue?", 1000.5),
        ("SQLite.", 2000),
    ]


def test_an_export_that_was_saved_with_something_around_it(tmp_path):
    path = tmp_path / "chat.json"
    path.write_text(f"// my chats\n```json\n{json.dumps([CHATGPT])}\n```", encoding="utf-8")
    assert read(path).texts("reply") == ["SQLite."]


def test_without_a_current_node_the_newest_leaf_is_taken(tmp_path):
    assert read(saved(tmp_path, [CHATGPT | {"current_node": "gone"}])).texts("reply") == ["Kafka."]


def test_a_loop_of_parents_ends(tmp_path):
    loop = {"ask": node("kept", "user", "a"), "kept": node("ask", "assistant", "b")}
    assert read(saved(tmp_path, [CHATGPT | {"mapping": loop}])).texts("prompt", "reply") == ["a", "b"]


def test_claude_keeps_pasted_text_and_no_blank_chat(tmp_path):
    found = read(saved(tmp_path, [BLANK, CLAUDE]))
    assert (found.session.agent, found.texts("prompt", "reply")) == (
        "claude-ai",
        ["see this\n\nlog", "A deadlock."],
    )


@pytest.mark.parametrize(
    "names", [("x/conversations-000.json", "x/conversations-001.json"), ("a.json", "b.json")]
)
def test_a_zip_of_shards(tmp_path, names):
    path = zipped(tmp_path, {names[0]: [CHATGPT], names[1]: [CLAUDE], "user.json": {"id": "me"}})
    assert set(read(path).sessions) == {"gpt-1", "claude-1"}


def test_a_zip_within_a_zip_is_read_within_the_same_limits(tmp_path):
    inner = zipped(tmp_path, {"conversations.json": [CHATGPT]}).read_bytes()
    assert set(read(zipped(tmp_path, {"a.zip": b"not one", "x/b.ZIP": inner})).sessions) == {"gpt-1"}
    inner = zipped(tmp_path, {"conversations.json": bytes(65 << 20)}).read_bytes()
    with pytest.raises(UnreadableError, match="expands"):
        read(zipped(tmp_path, {"b.zip": inner}))


def test_a_canvas_is_kept_with_its_changes(tmp_path):
    created, updated = {"name": "Runbook", "content": "Drain it."}, {"updates": [{"replacement": "Stop it."}]}
    mapping = {
        "a": node(None, "assistant", json.dumps(created), recipient="canmore.create_textdoc"),
        "kept": node("a", "assistant", json.dumps(updated), recipient="canmore.update_textdoc"),
    }
    assert read(saved(tmp_path, [CHATGPT | {"mapping": mapping}])).texts("action") == [
        "Drain it.",
        "Stop it.",
    ]


def test_a_chat_that_cannot_be_read_is_reported_and_a_blank_one_is_not(tmp_path):
    changed = {"uuid": "new", "chat_messages": [{"role": "user", "body": "hello"}]}
    found = read(saved(tmp_path, [{"id": "x", "title": "Plans"}, BLANK, changed, {"mapping": {}}, CHATGPT]))
    assert [skip.reason.split()[1] for skip in found.skipped] == ["1", "3", "4"]


def test_another_kind_of_zip_is_no_export(tmp_path):
    assert format_of(zipped(tmp_path, {"package.json": {"name": "shop"}})) is None


def test_a_zip_that_expands_hugely_is_refused(tmp_path):
    with pytest.raises(UnreadableError, match="expands"):
        read(zipped(tmp_path, {"conversations.json": bytes(65 << 20)}))


def test_a_half_downloaded_zip_is_reported(tmp_path):
    path = zipped(tmp_path, {"conversations.json": [CHATGPT]})
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(UnreadableError, match="damaged ZIP"):
        read(path)


@pytest.mark.parametrize(
    ("rest", "reason"),
    [('{"mapping": {"a', "ends in the middle"), ('{"a":' * 10_000, "nested too deeply")],
    ids=range(2),
)
def test_what_comes_before_the_damage_is_kept(tmp_path, rest, reason):
    path = tmp_path / "conversations.json"
    path.write_text(f"[{json.dumps(CLAUDE)}, {rest}", encoding="utf-8")
    found = Reading()
    with pytest.raises(UnreadableError, match=reason):
        found.read_on(path, format_of(path))
    assert set(found.sessions) == {"claude-1"}


@pytest.mark.parametrize(
    "text",
    [
        "User: which queue?\nAssistant: SQLite.",
        "\ufeffHuman:\r\nwhich queue?\r\n\r\nClaude:\r\nSQLite.\r\n",
        "## You\nwhich queue?\n## ChatGPT\nSQLite.",
        "System: be brief\n**User:** which queue?\n**AI**: SQLite.",
        "You said:\nwhich queue?\nChatGPT said:\nSQLite.",
        json.dumps([ASKED, {"role": "assistant", "content": [{"text": "SQLite."}]}]),
        json.dumps({"messages": [ASKED, {"role": "model", "parts": [{"text": "SQLite."}]}]}),
        json.dumps(ASKED) + '\n{"role": "assistant", "content": "SQLite."}',
    ],
)
def test_a_plain_conversation_is_the_same_session_however_it_is_written(text):
    found = Reading().take(read_conversation(text, 5.0))
    assert [(event.kind, event.text) for event in found.merged.values()] == [
        ("prompt", "which queue?"),
        ("reply", "SQLite."),
    ]
    assert found == Reading().take(read_conversation("Q: which queue?\nA: SQLite.", 5.0))


def test_speakers_are_not_looked_for_in_code():
    text = "User: is this right?\n```yaml\nmodel: small\nuser: root\n```\nAssistant: Yes."
    assert len(Reading().take(read_conversation(text, 5.0)).merged) == 2


@pytest.mark.parametrize("text", ["", " \n", '{"name": "shop"}'])
def test_input_without_a_conversation_is_refused(text):
    with pytest.raises(UnreadableError, match="no conversation"):
        list(read_conversation(text, 5.0))
