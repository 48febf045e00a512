"""Time to prepare the corpus's 117-page PDF, beside poppler's pdftotext and pdftoppm.

Poppler does the same work: the text of every page, and an image of the same size and type for each
page that medialens renders. Exits with 1 if medialens takes more than twice as long.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
from harness import cpu_s

BUDGET = 2.0

Part = dict[str, Any]


def prepare(medialens: Path, pdf: Path, folder: str) -> list[Part]:
    options = ["--pages", "all", "--json", "--timeout", "600", "--out-dir", folder]
    output = subprocess.check_output([str(medialens), "prepare", str(pdf), *options])
    parts: list[Part] = json.loads(output)["parts"]
    return parts


def text(pdf: Path, folder: str) -> None:
    subprocess.run(["pdftotext", "-layout", pdf, f"{folder}/text"], check=True)


def render(pdf: Path, images: list[Part], folder: str) -> None:
    for image in images:
        page, side = image["page"], max(image["width"], image["height"])
        kind = image["mime"].removeprefix("image/")
        options = f"-f {page} -l {page} -scale-to {side} -{kind}".split()
        subprocess.run(["pdftoppm", *options, str(pdf), f"{folder}/page"], check=True)


def best(name: str, runs: int, work: Callable[[str], object]) -> float:
    """Prints and returns the wall time of the quickest run, each in a new folder."""
    times = []
    for _ in range(runs):
        with tempfile.TemporaryDirectory() as folder:
            wall, cpu = time.perf_counter(), cpu_s()
            work(folder)
            times.append((time.perf_counter() - wall, cpu_s() - cpu))
    wall, cpu = min(times)
    print(f"{name:10} {wall:6.2f} s, {cpu:6.2f} s of CPU")
    return wall


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    pdf = args.corpus / "documents/GeoTopo-komprimiert.pdf"

    with tempfile.TemporaryDirectory() as scratch:
        parts = prepare(args.binary, pdf, scratch)
    images = [part for part in parts if part["kind"] == "image"]
    print(f"{len({part['page'] for part in parts})} pages, {len(images)} of them rendered")

    ours = best("medialens", args.runs, lambda folder: prepare(args.binary, pdf, folder))
    theirs = best("pdftotext", args.runs, lambda folder: text(pdf, folder))
    theirs += best("pdftoppm", args.runs, lambda folder: render(pdf, images, folder))
    print(f"medialens takes {ours / theirs:.2f} of poppler's time; the budget is {BUDGET}")
    return int(ours > BUDGET * theirs)


if __name__ == "__main__":
    sys.exit(main())
