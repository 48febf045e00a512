"""What the Python client adds to a call, and Ray's rate as a share of the plain batch's.

It needs Linux, and the packages in python/tests/requirements.txt. The package is this checkout's.
"""

import asyncio
import os
import socket
import statistics
import sys
import tempfile
import time
from pathlib import Path

from harness import Home, Mock, parser, png

ROOT = Path(__file__).resolve().parents[2]
SOURCES = [str(ROOT / "python"), str(ROOT / "tests/peers")]
sys.path += SOURCES

import medialens
import ray_cluster

JOBS = 32
ACTORS = 2
LATENCY_S = 0.2
PICTURE = png(0)

BODY = b'--x\r\ncontent-disposition: form-data; name="file"; filename="a"\r\n\r\n%b\r\n--x--\r\n'
HEAD = (
    b"POST /v1/inspect HTTP/1.1\r\nhost: localhost\r\n"
    b"content-type: multipart/form-data; boundary=x\r\ncontent-length: %d\r\n\r\n"
)


async def overhead(calls: int) -> None:
    """Each client takes turns with a bare socket that sends the same request, made beforehand."""
    request = HEAD % len(BODY % PICTURE) + BODY % PICTURE
    times: list[tuple[float, float, float]] = []
    with medialens.Client() as lens, socket.socket(socket.AF_UNIX) as bare:
        bare.connect(lens._connection._child.socket)
        async with medialens.AsyncClient() as async_lens:
            for _ in range(calls):
                started = time.perf_counter()
                bare.sendall(request)
                reply = b""
                while not reply.endswith(b"}"):
                    reply += bare.recv(4096) or sys.exit("the child hung up")
                after_bare = time.perf_counter()
                lens.inspect(PICTURE)
                after_client = time.perf_counter()
                await async_lens.inspect(PICTURE)
                ended = time.perf_counter()
                times.append(
                    (after_bare - started, after_client - after_bare, ended - after_client)
                )
    if b'"status":"ok"' not in reply:
        sys.exit(f"the bare request failed: {reply!r}")
    bare_ms, client_ms, async_ms = (statistics.median(it) * 1000 for it in zip(*times, strict=True))
    print(
        f"a bare request takes {bare_ms:.2f} ms; Client adds {client_ms - bare_ms:.2f} ms, "
        f"and AsyncClient {async_ms - bare_ms:.2f} ms"
    )


def throughput(home: Home, files: int) -> None:
    """Both commands whole, with the same calls in flight. The cluster is running already."""
    import pyarrow.parquet as pq

    mock = Mock(LATENCY_S)
    for number in range(files):
        home.write(f"in/{number:06}.png", png(number))
    job = ["extract", "in", "--schema", "vendor, total float", "--base-url", mock.url, "--no-cache"]
    plain_s = home.wall_s(["medialens", *job, f"--jobs={JOBS}", "--output=out.jsonl"])
    with ray_cluster.cluster(cpus=ACTORS) as cluster:
        home.environment = {**os.environ, "RAY_ADDRESS": cluster.address}
        flags = [f"--actors={ACTORS}", f"--jobs={JOBS // ACTORS}", "--output=out"]
        ray_s = home.wall_s([sys.executable, "-m", "medialens.ray", *job, *flags])
    rows = pq.read_table(home.path / "out").num_rows
    if (rows, mock.calls) != (files, 2 * files):
        sys.exit(f"{rows} rows and {mock.calls} calls for twice {files} files")
    print(
        f"{files} small images: the plain batch does {files / plain_s:.0f} a second and Ray "
        f"{files / ray_s:.0f}, a share of {plain_s / ray_s:.0%} ({ray_s - plain_s:.1f} s more)"
    )


def main() -> None:
    """Runs the benchmark."""
    arguments = parser(__doc__)
    arguments.add_argument("--calls", type=int, default=2000, help="calls by each client")
    arguments.add_argument("--files", type=int, default=8000, help="files in the folder")
    options = arguments.parse_args()
    if not ray_cluster.is_contained():
        ray_cluster.contain([sys.executable, *sys.argv])

    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "medialens").symlink_to(options.binary)
        os.environ["PATH"] = folder + os.pathsep + os.environ["PATH"]
        os.environ["PYTHONPATH"] = os.pathsep.join(SOURCES)
        asyncio.run(overhead(options.calls))
        throughput(Home(Path(folder, "home")), options.files)


if __name__ == "__main__":
    main()
