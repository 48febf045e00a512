"""Time and memory of the Codex provider, with the real Codex and an instant loopback mock.

Usage: python3 tests/benches/codex.py MEDIALENS CODEX [--images N] [--jobs N]

Linux only. Exits with 1 if an image adds more than 100 ms.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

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

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    rows = b"".join(b"\0" + os.urandom(side) for _ in range(side))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        map(chunk, [header, b"IDAT" + zlib.compress(rows), b"IEND"])
    )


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


def describe(medialens: Path, home: Path, images: int, jobs: int) -> float:
    """Describes new images, prints the memory on the way, and returns the seconds taken."""
    folder = Path(tempfile.mkdtemp(dir=home))
    for number in range(images):
        (folder / f"{number}.png").write_bytes(noise_png())
    command = [
        str(medialens),
        "describe",
        str(folder),
        "--provider",
        "codex",
        "--json",
        "--no-cache",
    ]
    command += ["--config", str(home / "plugins.toml"), "--jobs", str(jobs), "-q"]
    environment = {"HOME": str(home), "PATH": os.environ["PATH"]}
    marks = {images * percent // 100 for percent in (10, 25, 50, 75, 90)}

    started, answered = time.monotonic(), 0
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as host:
        for line in host.stdout or []:
            answered += json.loads(line).get("text") == "ok"
            if answered in marks:
                print(f"after {answered:4} images: {sample(host.pid)}")
    if answered != images:
        sys.exit(f"only {answered} of {images} images were answered")
    return time.monotonic() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("medialens", type=Path)
    parser.add_argument("codex", type=Path)
    parser.add_argument("--images", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    mock = ThreadingHTTPServer(("127.0.0.1", 0), Mock)
    threading.Thread(target=mock.serve_forever, daemon=True).start()
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (home / "plugins.toml").write_text(
            "[providers.codex.options]\n"
            f"command = {json.dumps(str(args.codex.absolute()))}\n"
            f"base_url = 'http://127.0.0.1:{mock.server_port}/v1'\n"
        )
        one = describe(args.medialens, home, 1, args.jobs)
        many = describe(args.medialens, home, 1 + args.images, args.jobs)

    each_ms = (many - one) / args.images * 1000
    print(f"one image, with start and exit: {one:.2f} s")
    print(f"each of {args.images} more, {args.jobs} at a time: {each_ms:.1f} ms")
    sys.exit(each_ms > BUDGET_MS)


if __name__ == "__main__":
    main()
