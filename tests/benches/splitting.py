"""How well `extract` splits stacks of real documents, and leaves single ones alone.

The stacks are joined here, from the documents of one set in a seeded order. Only sums are shown,
unless `--sets` names sets that may be worked on.
"""

import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import harness
import pypdfium2 as pdfium
from PIL import Image, ImageOps

Record = dict[str, Any]

STACKED = ["test/invoices", "test/receipts-*", "test/ndas", "labelled/same-*"]
SINGLE = ["test/*", "labelled/*"]
SIZES = range(2, 7)
DPI = 200


def documents(folder: Path) -> list[Path]:
    return sorted(it for it in folder.iterdir() if it.suffix != ".json")


def preset(folder: Path) -> str | None:
    if folder.name.startswith("receipts"):
        return "receipt"
    return "invoice" if folder.name.startswith(("invoices", "same-facture")) else None


def shape(document: Path) -> list[str]:
    """The flags that a user would give: a preset where one fits, or else the set's own schema."""
    if name := preset(document.parent):
        return ["--preset", name]
    own = document.with_suffix(".schema.json")
    return ["--schema", str(own if own.exists() else document.with_name("schema.json"))]


def extract(binary: Path, path: Path, flags: list[str]) -> list[Record]:
    command = [str(binary), "extract", str(path), "--json", "-q", *flags]
    done = subprocess.run(command, capture_output=True, check=False)
    return [json.loads(line) for line in done.stdout.splitlines()]


def as_pdf(document: Path, scratch: Path) -> Path:
    if document.suffix == ".pdf":
        return document
    picture = ImageOps.exif_transpose(Image.open(document)).convert("RGB")
    picture.save(scratch / "page.pdf", resolution=DPI, quality=92)
    return scratch / "page.pdf"


def stacks(folder: Path, scratch: Path) -> Iterator[tuple[Path, dict[Path, list[int]]]]:
    """Each stack, with the pages of each document in it."""
    rest, chance = documents(folder), random.Random(folder.name)
    chance.shuffle(rest)
    while rest:
        size = chance.choice(SIZES)
        size += len(rest) == size + 1
        whole, pages = pdfium.PdfDocument.new(), {}
        for document in rest[:size]:
            before, own = len(whole), pdfium.PdfDocument(as_pdf(document, scratch).read_bytes())
            # Joining would lose what is typed into a form.
            own.init_forms()
            for page in own:
                pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
            whole.import_pages(own)
            pages[document] = list(range(before + 1, len(whole) + 1))
        whole.save(scratch / "stack.pdf")
        yield scratch / "stack.pdf", pages
        rest = rest[size:]


def is_doubted(records: list[Record]) -> bool:
    return "may_be_several" in json.dumps([it.get("evidence") for it in records])


def score_stacks(binary: Path, folder: Path, shows: bool) -> Counter[str]:
    counts = Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        for stack, pages in stacks(folder, Path(scratch)):
            records = extract(binary, stack, shape(next(iter(pages))))
            parts = [it["part"] for it in records if "part" in it]
            found = [it["pages"] for it in parts if "box" not in it]
            exact = sum(it in found for it in pages.values())
            is_wrong = exact < len(pages)
            counts.update(documents=len(pages), exact=exact, stacks=1, faultless=int(not is_wrong))
            counts.update(doubted=int(is_wrong and is_doubted(records)))
            if shows and is_wrong:
                print({it.name: own for it, own in pages.items()}, parts, file=sys.stderr)
    return counts


def score_singles(binary: Path, folder: Path, shows: bool) -> Counter[str]:
    counts = Counter[str]()
    for document in documents(folder):
        records = extract(binary, document, shape(document))
        faults = Counter(
            split=len(records) > 1,
            refused=any(it.get("error", {}).get("kind") == "other_document" for it in records),
            doubted=is_doubted(records),
        )
        counts.update(faults, documents=1, presets=preset(folder) is not None)
        if shows and +faults:
            told = [(it.get("part"), it.get("error")) for it in records]
            print(document, *+faults, told, file=sys.stderr)
    return counts


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--sets", nargs="+", help="patterns such as labelled/invoices*")
    args = parser.parse_args()

    def folders(patterns: list[str]) -> list[Path]:
        return [it for own in args.sets or patterns for it in sorted(args.corpus.glob(own))]

    print("| Set | Documents with exactly their pages | Faultless stacks | Others with a doubt |")
    print("| --- | --- | --- | --- |")
    shared = [it for it in folders(STACKED) if (it / "schema.json").exists()]
    rows = {
        str(it.relative_to(args.corpus)): score_stacks(args.binary, it, bool(args.sets))
        for it in shared
    }
    for name, it in {**rows, "All": sum(rows.values(), Counter[str]())}.items():
        exact = f"{it['exact']} of {it['documents']} ({it['exact'] / it['documents']:.1%})"
        print(f"| {name} | {exact} | {it['faultless']} of {it['stacks']} | {it['doubted']} |")

    print("\n| Single documents in | Count | Split | Doubted | Under a preset | Refused |")
    print("| --- | --- | --- | --- | --- | --- |")
    for pattern in args.sets or SINGLE:
        own = (score_singles(args.binary, it, bool(args.sets)) for it in args.corpus.glob(pattern))
        it = sum(own, Counter[str]())
        cells = [it[key] for key in ["documents", "split", "doubted", "presets", "refused"]]
        print(f"| {pattern} | {' | '.join(map(str, cells))} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
