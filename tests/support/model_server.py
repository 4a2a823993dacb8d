"""A chat-completions server on a loopback port, for the real openai client to talk to.

server.script("An answer [1].", Failure(429), {"some": "json"})
"""

import json
import re
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from engram_store.home import Home
from engram_store.model.config import change_setting

INPUT_TOKENS, OUTPUT_TOKENS = 120, 30


@dataclass
class Failure:
    status: int
    message: str = "no"
    body: object = None  # in place of OpenAI's form of an error
    retry_after: bool = True


@dataclass
class Ending:
    """A whole reply, with control over how it ends and what else it holds."""

    text: str = ""
    finish: str = "stop"
    prompt_tokens: int = INPUT_TOKENS
    deltas: tuple = ()


def tool_call(name, **arguments):
    """With the arguments in two pieces, as they are streamed."""
    text = json.dumps(arguments)
    pieces = ({"name": name, "arguments": text[:5]}, {"arguments": text[5:]})
    deltas = tuple({"tool_calls": [{"index": 0, "function": piece}]} for piece in pieces)
    return Ending(finish="tool_calls", deltas=deltas)


@dataclass
class Cut:
    """The connection drops after this text."""

    text: str


@dataclass
class Stall:
    """After this text nothing comes, until the client hangs up."""

    text: str = ""


@dataclass
class Raw:
    body: str
    content_type: str


class ModelServer(ThreadingHTTPServer):
    """Gives the scripted replies in order, then whatever `respond(request)` returns."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self._script = [], [], []
        self.hung_up = threading.Event()
        self.respond = lambda request: Failure(400, "nothing is scripted")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def configure(self, **settings):
        """Point the test's engram at this server."""
        for name, value in ({"base_url": self.url, "model": "big"} | settings).items():
            change_setting(Home.locate(), f"llm.{name}", value)
        return self

    def script(self, *replies):
        self._script += replies

    def sent(self, index=-1):
        """All the text of one request."""
        return "\n".join(message["content"] for message in self.requests[index]["messages"])

    def next_reply(self, request):
        return self._script.pop(0) if self._script else self.respond(request)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(request)
        self.server.headers.append({name.lower(): value for name, value in self.headers.items()})
        match self.server.next_reply(request):
            case Failure(status, message, body, retry_after):
                self._start(status, "application/json", retry_after)
                self.wfile.write(json.dumps(body or {"error": {"message": message}}).encode())
            case Raw(body, content_type):
                self._start(200, content_type)
                self.wfile.write(body.encode())
            case Cut(text):
                self._stream(text)
            case Stall(text):
                self._stream(text)
                self.rfile.read(1)
                self.server.hung_up.set()
            case Ending() as ending:
                self._whole(ending)
            case reply:
                self._whole(Ending(reply if isinstance(reply, str) else json.dumps(reply)))

    def _whole(self, ending):
        self._stream(ending.text)
        for delta in ending.deltas:
            self._chunk(choices=[{"index": 0, "delta": delta}])
        self._chunk(choices=[{"index": 0, "delta": {}, "finish_reason": ending.finish}])
        self._chunk(
            choices=[], usage={"prompt_tokens": ending.prompt_tokens, "completion_tokens": OUTPUT_TOKENS}
        )
        self.wfile.write(b"data: [DONE]\n\n")

    def _start(self, status, content_type, retry_after=True):
        self.send_response(status)
        self.send_header("content-type", content_type)
        if retry_after:
            self.send_header("retry-after-ms", "1")
        self.send_header("location", f"{self.server.url}/elsewhere")
        self.end_headers()

    def _stream(self, text):
        self._start(200, "text/event-stream")
        for word in re.findall(r"\s*\S+", text):
            self._chunk(choices=[{"index": 0, "delta": {"content": word}}])

    def _chunk(self, **fields):
        self.wfile.write(f"data: {json.dumps({'object': 'chat.completion.chunk', **fields})}\n\n".encode())

    def log_message(self, *arguments):
        """Keep the output of tests clean."""
