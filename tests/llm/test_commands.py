import json

from engram_tui.cli import run


def output(capsys, *arguments):
    assert run([*arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_ask_numbers_its_sources_as_cited_and_saves_nothing(memory, server, capsys):
    server.script("Two locks [2], in LedgerMint [1].")
    answer = output(capsys, "ask", "what", "is", "LedgerMint?")
    assert answer["answer"] == "Two locks [1], in LedgerMint [2]."
    assert server.sent().index(answer["sources"][1]["text"].strip()) < server.sent().rindex(
        answer["sources"][0]["text"].strip()
    )
    assert output(capsys, "chats")["chats"] == []


def test_ask_prints_the_answer_above_its_sources(memory, capsys):
    assert run(["ask", "how long is the Atom feed?"]) == 0
    assert "twenty posts at most. [1]\n\n[1] Shorten the Atom feed" in capsys.readouterr().out


def test_a_conversation_is_continued_listed_and_deleted(memory, capsys):
    chat_id = output(capsys, "ask", "remember that releases go out on Fridays")["chat"]
    assert "Fridays" in output(capsys, "ask", "--chat", "last", "when do releases go out?")["answer"]
    assert len(output(capsys, "chats", "show", chat_id)["turns"]) == 2
    [told] = output(capsys, "chats", "recollections")["recollections"]
    assert (told["chat"], told["text"]) == (chat_id, "releases go out on Fridays")
    assert run(["chats", "delete", told["id"], "--yes"]) == run(["chats", "delete", chat_id, "--yes"]) == 0
    assert run(["chats", "show", chat_id]) == 1
    assert "`engram chats` lists them" in capsys.readouterr().err
