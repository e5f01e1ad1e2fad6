"""Chat-completion servers on 127.0.0.1: one that follows a script, and a real `transformers serve`.

Import the fixtures into a test module or a conftest:

    def test_something(serve):
        server = serve(lambda call: failure(503) if call.attempt == 1 else "Yes")
        model = server.open()
"""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from base64 import b64decode
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO
from typing import NamedTuple

import pytest
from PIL import Image

from recap_eval.models.backends import open_model
from recap_eval.models.base import ModelOptions

HANG_UP = object()


@dataclass
class Call:
    path: str
    headers: dict
    body: dict
    number: int = 0
    """Counts all calls, from 1."""
    attempt: int = 0
    """Counts the calls with these messages, from 1."""
    time: float = field(default_factory=time.monotonic)

    @property
    def parts(self):
        content = self.body["messages"][-1]["content"]
        return [{"type": "text", "text": content}] if isinstance(content, str) else content

    @property
    def text(self):
        return "".join(part.get("text", "") for part in self.parts)

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self.parts if part["type"] == "image_url"]
        return [Image.open(BytesIO(b64decode(url.partition(",")[2]))) for url in urls]


class Response(NamedTuple):
    status: int
    body: object
    """JSON, or bytes to send as they are."""
    headers: dict | None = None


def completion(content, finish_reason="stop", tokens=3, **message):
    choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}}
    body = {
        "model": "served-1",
        "system_fingerprint": "fp_1",
        "choices": [choice | {"finish_reason": finish_reason}],
        "usage": {"prompt_tokens": 11, "completion_tokens": tokens},
    }
    return Response(200, body)


def failure(status, message="it failed", headers=None, **error):
    return Response(status, {"error": {"message": message, **error}}, headers)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.send(self.server.respond(self.call(body)))

    def do_GET(self):
        self.server.listings.append(self.call({}))
        self.send(self.server.listing)

    def call(self, body):
        return Call(self.path, {name.lower(): value for name, value in self.headers.items()}, body)

    def send(self, response):
        if response is HANG_UP:
            self.close_connection = True
            return
        status, body, headers = completion(response) if isinstance(response, str) else response
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        kind = "text/html" if isinstance(body, bytes) else "application/json"
        self.send_response(status)
        for name, value in {"content-type": kind, "content-length": len(content), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def handle(self):
        # A client that stops may leave at any point, even halfway through its request.
        with suppress(ConnectionError, json.JSONDecodeError):
            super().handle()

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    """`script(call)` gives a reply's text, a `Response` or `HANG_UP`. It may sleep, and may be replaced."""

    request_queue_size = 256

    def __init__(self, script=lambda call: "Yes"):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.calls = []
        self.listing, self.listings = failure(404), []
        """The answer to `GET /models`, and the calls for it."""
        self.in_flight = self.most_in_flight = 0
        self._attempts = Counter()
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def open(self, *backend_option, name="served", **options):
        """The model behind this server, with retries that hardly wait."""
        options = {"base_url": self.url, "backend_option": ["retry_wait=0.001", *backend_option]} | options
        return open_model(name, ModelOptions(**options))

    def respond(self, call):
        messages = hash(json.dumps(call.body["messages"]))
        with self._lock:
            self.calls.append(call)
            self._attempts[messages] += 1
            call.number, call.attempt = len(self.calls), self._attempts[messages]
            self.in_flight += 1
            self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            return self.script(call)
        finally:
            with self._lock:
                self.in_flight -= 1

    def server_close(self):
        self.shutdown()
        super().server_close()


@pytest.fixture
def serve():
    """`serve(script)` starts a `ScriptedServer` that lasts as long as the test."""
    with ExitStack() as stack:
        yield lambda *script: stack.enter_context(ScriptedServer(*script))


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def transformers_serve(model, log):
    """Yield the base URL of a real server, whose model is named `str(model)`. Needs fastapi and uvicorn."""
    port = free_port()
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", str(model), "--port", str(port)]
    command += ["--host", "127.0.0.1", "--device", "cpu", "--dtype", "float32"]
    environment = os.environ | {"HF_HUB_DISABLE_UPDATE_CHECK": "1", "OMP_NUM_THREADS": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=environment, stdout=output, stderr=output, process_group=0)
    try:
        deadline = time.monotonic() + 300
        while not _listens(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.25)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Served(NamedTuple):
    model: str
    url: str


@pytest.fixture(scope="session")
def real_server(tiny, tmp_path_factory):
    """`transformers serve` on a tiny vision-language model."""
    folder = tiny("idefics3")
    with transformers_serve(folder, tmp_path_factory.mktemp("serve") / "log") as url:
        yield Served(str(folder), url)
