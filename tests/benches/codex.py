"""Time and memory of the Codex provider, with the real Codex and an instant loopback mock.

Linux only. Exits with 1 if an image adds more than 100 ms.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import harness

BUDGET_MS = 100
MESSAGE = {
    "type": "message",
    "role": "assistant",
    "content": [{"type": "output_text", "text": "ok"}],
}
EVENTS = [
    {"type": "response.output_item.done", "item": MESSAGE},
    {"type": "response.completed", "response": {"id": "r"}},
]


class Mock(BaseHTTPRequestHandler):
    """Answers every request at once."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"data: {json.dumps(event)}\n\n" for event in EVENTS).encode())

    def log_message(self, format: str, *args: object) -> None:
        pass


def noise_png(side: int = 256) -> bytes:
    """A grey picture of 64 KB, unlike any other, so that no cache can help."""
    return harness.encode_png([os.urandom(side) for _ in range(side)], is_grey=True)


def memory_mb(pid: int) -> float:
    """The resident memory of a process, without the files that it maps."""
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return sum(int(line.split()[1]) for line in lines if line.startswith("RssAnon:")) / 1024


def descendants(pid: int) -> list[int]:
    listings = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for listing in listings for child in listing.read_text().split()]
    return children + [below for child in children for below in descendants(child)]


def sample(pid: int) -> str:
    """The memory of the host and of all that it started."""
    for _ in range(20):
        try:
            codex = sum(map(memory_mb, descendants(pid)))
            return f"host {memory_mb(pid):.0f} MB, Codex {codex:.0f} MB"
        except OSError:
            continue  # A thread ended while it was being listed.
    return "not measured"


def describe(medialens: Path, home: harness.Home, images: int, jobs: int) -> float:
    """Describes new images, prints the memory on the way, and returns the seconds taken."""
    folder = Path(tempfile.mkdtemp(dir=home.path))
    for number in range(images):
        (folder / f"{number}.png").write_bytes(noise_png())
    options = ["--provider", "codex", "--json", "--no-cache", "--jobs", str(jobs), "-q"]
    command: harness.Command = [medialens, "describe", folder, *options]
    marks = {images * percent // 100 for percent in (10, 25, 50, 75, 90)}

    started, answered = time.monotonic(), 0
    with subprocess.Popen(command, env=home.environment, stdout=subprocess.PIPE) as host:
        for line in host.stdout or []:
            answered += json.loads(line).get("text") == "ok"
            if answered in marks:
                print(f"after {answered:4} images: {sample(host.pid)}")
    if answered != images:
        sys.exit(f"only {answered} of {images} images were answered")
    return time.monotonic() - started


def main() -> None:
    parser = harness.parser(__doc__)
    parser.add_argument("codex", type=Path)
    parser.add_argument("--images", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    mock = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    with harness.temporary_home() as home:
        home.configure(
            "[providers.codex.options]\n"
            f"command = {json.dumps(str(args.codex.absolute()))}\n"
            f"base_url = 'http://127.0.0.1:{mock.server_port}/v1'\n"
        )
        one = describe(args.binary, home, 1, args.jobs)
        many = describe(args.binary, home, 1 + args.images, args.jobs)

    each_ms = (many - one) / args.images * 1000
    print(f"one image, with start and exit: {one:.2f} s")
    print(f"each of {args.images} more, {args.jobs} at a time: {each_ms:.1f} ms")
    sys.exit(each_ms > BUDGET_MS)


if __name__ == "__main__":
    main()
