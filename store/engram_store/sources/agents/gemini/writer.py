"""A restored session as a file for `gemini --session-file`, which copies it into a new session."""

from uuid import uuid4

from engram_store.sources.restoring import History, Message, RestoredFile, iso_time, json_lines, restored_uuid


def restored_file(history: History) -> RestoredFile:
    time = iso_time(history.at)
    header = {"sessionId": str(uuid4()), "projectHash": "restored", "startTime": time, "lastUpdated": time}
    messages: list[dict[str, object]] = [
        {
            "id": restored_uuid(),
            "timestamp": time,
            "type": "user" if message.by_person else "gemini",
            "content": [{"text": message.text}],
        }
        for message in [Message(True, history.preface), *history.messages]
    ]
    messages[0]["displayContent"] = [{"text": history.title}]  # shown in place of the preface
    header |= {"kind": "main", "summary": history.title}
    return RestoredFile(json_lines([header, *messages]), ["gemini", "--session-file"])
