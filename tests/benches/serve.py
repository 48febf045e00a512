"""`medialens serve` under 64 clients, each describing small images, against a mock of 200 ms.

It gives the rate, the time that the server adds, and its memory and descriptors as the requests
grow tenfold. It reads those from /proc, so it needs Linux.
"""

import asyncio
import os
import re
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import Mock, parser, png, temporary_home

CLIENTS = 64
LATENCY_S = 0.2
HEAD = (
    b"POST /v1/describe HTTP/1.1\r\nhost: localhost\r\ncontent-length: %d\r\n"
    b"content-type: multipart/form-data; boundary=Zx9\r\n\r\n"
)
FORM = (
    b'--Zx9\r\ncontent-disposition: form-data; name="file"; filename="a.png"\r\n\r\n'
    b"%b\r\n--Zx9--\r\n"
)

Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


@dataclass(frozen=True)
class Load:
    """How a number of requests went."""

    rate: float
    median_s: float
    p99_s: float


async def connect(url: str) -> list[Connection]:
    """A connection for each client, which it keeps."""
    port = int(url.rsplit(":", 1)[1].removesuffix("/v1"))
    return [await asyncio.open_connection("127.0.0.1", port) for _ in range(CLIENTS)]


async def ask(connection: Connection, picture: bytes) -> float:
    """The time for one request, which must succeed."""
    (reader, writer), body = connection, FORM % picture
    started = time.perf_counter()
    writer.write(HEAD % len(body) + body)
    head = await reader.readuntil(b"\r\n\r\n")
    length = re.search(rb"content-length: (\d+)", head)
    answer = await reader.readexactly(int(length[1]) if length else 0)
    if not head.startswith(b"HTTP/1.1 200"):
        sys.exit(f"a request failed: {head!r} {answer!r}")
    return time.perf_counter() - started


async def load(connections: list[Connection], seeds: range) -> Load:
    """Each client sends its next picture when it has its answer. All pictures differ."""

    async def client(index: int, remaining: Iterator[int]) -> list[float]:
        # Real clients do not all start in the same instant.
        await asyncio.sleep(index * LATENCY_S / CLIENTS)
        return [await ask(connections[index], png(seed)) for seed in remaining]

    started, remaining = time.perf_counter(), iter(seeds)
    each = await asyncio.gather(*(client(index, remaining) for index in range(CLIENTS)))
    rate = len(seeds) / (time.perf_counter() - started)
    times = [one for of_client in each for one in of_client]
    return Load(rate, statistics.median(times), statistics.quantiles(times, n=100)[-1])


def footprint(pid: int) -> tuple[float, float, int]:
    """A process's resident MB, those of them that are no mapped file, and its descriptors."""
    status = Path(f"/proc/{pid}/status").read_text(encoding="utf-8")
    resident, own = (int(status.split(key)[1].split()[0]) for key in ["VmRSS:", "RssAnon:"])
    return resident * 1024 / 1e6, own * 1024 / 1e6, len(list(Path(f"/proc/{pid}/fd").iterdir()))


def cpu_s(pid: int) -> float:
    """The CPU time that a process has used."""
    fields = Path(f"/proc/{pid}/stat").read_text(encoding="utf-8").rsplit(")", 1)[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


async def measure(url: str, pid: int, mock: Mock, requests: int) -> None:
    """Prints the figures. The baseline is the same clients, asking the mock itself."""
    direct = await load(await connect(mock.url), range(10 * CLIENTS))
    print(f"the mock alone: a median of {direct.median_s * 1000:.1f} ms")
    connections, ideal, sizes = await connect(url), CLIENTS / LATENCY_S, []
    mock.calls = 0
    for seeds in [range(requests // 10), range(requests // 10, requests)]:
        done = await load(connections, seeds)
        if mock.calls != seeds.stop:
            sys.exit(f"{mock.calls} calls for {seeds.stop} requests")
        resident, own, descriptors = footprint(pid)
        sizes.append((resident, own, descriptors))
        print(
            f"to {seeds.stop} requests: {done.rate:.1f} a second, {done.rate / ideal:.1%} of the "
            f"ideal {ideal:.0f}; adds {(done.median_s - direct.median_s) * 1000:.1f} ms at the "
            f"median and {(done.p99_s - direct.p99_s) * 1000:.1f} ms at the 99th percentile; "
            f"{resident:.1f} MB resident, {own:.1f} MB anonymous, {descriptors} descriptors"
        )
    print(f"the server's CPU time: {cpu_s(pid) / requests * 1000:.2f} ms a request")
    growth = (late / early - 1 for early, late in zip(*sizes, strict=True))
    print("growth: resident {:+.1%}, anonymous {:+.1%}, descriptors {:+.1%}".format(*growth))


def main() -> None:
    """Runs the benchmark."""
    arguments = parser(__doc__)
    arguments.add_argument("--requests", type=int, default=50_000, help="requests in all")
    options = arguments.parse_args()

    with temporary_home() as home:
        mock = Mock(LATENCY_S)
        settings = f"routes.image = 'openai'\nproviders.openai.options.base_url = '{mock.url}'"
        home.configure(settings)
        with home.serve(options.binary) as (url, pid):
            asyncio.run(measure(url, pid, mock, options.requests))


if __name__ == "__main__":
    main()
