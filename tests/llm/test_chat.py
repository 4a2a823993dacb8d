import io
import time

import pytest

from engram_store.chat.consolidation import catch_up
from engram_store.chat.service import LONGEST_MESSAGE
from engram_store.errors import EngramError
from engram_store.home import Home
from engram_store.memory import Memory
from engram_store.model.config import change_setting
from engram_store.model.decisions import Counterfactual, Draft
from engram_store.model.refs import Ref
from engram_tui.llm.chat import Chat, consolidate
from tests.support.model_server import INPUT_TOKENS, Cut, Failure

QUEUE = "where does the job queue live?"


async def reply_to(memory, *messages, chat=None, **scope):
    chat = chat or Chat(memory)
    for message in messages:
        answer = await chat.send(message, memory.scope(**scope))
    return answer.reply


def documents(reply):
    return [Ref.parse(source.ref).document for source in reply.cited]


async def test_with_no_model_the_best_sentences_are_cited(memory):
    reply = await reply_to(memory, QUEUE)
    assert reply.text.startswith("The job queue stays in SQLite, because one worker process is enough.")
    assert "[1]" in reply.text
    assert "Let me" not in reply.text
    assert "stays in SQLite" in memory.library.cite(Ref.parse(reply.cited[0].ref)).text


async def test_an_answer_follows_a_name_from_a_note_to_a_session(memory):
    reply = await reply_to(memory, "what trouble hit invoice numbering?")
    assert [source.kind for source in reply.cited] == ["note", "session"]
    assert "two locks" in reply.text
    assert "LedgerMint" in reply.cited[1].why


async def test_an_absent_subject_is_named_and_calls_no_model(memory, server):
    change_setting(memory.home, "llm.rewrite", True)
    reply = await reply_to(memory, "how is Kubernetes autoscaling tuned?")
    assert not reply.found
    assert "“Kubernetes”, “autoscaling”" in reply.text
    assert not server.requests


async def test_a_follow_up_keeps_the_subject_unless_it_brings_an_unknown_one(memory):
    assert "one worker process" in (await reply_to(memory, QUEUE, "why is that?")).text
    assert not (await reply_to(memory, QUEUE, "and Kubernetes?")).found


async def test_a_follow_up_may_turn_to_another_known_subject(memory):
    assert documents(await reply_to(memory, QUEUE, "and the Atom feed?"))[0] == "feed"


async def test_thanks_are_no_question_and_keep_the_subject(memory):
    assert not (await reply_to(memory, QUEUE, "ok, thanks!")).cited
    assert "one worker process" in (await reply_to(memory, QUEUE, "thanks", "why is that?")).text


async def test_when_is_answered_with_the_day(memory):
    assert (await reply_to(memory, "when did LedgerMint deadlock?")).text.startswith("2026-03-03: ")


async def test_a_time_with_no_subject_lists_its_sessions(memory):
    reply = await reply_to(memory, "what did I work on in March 2026?")
    assert sorted(documents(reply)) == ["deadlock", "feed", "queue"]
    assert "The Atom feed now lists twenty posts at most." in reply.text
    assert (
        await reply_to(memory, "what did I do in March 2020?")
    ).text == "There were no sessions in March 2020. The next was on 2026-03-02."


async def test_a_statement_taken_for_a_question_is_shown_the_way(memory):
    assert "remember that" in (await reply_to(memory, "Tom is away until spring")).text
    assert "remember that" not in (await reply_to(memory, "when is Tom away")).text


async def test_a_scope_narrows_the_sources(memory):
    assert not (await reply_to(memory, QUEUE, project_id=memory.library.project("blog").id)).found
    assert set(documents(await reply_to(memory, "LedgerMint?", document_id="deadlock"))) == {"deadlock"}


async def test_why_draws_on_decisions(memory, server):
    [said] = [each for each in memory.library.passages(memory.library.find("queue")) if "Redis" in each.text]
    rejected = (Counterfactual("Redis", "nobody would patch it"),)
    memory.decisions.editor.add(Draft(chosen="SQLite", subject="job queue", rejected=rejected, ref=said.ref))
    server.script("Nobody would patch it [1].")
    reply = await reply_to(memory, "why not Redis for the job queue?")
    assert "nobody would patch it" in server.sent()
    assert "decision" in reply.cited[0].why


async def test_a_model_answers_from_quoted_sources_and_the_dialogue(memory, server):
    server.script("In SQLite [1], says the wiki [8].", "No idea.")
    chat = Chat(memory)
    reply = await reply_to(memory, QUEUE, chat=chat)
    assert (reply.text, documents(reply)) == ("In SQLite [1], says the wiki.", ["queue"])
    assert reply.input_tokens == INPUT_TOKENS
    assert '<memory>\n<source n="1"' in server.sent()
    assert (await reply_to(memory, "who chose that?", chat=chat)).unsupported
    assert f"{QUEUE}\nIn SQLite, says the wiki." in server.sent()


async def test_the_cheap_model_rewrites_the_question_if_asked_to(memory, server):
    server.configure(rewrite=True, cheap_model="small").script("Atom feed posts", "Both [1].")
    await reply_to(memory, QUEUE)
    assert [request["model"] for request in server.requests] == ["small", "big"]
    assert "twenty posts" in server.sent()


@pytest.mark.parametrize("failure", [Failure(401), Failure(429), Cut("In Redi"), ""])
async def test_a_failing_model_leaves_the_question_and_the_plain_answer(memory, server, failure):
    server.script(failure)
    chat = Chat(memory)
    reply = await reply_to(memory, QUEUE, chat=chat)
    assert "without a model" in reply.notice
    assert "stays in SQLite" in reply.text
    assert [(each.turn.text, each.reply) for each in memory.chats.exchanges(chat.id)] == [(QUEUE, reply)]


async def test_the_dialogue_obeys_the_switch(memory, server):
    server.script("In SQLite [1].", "LedgerMint [1].")
    chat = Chat(memory)
    await reply_to(memory, QUEUE, chat=chat)
    change_setting(memory.home, "sessions.retrieval", False)
    await reply_to(memory, "who does invoice numbering?", chat=chat)
    assert "SQLite" not in server.sent()
    assert "locks" not in server.sent()


async def test_a_secret_is_neither_stored_nor_sent(memory, server):
    secret = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    server.script("In SQLite [1].")
    await reply_to(memory, f"job queue SQLite worker {secret}?")
    assert secret not in server.sent() + str(memory.chats.conversations())


async def test_a_message_past_the_limit_is_refused(memory):
    with pytest.raises(EngramError, match="Ask something shorter"):
        await reply_to(memory, "x" * (LONGEST_MESSAGE + 1))


async def test_what_was_told_is_recalled_in_another_conversation_until_deleted(memory):
    assert "Noted" in (await reply_to(memory, "we deploy on Fridays")).text
    reply = await reply_to(memory, "when do we deploy?")
    assert (reply.text, reply.cited[0].kind) == ("We deploy on Fridays. [1]", "chat")
    catch_up(memory.chats)
    [told] = memory.chats.recollections()
    memory.chats.discard(told.key)
    catch_up(memory.chats)
    assert not (await reply_to(memory, "when do we deploy?")).found


async def test_what_was_told_comes_before_the_notes_that_bury_it(memory, vault):
    for number in range(15):
        (vault / f"{number}.md").write_text(f"# Deploy {number}\n\nDeploy the deploy job to deploy.", "utf-8")
    memory.ingest.run([vault])
    await reply_to(memory, "we deploy on Fridays, after the whole team has had lunch")
    assert (await reply_to(memory, "when do we deploy?")).text.startswith("We deploy on Fridays")


async def test_questions_and_answers_are_no_evidence(memory, server):
    server.script("It is in SQLite, unlike Zookeeper [1].", "In SQLite [1].")
    await reply_to(memory, "how is Kubernetes tuned?", QUEUE)
    catch_up(memory.chats)
    assert not (await reply_to(memory, "Kubernetes?")).found
    assert not (await reply_to(memory, "Zookeeper?")).found
    assert memory.recall(QUEUE, memory.scope()).hits[0].document.id == "queue"
    await reply_to(memory, QUEUE)
    assert "Zookeeper" not in server.sent()


async def test_turns_that_share_an_entity_become_one_recollection(memory):
    await reply_to(memory, "we run `CartStore` on two hosts", "we deploy on Fridays", "Ana owns `CartStore`")
    assert sorted(each.text for each in memory.chats.recollections()) == [
        "we deploy on Fridays",
        "we run `CartStore` on two hosts\nAna owns `CartStore`",
    ]


async def test_a_model_condenses_answers_and_they_keep_their_sources(memory, server):
    server.script(
        "It is in SQLite [1].", "SQLite needs no server [1].", "The queue is in SQLite, serverless."
    )
    await reply_to(memory, QUEUE, "does the job queue need a server?")
    await consolidate(memory)
    [note] = memory.chats.recollections()
    assert (note.text, note.model) == ("The queue is in SQLite, serverless.", "big")
    assert Ref.parse(note.refs[0]).document == "queue"
    assert not memory.chats.working_memory()


async def test_a_late_consolidation_leaves_the_turns_since_it_was_asked_for(memory):
    asked_for = time.time()
    await reply_to(memory, QUEUE)
    catch_up(memory.chats, until=asked_for)
    assert not memory.chats.recollections()


async def test_an_excluded_project_is_in_no_answer_and_is_sent_to_no_model(memory, server):
    server.script("In SQLite [1].", "SQLite needs no server [1].", "Twenty [1].")
    chat = Chat(memory)
    await reply_to(memory, QUEUE, "does the job queue need a server?", chat=chat)
    change_setting(memory.home, "exclude.projects", ["shop"])
    await consolidate(memory)
    assert len(server.requests) == 2
    assert not (await reply_to(memory, "why SQLite?", chat=chat)).found
    await reply_to(memory, "how long is the Atom feed?", chat=chat)
    assert "In SQLite" not in server.sent()
    assert not memory.recall("SQLite", memory.scope()).hits


async def test_deleting_a_conversation_takes_its_recollections(memory):
    chat = Chat(memory)
    await reply_to(memory, "we deploy on Fridays", chat=chat)
    memory.chats.delete(chat.id)
    assert not memory.chats.conversations()
    assert not memory.search("Fridays", 5, memory.scope()).hits
    assert "Fridays" not in str(memory.library.get(chat.id))


async def test_one_session_can_be_asked_for_its_gist(memory):
    assert (
        "two locks" in (await reply_to(memory, "what happened in this session?", document_id="deadlock")).text
    )
    change_setting(memory.home, "sessions.retrieval", False)
    assert not (await reply_to(memory, "summarise it", document_id="deadlock")).found


async def test_forgetting_a_session_takes_only_the_replies_that_drew_on_it(memory):
    chat = Chat(memory)
    await reply_to(memory, QUEUE, "we deploy on Fridays", "how long is the Atom feed?", chat=chat)
    catch_up(memory.chats)
    memory.upkeep.forget([memory.library.find("queue")])
    assert [bool(each.reply) for each in memory.chats.exchanges(chat.id)] == [False, True, True]
    assert len(memory.chats.recollections()) == 2
    assert not memory.search("SQLite", 5, memory.scope()).hits


async def test_what_was_told_survives_reindex_and_moves_with_an_export(memory, tmp_path):
    await reply_to(memory, "we deploy on Fridays", project_id=memory.library.project("blog").id)
    memory.upkeep.reindex()
    memory.upkeep.export(exported := io.BytesIO())
    with Memory(Home.at(tmp_path / "elsewhere")) as other:
        other.upkeep.import_from(io.BytesIO(exported.getvalue()))
        for each in (memory, other):
            [hit] = each.recall("deploy", each.scope()).hits
            assert (hit.passage.text, hit.document.project) == ("we deploy on Fridays", "blog")
