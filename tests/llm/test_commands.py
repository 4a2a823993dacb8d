def test_ask_numbers_its_sources_as_cited_and_saves_nothing(memory, server, engram):
    server.script("Two locks [2], in LedgerMint [1].")
    answer = engram.json("ask", "what", "is", "LedgerMint?")
    assert answer["answer"] == "Two locks [1], in LedgerMint [2]."
    second_offered = server.sent().split('<source n="2"')[1].split("</source>")[0]
    assert answer["sources"][0]["text"].strip() in second_offered
    assert engram.json("chats")["chats"] == []


def test_ask_prints_the_answer_above_its_sources(memory, engram):
    assert "twenty posts at most. [1]" in (printed := engram("ask", "how long is the Atom feed?").out)
    assert "\n\n[1] Shorten the Atom feed" in printed


def test_a_conversation_is_continued_listed_and_deleted(memory, engram):
    chat_id = engram.json("ask", "remember that releases go out on Fridays")["chat"]
    assert "Fridays" in engram.json("ask", "--chat", "last", "when do releases go out?")["answer"]
    assert len(engram.json("chats", "show", chat_id)["turns"]) == 2
    [told] = engram.json("chats", "recollections")["recollections"]
    assert (told["chat"], told["text"]) == (chat_id, "releases go out on Fridays")
    engram("chats", "delete", told["id"], "--yes")
    engram("chats", "delete", chat_id, "--yes")
    assert "`engram chats` lists them" in engram.refusal("chats", "show", chat_id)
