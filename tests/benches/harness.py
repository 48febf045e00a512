"""What the benchmarks share: a private home, a meter, small pictures and a mock model."""

import argparse
import asyncio
import json
import os
import random
import re
import resource
import shutil
import struct
import subprocess
import sys
import tempfile
import threading
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


def parser(description: str | None, *, has_corpus: bool = False) -> argparse.ArgumentParser:
    """A command line that takes the binary's path, and perhaps the corpus's."""
    arguments = argparse.ArgumentParser(
        description=description, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    binary, about = "target/release/medialens", "the program to measure"
    arguments.add_argument("binary", nargs="?", type=resolved, default=binary, help=about)
    if has_corpus:
        corpus = os.environ.get("MEDIALENS_TEST_CORPUS", "../shared/corpus")
        arguments.add_argument("--corpus", type=resolved, default=corpus, help="the test media")
    return arguments


def resolved(path: str) -> Path:
    return Path(path).resolve()


def cpu_s() -> float:
    """The CPU time of all the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


@dataclass(frozen=True)
class Usage:
    """What one process took."""

    wall_s: float
    cpu_s: float
    peak_mb: float
    stdout: str
    stderr: str


class Home:
    """A folder that stands in for the user's configuration, plugins and cache."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.environment = {"HOME": str(path), "PATH": os.environ["PATH"]}
        path.mkdir(exist_ok=True)

    def write(self, name: str, content: str | bytes) -> Path:
        """Writes a file, with the folders that it needs."""
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def configure(self, settings: str) -> None:
        """Writes the user's configuration file."""
        self.write(".config/medialens/plugins.toml", settings)

    def run(self, command: Command) -> subprocess.CompletedProcess[str]:
        """Runs a command, which must succeed."""
        done = subprocess.run(
            command,
            cwd=self.path,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )
        if done.returncode != 0:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        return done

    @contextmanager
    def serve(self, binary: Path) -> Iterator[tuple[str, int]]:
        """The address and the process id of a server on loopback."""
        command: Command = [binary, "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(
            command, env=self.environment, stderr=subprocess.PIPE, text=True
        ) as server:
            try:
                line = server.stderr.readline().strip() if server.stderr else ""
                if not line.startswith("listening on "):
                    sys.exit(f"the server did not start: {line}")
                yield line.split()[-1], server.pid
            finally:
                server.terminate()

    def wall_s(self, command: Command) -> float:
        """The time from a command's start to its end."""
        started = time.perf_counter()
        self.run(command)
        return time.perf_counter() - started

    def usage(self, command: Command) -> Usage:
        """Runs a command under GNU time: a child of Python would inherit Python's peak memory."""
        meter = shutil.which("gtime") or shutil.which("time") or sys.exit("GNU time is needed")
        report = self.path / ".usage"
        done = self.run([meter, "-f", "%e %U %S %M", "-o", report, *command])
        wall_s, user_s, system_s, peak_kib = map(float, report.read_text().split())
        return Usage(wall_s, user_s + system_s, peak_kib * 1024 / 1e6, done.stdout, done.stderr)


@contextmanager
def temporary_home() -> Iterator[Home]:
    with tempfile.TemporaryDirectory() as folder:
        yield Home(Path(folder))


def png(seed: int, side: int = 64) -> bytes:
    """A small picture of coloured stripes, which is different for every seed."""
    colours = random.Random(seed)
    return encode_png([colours.randbytes(3) * side for _ in range(side)], is_grey=False)


def encode_png(rows: list[bytes], *, is_grey: bool) -> bytes:
    """A square picture, with eight bits for each channel."""

    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = struct.pack(">IIBBBBB", len(rows), len(rows), 8, 0 if is_grey else 2, 0, 0, 0)
    pixels = zlib.compress(b"".join(b"\0" + row for row in rows))
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR" + header) + chunk(b"IDAT" + pixels) + chunk(b"IEND")


def pdf(contents: Sequence[str]) -> bytes:
    """A page for each content stream. The font `/F` is Helvetica."""
    kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(contents)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(contents)} /MediaBox [0 0 612 792] >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
    ]
    for page, content in enumerate(contents):
        fonts = "/Resources << /Font << /F 3 0 R >> >>"
        objects.append(f"<< /Type /Page /Parent 2 0 R {fonts} /Contents {5 + 2 * page} 0 R >>")
        objects.append(f"<< /Length {len(content)} >>\nstream\n{content}\nendstream")
    file, index = bytearray(b"%PDF-1.7\n"), "0000000000 65535 f \n"
    for number, body in enumerate(objects, 1):
        index += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{body}\nendobj\n".encode()
    size = len(objects) + 1
    trailer = f"trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{len(file)}\n%%EOF\n"
    return bytes(file) + f"xref\n0 {size}\n{index}{trailer}".encode()


class Mock:
    """A loopback server that answers like OpenAI's chat API, after `latency_s`."""

    BODY = json.dumps(
        {
            "id": "mock",
            "object": "chat.completion",
            "created": 0,
            "model": "mock",
            "choices": [
                {
                    "index": 0,
                    "message": {"role": "assistant", "content": '{"vendor":"Shop","total":9.5}'},
                    "finish_reason": "stop",
                }
            ],
            "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
        }
    ).encode()
    HEAD = b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n"

    def __init__(self, latency_s: float = 0) -> None:
        self.latency_s = latency_s
        self.calls = 0
        loop = asyncio.new_event_loop()
        server = loop.run_until_complete(asyncio.start_server(self._serve, "127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/v1"
        threading.Thread(target=loop.run_forever, daemon=True).start()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                length = re.search(rb"(?i)content-length: *(\d+)", head)
                await reader.readexactly(int(length[1]) if length else 0)
                self.calls += 1
                await asyncio.sleep(self.latency_s)
                writer.write(self.HEAD % len(self.BODY) + self.BODY)
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()
