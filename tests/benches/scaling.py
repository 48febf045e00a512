"""Whether ten times the input takes at most fifteen times the CPU time.

Each case runs at two sizes through the `echo` provider, and the quickest run of each size counts.
Exits with 1 if a case is over the budget.
"""

import json
import random
import struct
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from harness import Home, cpu_s, parser, pdf, temporary_home

BUDGET = 15
RUNS = 3
# A case that is this slow is far over the budget, and must not hold up the others.
PATIENCE_S = 15

ECHO = ["--provider", "echo", "--no-cache"]
SUCCESS = '"status":"ok"'
LINE = {"name": {"type": "string"}, "price": {"type": "number"}}
LIST = {"items": {"type": "array", "items": {"type": "object", "properties": LINE}}}


@dataclass(frozen=True)
class Job:
    """A command line, and what shows that it did all of the work."""

    arguments: list[str]
    mark: str
    marks: int
    status: int = 0
    output: str | None = None


def extraction(home: Home, text: str, properties: object, reply: object) -> list[str]:
    home.write("a.txt", text)
    home.write("schema.json", json.dumps({"type": "object", "properties": properties}))
    replies = json.dumps([json.dumps(reply)])
    home.write("plugins.toml", f"providers.echo.options.replies = {replies}")
    return ["extract", "a.txt", "--schema", "schema.json", "--config", "plugins.toml", *ECHO]


def bill(home: Home, count: int, misread: float) -> list[str]:
    """Extracts the lines of a bill, with each price off by `misread`."""
    lines = [(f"Article A{number:05}", 10.25 + number) for number in range(count)]
    text = "".join(f"{name}   {price:.2f}\n" for name, price in lines)
    items = [{"name": name, "price": price + misread} for name, price in lines]
    return [*extraction(home, text, LIST, {"items": items}), "--evidence"]


def evidence(home: Home, count: int) -> Job:
    return Job([*bill(home, count, 0), "--json"], '"found"', 2 * count)


def doubtful_rows(home: Home, count: int) -> Job:
    arguments = [*bill(home, count, 0.5), "--rows", "items", "--output", "rows.csv"]
    return Job(arguments, "Article", count, output="rows.csv")


def missing_names(home: Home, count: int) -> Job:
    for number in range(count):
        home.write(f"in/present {number}.txt", "text")
    home.write("list", "".join(f"in/missing {number}.txt\n" for number in range(count)))
    return Job(["describe", "--from", "list", "--json", *ECHO], '"not_found"', count, status=1)


def pdf_pages(home: Home, count: int) -> Job:
    # The comment gives a page the weight of a real one.
    sheet = "BT /F 12 Tf 72 700 Td (This is sheet {}) Tj ET\n%" + "-" * 20_000 + "\n"
    home.write("a.pdf", pdf([sheet.format(page) for page in range(count)]))
    return each_page(home, "a.pdf", count)


def tiff_pages(home: Home, count: int) -> Job:
    """Grey pages with their bits reversed, as fax software stores them."""
    side, file = 64, bytearray(b"II*\0")
    for page in range(count):
        pixels = len(file) + 4
        file += struct.pack("<I", pixels + side * side) + random.Random(page).randbytes(side) * side
        tags = {256: side, 257: side, 258: 8, 259: 1, 262: 1, 266: 2, 273: pixels, 279: side * side}
        file += struct.pack("<H", len(tags))
        file += b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    home.write("a.tif", bytes(file) + bytes(4))
    return each_page(home, "a.tif", count)


def each_page(home: Home, name: str, count: int) -> Job:
    # Its usual reply has a hash, which may look like an amount that OCR must then look for.
    home.configure('providers.echo.options.replies = ["A page."]')
    return Job(["describe", name, "--per-page", "--pages", "all", "--json", *ECHO], SUCCESS, count)


def properties(home: Home, count: int) -> Job:
    fields = {f"field_{number}": {"type": "string"} for number in range(count)}
    return Job([*extraction(home, "text", fields, {"field_0": "text"}), "--json"], SUCCESS, 1)


CASES: list[tuple[str, Callable[[Home, int], Job], int]] = [
    ("evidence for a list", evidence, 200),
    ("--rows with doubtful values", doubtful_rows, 200),
    ("missing --from names", missing_names, 400),
    ("--per-page, PDF", pdf_pages, 50),
    ("--per-page, TIFF", tiff_pages, 100),
    ("a schema's properties", properties, 5000),
]


def run_s(binary: Path, home: Home, job: Job) -> float:
    """The CPU time of one run, with its workers."""
    before = cpu_s()
    done = subprocess.run(
        [binary, *job.arguments],
        cwd=home.path,
        env=home.environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_S,
        check=False,
    )
    is_written = job.output and done.returncode == job.status
    results = (home.path / str(job.output)).read_text() if is_written else done.stdout
    if (done.returncode, results.count(job.mark)) != (job.status, job.marks):
        sys.exit(f"{' '.join(job.arguments)} went wrong:\n{results[:500]}\n{done.stderr[-500:]}")
    return cpu_s() - before


def quickest(binary: Path, make: Callable[[Home, int], Job], size: int) -> float:
    with temporary_home() as home:
        job = make(home, size)
        try:
            first = run_s(binary, home, job)
            # Noise matters only to short runs.
            return min([first] + [run_s(binary, home, job) for _ in range(1, RUNS) if first < 1])
        except subprocess.TimeoutExpired:
            return float("inf")


def main() -> int:
    binary = parser(__doc__).parse_args().binary
    ratios = []
    for name, make, size in CASES:
        small, large = (quickest(binary, make, count) for count in (size, 10 * size))
        ratios.append(large / small)
        times = f"{size:6}: {small:6.3f} s {10 * size:7}: {large:6.3f} s"
        print(f"{name:28} {times} {ratios[-1]:6.1f} times", flush=True)
    print(f"the budget is {BUDGET} times")
    return int(not all(ratio <= BUDGET for ratio in ratios))


if __name__ == "__main__":
    sys.exit(main())
