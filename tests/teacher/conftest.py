import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Chat(BaseHTTPRequestHandler):
    """A chat endpoint. The server's `script` may deal with a request in its own way."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(
            body | {"path": self.path, "key": self.headers["Authorization"]}
        )
        if not self.server.script(self, body):
            self.say(json.dumps({"answer": self.server.truth[body["messages"][-1]["content"]]}))

    def say(self, content, finish="stop"):
        choice = {
            "index": 0,
            "finish_reason": finish,
            "message": {"role": "assistant", "content": content},
        }
        return self.send(200, json.dumps({"choices": [choice], "usage": {"total_tokens": 10}}))

    def send(self, status, text, length=None, **headers):
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Content-Length": length or len(text.encode())}
        for name, value in (usual | {"retry-after-ms": 1} | headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(text.encode())
        return True

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def no_real_teacher(monkeypatch):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.delenv("OPENAI_API_KEY", raising=False)


@pytest.fixture(scope="session")
def lesson(topics):
    """A corpus, and one rule for each class."""
    frame, rules = topics(600, (0.4, 0.35, 0.25))
    return frame, rules[::3]


@pytest.fixture
def server(lesson):
    with ThreadingHTTPServer(("127.0.0.1", 0), Chat) as server:
        server.requests, server.script = [], lambda handler, body: False
        server.truth = dict(lesson[0]["text", "kind"].rows())
        server.url, server.handle_error = (
            f"http://127.0.0.1:{server.server_port}/v1",
            lambda *_: None,
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
