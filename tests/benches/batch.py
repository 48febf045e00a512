"""Four figures for a folder that becomes one CSV, against a loopback mock with `--jobs 32`.

The rate for small images, memory as the folder grows tenfold, the cores that photos keep busy,
and a fully cached rerun beside hashing the same files. The last two need --photos.
"""

import hashlib
import os
import shutil
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from pathlib import Path

from harness import Home, Mock, Usage, parser, png, temporary_home

JOBS = 32
LATENCY_S = 0.2
CORES = os.cpu_count() or 1


class Bench:
    """The binary, a home for it, and the mock that it asks."""

    def __init__(self, binary: Path, home: Home) -> None:
        self.binary = binary
        self.home = home
        self.mock = Mock(LATENCY_S)
        home.configure(f"[providers.openai]\noptions.base_url = '{self.mock.url}'")

    def extract(self, folder: str, files: int, *, cached: bool = False) -> Usage:
        """Runs over a folder, and checks that each file had a row and the call that was due."""
        if not cached:
            shutil.rmtree(self.home.path / ".cache", ignore_errors=True)
        self.mock.calls = 0
        flags = ["--provider", "openai", "--jobs", str(JOBS), "--output", "out.csv"]
        # With OCR for the evidence, its time would be all that is measured.
        flags += ["--ocr", "never"]
        schema = ["--schema", "vendor, total float"]
        usage = self.home.usage([self.binary, "extract", folder, *schema, *flags])
        rows = (self.home.path / "out.csv").read_text(encoding="utf-8").count(",ok,")
        if (rows, self.mock.calls) != (files, 0 if cached else files):
            sys.exit(f"{rows} rows and {self.mock.calls} calls for {files} files:\n{usage.stderr}")
        return usage

    def small_images(self, files: int) -> Usage:
        """Runs over this many small images, and prints the rate."""
        for number in range(files):
            self.home.write(f"small/IMG_{number:06}.png", png(number))
        usage = self.extract("small", files)
        rate, ideal = files / usage.wall_s, JOBS / LATENCY_S
        print(
            f"{files} small images: {rate:.1f} a second, {rate / ideal:.1%} of the ideal "
            f"{ideal:.0f}; {usage.cpu_s / files * 1000:.2f} ms of CPU each; "
            f"peak {usage.peak_mb:.1f} MB"
        )
        return usage

    def photos(self, originals: list[Path], files: int) -> list[Path]:
        """Runs over copies that differ in a JPEG comment, and prints how busy the cores were."""
        copies = []
        for number, original in zip(range(files), cycle(originals)):
            comment = b"\xff\xfe" + struct.pack(">H", 10) + b"%08d" % number
            jpeg = original.read_bytes()
            copies.append(self.home.write(f"photos/{number:06}.jpg", jpeg[:2] + comment + jpeg[2:]))
        usage = self.extract("photos", files)
        print(
            f"{files} photos: {files / usage.wall_s:.1f} a second, "
            f"{usage.cpu_s / usage.wall_s:.2f} of {CORES} cores busy; peak {usage.peak_mb:.0f} MB"
        )
        return copies

    def rerun(self, answered: list[Path], files: int) -> None:
        """Runs over hard links to photos that have been answered, and then only hashes them."""
        (self.home.path / "again").mkdir()
        links = [self.home.path / f"again/{number:06}.jpg" for number in range(files)]
        for link, photo in zip(links, cycle(answered)):
            link.hardlink_to(photo)
        usage = self.extract("again", files, cached=True)
        gigabytes = sum(link.stat().st_size for link in links) / 1e9
        print(
            f"{files} cached photos ({gigabytes:.1f} GB, in the page cache): {usage.wall_s:.2f} s; "
            f"SHA-256 of them on {CORES} threads: {hashing_s(links):.2f} s"
        )


def hashing_s(paths: list[Path]) -> float:
    """The time to hash these files on all cores."""

    def digest(path: Path) -> None:
        with path.open("rb") as file:
            hashlib.file_digest(file, "sha256")

    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(digest, paths))
    return time.perf_counter() - started


def main() -> None:
    """Runs the benchmark."""
    arguments = parser(__doc__)
    arguments.add_argument("--photos", type=Path, nargs="+", help="12 MP JPEG files")
    arguments.add_argument("--files", type=int, default=2000, help="files in a folder")
    options = arguments.parse_args()

    with temporary_home() as home:
        bench = Bench(options.binary, home)
        few, many = bench.small_images(options.files), bench.small_images(options.files * 10)
        print(f"peak memory for ten times the files: {many.peak_mb / few.peak_mb - 1:+.1%}")
        if options.photos:
            bench.rerun(bench.photos(options.photos, options.files // 10), options.files)


if __name__ == "__main__":
    main()
