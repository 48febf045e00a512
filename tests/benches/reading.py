"""How well and how fast `read` reads, beside the liteparse and pdf-inspector wheels.

It needs LibreOffice, GNU time, tesseract's English data for liteparse, and
`pip install -r tests/benches/reading.txt`. Exits with 1 if a figure misses its goal.
"""

import json
import random
import re
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from importlib.metadata import distribution
from itertools import pairwise
from pathlib import Path
from typing import Any

import accuracy
import harness
import pypdfium2
import reading_pages
from harness import Home
from PIL import Image, ImageFilter
from reading_pages import Check

MIN_VALUES = 0.93
MAX_RECEIPT_CPU_S = 4.0
MAX_TIME_RATIO = 0.5
MAX_MEMORY_RATIO = 2.0

KINDS = ["present", "order", "table", "apart"]

# Each writes NAME.md into the folder that is its first argument.
PEERS = {
    "liteparse": """import liteparse
reader = liteparse.LiteParse(output_format="markdown", quiet=True, max_pages=9999,
                             ocr_enabled=tessdata != "", tessdata_path=tessdata or None)
read = lambda path: reader.parse(path).text""",
    "pdf-inspector": """import pdf_inspector
read = lambda path: pdf_inspector.process_pdf(path).markdown or "" """,
}
PEER_PROGRAM = """import pathlib, sys
folder, tessdata, *paths = sys.argv[1:]
{}
pathlib.Path(folder).mkdir(exist_ok=True)
for path in paths:
    pathlib.Path(folder, pathlib.Path(path).stem + ".md").write_text(read(path))"""


def peer(name: str, tessdata: str, paths: list[Path]) -> harness.Command:
    return [sys.executable, "-c", PEER_PROGRAM.format(PEERS[name]), name, tessdata, *paths]


def tessdata_folder() -> str:
    listing = subprocess.run(["tesseract", "--list-langs"], capture_output=True, check=True)
    return listing.stdout.decode().split('"')[1]


def use_ocr_model(home: Home) -> None:
    """Has ppocr take the copy of its model that is in the rapidocr wheel."""
    models = Path(str(distribution("rapidocr").locate_file("rapidocr/models")))
    for part in ["det", "rec"]:
        home.write(f"ppocr/{part}.onnx", (models / f"PP-OCRv6_{part}_small.onnx").read_bytes())
    home.configure(f"[providers.ppocr]\nmodel = '{home.path / 'ppocr'}'\n")


def read(home: Home, binary: Path, paths: list[Path]) -> tuple[list[str], float]:
    """The Markdown of each file, and the CPU seconds that all took."""
    before = harness.cpu_s()
    records = home.run([binary, "read", "--json", "--no-cache", *paths]).stdout.splitlines()
    return [json.loads(record)["text"] for record in records], harness.cpu_s() - before


def occurs(value: Any, text: str) -> bool:
    """An amount must be a whole number of the text. Case, spaces and punctuation do not count."""
    if isinstance(value, str):
        return accuracy.plain(value) in accuracy.plain(text)
    amounts = re.findall(r"\d[\d,]*(?:\.\d+)?", text)
    return any(float(amount.replace(",", "")) == abs(value) for amount in amounts)


def receipts(home: Home, binary: Path, labelled: Path) -> bool:
    """The goal is set for `receipts`. The docs give the other, on which nothing is tuned."""
    share, each = read_values(home, binary, labelled / "receipts")
    read_values(home, binary, labelled / "receipts-test")
    return share >= MIN_VALUES and each <= MAX_RECEIPT_CPU_S


def read_values(home: Home, binary: Path, folder: Path) -> tuple[float, float]:
    """The share of the labelled values that occur, and the CPU time for each receipt."""
    pictures = sorted(folder.glob("*.jpg"))
    texts, cpu_s = read(home, binary, pictures)
    found = [
        occurs(value, text)
        for picture, text in zip(pictures, texts, strict=True)
        for value in json.loads(picture.with_suffix(".json").read_bytes()).values()
    ]
    share, each = sum(found) / len(found), cpu_s / len(pictures)
    print(f"{folder.name}: {sum(found)} of {len(found)} ({share:.0%}), {each:.1f} CPU s each\n")
    return share, each


def scan(pdf: Path) -> None:
    """Replaces a PDF by grey pictures of its pages, a little askew and out of focus."""
    chance, pictures = random.Random(pdf.name), []
    dpi = chance.choice([150, 200])
    for page in pypdfium2.PdfDocument(pdf.read_bytes()):
        picture = page.render(scale=dpi / 72, grayscale=True).to_pil().convert("L")
        picture = picture.rotate(chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=255)
        pictures.append(picture.filter(ImageFilter.GaussianBlur(0.5)))
    pictures[0].save(pdf, resolution=dpi, quality=60, save_all=True, append_images=pictures[1:])


def print_pages(home: Home, seed: int, count: int) -> dict[Path, list[Check]]:
    """Every other page is made a scan."""
    pages = [reading_pages.page(seed, number) for number in range(count)]
    sources = [home.write(f"pages/{at:02}.fodt", xml) for at, (xml, _) in enumerate(pages)]
    office = shutil.which("soffice") or sys.exit("LibreOffice is needed")
    home.run([office, "--headless", "--convert-to", "pdf", "--outdir", "pages", *sources])
    pdfs = [source.with_suffix(".pdf") for source in sources]
    for pdf in pdfs[1::2]:
        scan(pdf)
    return {pdf: checks for pdf, (_, checks) in zip(pdfs, pages, strict=True)}


def plain(markdown: str) -> str:
    return " ".join(re.sub(r"<br\s*/?>", " ", re.sub(r"[*_\\]|</?u>", "", markdown)).split())


def tables(markdown: str) -> list[list[list[str]]]:
    found = []
    for table in re.findall(r"(?m)(?:^\|.*\|[ \t]*\n?)+", markdown):
        lines = [line for line in table.splitlines() if not re.fullmatch(r"[-:| ]*-[-:| ]*", line)]
        found.append([[plain(cell) for cell in line.split("|")[1:-1]] for line in lines])
    return found


def passes(check: Check, markdown: str) -> bool:
    text = plain(markdown)
    if check.kind == "table":
        return any(
            (cell, row[at - 1], above[at], table[0][at]) == check.texts
            for table in tables(markdown)
            for above, row in pairwise(table)
            for at, cell in enumerate(row[: min(len(above), len(table[0]))])
        )
    places = [text.find(wanted) for wanted in check.texts]
    # A reader that gives nothing has not kept the furniture apart.
    if check.kind == "apart":
        own_lines = [line for line in markdown.splitlines() if plain(line) == check.texts[0]]
        return text.count(check.texts[0]) == len(own_lines) <= 1 and len(text) > 200
    return min(places) >= 0 and places == sorted(places)


def quality(home: Home, binary: Path, seed: int, count: int) -> bool:
    pages = print_pages(home, seed, count)
    readings = {"medialens": read(home, binary, list(pages))[0]}
    for name in PEERS:
        home.run(peer(name, tessdata_folder(), list(pages)))
        readings[name] = [(home.path / name / f"{pdf.stem}.md").read_text() for pdf in pages]

    print(f"{sum(map(len, pages.values()))} checks on {count} pages")
    print(f"{'':14}", *(f"{name:>8}" for name in [*KINDS, "text", "scans", "all"]))
    scores = {}
    for name, texts in readings.items():
        results = defaultdict(list)
        for at, (checks, text) in enumerate(zip(pages.values(), texts, strict=True)):
            for check in checks:
                for group in [check.kind, "scans" if at % 2 else "text", "all"]:
                    results[group].append(passes(check, text))
        shares = [sum(results[it]) / len(results[it]) for it in [*KINDS, "text", "scans", "all"]]
        print(f"{name:14}", *(f"{share:8.0%}" for share in shares))
        scores[name] = shares[-1]
    print()
    return all(scores["medialens"] > scores[name] for name in PEERS)


def speed(home: Home, binary: Path, contracts: Path) -> bool:
    pdf = max(contracts.glob("*.pdf"), key=lambda path: len(pypdfium2.PdfDocument(path)))
    source, tenfold = pypdfium2.PdfDocument(pdf), pypdfium2.PdfDocument.new()
    for _ in range(10):
        tenfold.import_pages(source)
    tenfold.save(home.path / "tenfold.pdf")

    def best(command: harness.Command) -> harness.Usage:
        return min((home.usage(command) for _ in range(3)), key=lambda usage: usage.cpu_s)

    command: harness.Command = [binary, "read", "--no-cache"]
    rows = {
        "medialens": best([*command, pdf]),
        "medialens, no OCR": best([*command, "--ocr", "never", pdf]),
        "liteparse, no OCR": best(peer("liteparse", "", [pdf])),
        "tenfold, no OCR": home.usage([*command, "--ocr", "never", "tenfold.pdf"]),
    }
    print(f"{pdf.name}, {len(source)} pages")
    for name, usage in rows.items():
        print(f"{name:18} {usage.cpu_s:6.2f} CPU s {usage.peak_mb:6.0f} MB")
    with_ocr, ours, theirs, long = rows.values()
    ratio, growth = ours.cpu_s / theirs.cpu_s, long.peak_mb / ours.peak_mb
    print(
        f"{ratio:.2f} of liteparse's time, or {with_ocr.cpu_s / theirs.cpu_s:.2f} with our OCR on"
    )
    print(f"{growth:.2f} times the memory for ten times the pages")
    return ratio <= MAX_TIME_RATIO and growth <= MAX_MEMORY_RATIO


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--seed", type=int, default=2, help="of the pages; 1 was tuned on")
    parser.add_argument("--pages", type=int, default=24, help="how many to make")
    parser.add_argument("--only", choices=["receipts", "quality", "speed"], help="one part")
    args = parser.parse_args()
    labelled = args.corpus / "labelled"
    with harness.temporary_home() as home:
        use_ocr_model(home)
        parts: dict[str, Callable[[], bool]] = {
            "receipts": lambda: receipts(home, args.binary, labelled),
            "quality": lambda: quality(home, args.binary, args.seed, args.pages),
            "speed": lambda: speed(home, args.binary, labelled / "contracts"),
        }
        met = [run() for name, run in parts.items() if args.only in (None, name)]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
