"""A model on loopback that says "OK." to a real agent, in the protocol of each, and keeps the requests."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

REPLY = "OK."


def _anthropic():
    usage = {"input_tokens": 9, "output_tokens": 2}
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "role": "assistant",
        "model": "m",
        "content": [],
        "usage": usage,
    }
    return [
        {"type": "message_start", "message": message},
        {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": ""}},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": REPLY}},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": usage},
        {"type": "message_stop"},
    ]


def _responses():
    item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": REPLY}]}
    return [
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": f"resp_{uuid.uuid4().hex}"}},
    ]


def _chat():
    return [
        {"choices": [{"index": 0, "delta": {"role": "assistant", "content": REPLY}, "finish_reason": "stop"}]}
    ]


def _gemini():
    return [
        {"candidates": [{"content": {"role": "model", "parts": [{"text": REPLY}]}, "finishReason": "STOP"}]}
    ]


_STREAMS = {"/messages": _anthropic, "/responses": _responses, "/completions": _chat, "Content": _gemini}


class AgentModel(ThreadingHTTPServer):
    """Also stands as the agents' proxy, and refuses whatever they would send elsewhere."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, path = self.rfile.read(int(self.headers["Content-Length"])), self.path.partition("?")[0]
        stream = next((each for ending, each in _STREAMS.items() if path.endswith(ending)), None)
        if stream is None:
            return self.send_error(404)
        self.server.requests.append(body.decode())
        text = "".join(f"event: {e.get('type', 'message')}\ndata: {json.dumps(e)}\n\n" for e in stream())
        if stream is _gemini:
            text = text.removeprefix("event: message\n") if "stream" in path else json.dumps(_gemini()[0])
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if text[0] == "{" else "text/event-stream")
        self.end_headers()
        return self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass
