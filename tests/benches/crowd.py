"""64 callers send large files to `medialens serve` at once, and another keeps sending a small one.

The server and its workers are ended if they ever have more memory resident than the cap. Then one
caller hangs up on a large extraction. It reads /proc, so it needs Linux.
"""

import http.client
import os
import signal
import statistics
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import harness
import large_inputs
from serve import cpu_s

CALLERS = 64
LONGEST_SMALL_S = 1.0


@dataclass(frozen=True)
class Request:
    """One file for one route."""

    route: str
    name: str
    content: bytes
    schema: str | None = None

    def send(self, url: str) -> http.client.HTTPConnection:
        head = '--Zx9\r\ncontent-disposition: form-data; name="{}"{}\r\n\r\n'
        schema = f"{head.format('schema', '')}{self.schema}\r\n" if self.schema else ""
        start = schema + head.format("file", f'; filename="{self.name}"')
        body = [start.encode(), self.content, b"\r\n--Zx9--\r\n"]
        headers = {
            "content-type": "multipart/form-data; boundary=Zx9",
            "content-length": str(sum(map(len, body))),
        }
        connection = http.client.HTTPConnection(url.removeprefix("http://"))
        connection.request("POST", f"/v1/{self.route}", body, headers)
        return connection

    def ask(self, url: str) -> str:
        """What came of it."""
        response = self.send(url).getresponse()
        answer = response.read()
        if response.status == 503 and response.getheader("retry-after"):
            return "told to wait"
        return "answered" if response.status == 200 else f"failed with {answer[:200]!r}"


def resident_mb(pid: int) -> float:
    """Of a process and its children."""
    with suppress(OSError):
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
        children = sum(resident_mb(int(child)) for child in " ".join(lists).split())
        return pages * os.sysconf("SC_PAGESIZE") / 1e6 + children
    return 0


class Cap(threading.Thread):
    """Ends a process that has too much memory, as the system would."""

    def __init__(self, pid: int, most_mb: float) -> None:
        super().__init__(daemon=True)
        self.pid, self.most_mb, self.peak_mb = pid, most_mb, 0.0

    def run(self) -> None:
        while self.peak_mb <= self.most_mb:
            self.peak_mb = max(self.peak_mb, resident_mb(self.pid))
            time.sleep(0.02)
        print(f"the server had {self.peak_mb:.0f} MB, and is ended", file=sys.stderr)
        os.kill(self.pid, signal.SIGKILL)


def crowd(url: str, large: list[Request], small: Request) -> bool:
    """Whether all were answered or told to wait, and the small one always in time."""
    times_s, started = [], time.perf_counter()
    with ThreadPoolExecutor(CALLERS) as callers:
        asked = [callers.submit(large[at % len(large)].ask, url) for at in range(CALLERS)]
        while not all(it.done() for it in asked):
            time.sleep(0.25)
            sent = time.perf_counter()
            if (outcome := small.ask(url)) != "answered":
                sys.exit(f"the small request was {outcome}")
            times_s.append(time.perf_counter() - sent)
    outcomes = Counter(it.result() for it in asked)
    print(f"{CALLERS} callers in {time.perf_counter() - started:.0f} s: {dict(outcomes)}")
    print(
        f"{len(times_s)} small requests beside them: {statistics.median(times_s):.3f} s at the "
        f"median, {max(times_s):.3f} s at the most"
    )
    return outcomes.keys() <= {"answered", "told to wait"} and max(times_s) < LONGEST_SMALL_S


def hang_up(url: str, pid: int, request: Request, after_s: float) -> float:
    """The CPU time that the server spends after its caller has gone."""
    connection = request.send(url)
    time.sleep(after_s)
    connection.close()
    before_s = cpu_s(pid)
    time.sleep(5)
    return cpu_s(pid) - before_s


def main() -> int:
    arguments = harness.parser(__doc__)
    arguments.add_argument("--budget-mb", type=int, default=1024, help="the server's setting")
    arguments.add_argument("--cap-mb", type=int, default=1280, help="with room for the program")
    args = arguments.parse_args()
    rows, values = large_inputs.ROWS, large_inputs.VALUES
    large = [
        Request("read", "long.csv", large_inputs.csv(248_000).encode()),
        Request("extract", "rows.csv", large_inputs.csv(20_000).encode(), rows),
        Request("extract", "rows.pdf", large_inputs.table_pdf(20_000), rows),
        Request("extract", "prose.pdf", large_inputs.prose_pdf(1000), values),
    ]
    small = Request("extract", "bill.pdf", large_inputs.prose_pdf(1), values)

    with harness.temporary_home() as home:
        home.configure(f"server.max_memory_bytes = {args.budget_mb * 10**6}")
        with home.serve(args.binary) as (url, pid):
            cap = Cap(pid, args.cap_mb)
            cap.start()
            small.ask(url)
            idle_mb = resident_mb(pid)
            has_held = crowd(url, large, small)
            time.sleep(15)
            print(
                f"resident: {idle_mb:.0f} MB before, {cap.peak_mb:.0f} MB at the peak, "
                f"{resident_mb(pid):.0f} MB 15 s after"
            )
            spent_s = max(hang_up(url, pid, it, at) for it in large[1:] for at in (0.5, 1.5, 2.5))
            print(f"after a hang-up: {spent_s:.2f} CPU s at the most")
    return 0 if has_held else 1


if __name__ == "__main__":
    sys.exit(main())
