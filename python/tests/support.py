"""A provider that the tests steer, and small inputs."""

import io
import json
import os
import re
import select
import subprocess
import sys
import threading
import time
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(__file__).parents[2]
RECEIPT = ROOT / "examples/receipt.jpg"

# Only keeps a broken test from hanging.
PATIENCE_S = 180


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def whole_job(cluster, *arguments, **keywords):
    """Starts `python -m medialens.ray` on the tests' cluster."""
    command = [sys.executable, "-m", "medialens.ray", *arguments]
    return subprocess.Popen(command, env={**os.environ, "RAY_ADDRESS": cluster.address}, **keywords)


def item(number):
    return f"This is item-{number}.".encode()


def items(folder, count):
    folder.mkdir(exist_ok=True)
    paths = [folder / f"{number:03}.txt" for number in range(count)]
    for number, path in enumerate(paths):
        path.write_bytes(item(number))
    return paths


def docket(number):
    """A bill whose own number has a label that misleads."""
    lines = [
        "Larkfield Widgets Ltd",
        "Goods supplied to your order",
        "Invoice number of buyer: C-5",
    ]
    return "\n".join([*lines, f"Docket: D-{number}", "Thank you for your custom"])


def zipped(members):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as file:
        for name, content in members.items():
            file.writestr(name, content)
    return archive.getvalue()


class Provider(ThreadingHTTPServer):
    """Speaks OpenAI's API. It answers `reply`, or else the name of the item that it was sent."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.reply = None
        self.holds = lambda name: False
        self.has_credit = lambda name: True
        self.failures = {}
        self.asked, self.abandoned = [], []
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def config(self, more=""):
        routes = ", ".join(f"{kind} = 'mock'" for kind in ("image", "document", "audio"))
        return (
            f"routes = {{{routes}}}\n[providers.mock]\nplugin = 'openai'\nmodel = 'mock'\n"
            f"timeout_s = {PATIENCE_S}\noptions.base_url = '{self.url}'\n{more}"
        )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        provider = self.server
        found = re.search(rb"item-\d+", self.rfile.read(int(self.headers["content-length"])))
        name = found[0].decode() if found else "something"
        provider.asked.append(name)
        while provider.holds(name):
            if select.select([self.connection], [], [], 0.01)[0]:
                return provider.abandoned.append(name)
        if not provider.has_credit(name):
            return self.answer(429, {"error": {"type": "insufficient_quota", "message": "spent"}})
        if status := provider.failures.get(name):
            return self.answer(status, {"error": {"message": "not now"}})
        if self.path.endswith("transcriptions"):
            return self.answer(200, {"text": "Hello there."})
        message = {"role": "assistant", "content": provider.reply or name}
        self.answer(200, {"choices": [{"message": message, "finish_reason": "stop"}]})

    def answer(self, status, body):
        self.send_response_only(status)
        self.send_header("content-type", "application/json")
        self.send_header("connection", "close")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
