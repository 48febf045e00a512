"""How `local` does on real documents that it was neither fitted nor tuned on, by `medialens score`.

Only sums are shown, never a single mistake, so that these documents stay unseen.
"""

import json
import statistics
import subprocess
import sys
import unicodedata
from pathlib import Path
from typing import Any

import harness

Score = dict[str, Any]

# By the kind of document, its folders in the corpus.
KINDS = {
    "Invoices": "test/invoices",
    "Receipts": "test/receipts-*",
    "Invoices and receipts": "test/invoices test/receipts-*",
    "Forms": "test/forms",
    "Contracts": "test/ndas",
    "Forms and contracts": "test/forms test/ndas",
    "Tables": "test/lists",
    "All": "test/*",
}


def plain(value: object) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", str(value)).casefold() if c.isalnum())


def score(binary: Path, folders: list[Path], flags: list[str]) -> Score:
    command = [str(binary), "score", "--json", "--loose", "-q", *flags, *map(str, folders)]
    return dict(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout))


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})" if whole else "-"


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def cpu_s(binary: Path, invoice: Path) -> float:
    before = harness.cpu_s()
    command = [str(binary), "extract", str(invoice), "--preset", "invoice", "--no-cache"]
    subprocess.run(command, capture_output=True, check=True)
    return harness.cpu_s() - before


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    args, flags = parser.parse_known_args()
    scores = {
        kind: score(args.binary, [it for p in own.split() for it in args.corpus.glob(p)], flags)
        for kind, own in KINDS.items()
    }
    heads = ["Right", "Wrong with no flag", "Right but flagged", "Rows right", "Pass"]
    row("Documents", *heads, "Wrong among those")
    row(*["---"] * 7)
    for kind, it in scores.items():
        values, lists, documents = it["values"], it["lists"], it["documents"]
        row(
            kind,
            share(values["right"], values["count"]),
            share(values["wrong_in_silence"], values["count"]),
            share(values["flagged_though_right"], values["right"]),
            share(lists["rows_right"], lists["rows"]),
            share(documents["passed"], documents["count"]),
            documents["passed_though_wrong"],
        )
    for name, key in [("Single values", "calibration"), ("Cells", "cell_calibration")]:
        print()
        row("Confidence from", name, "Promised", "Observed")
        row(*["---"] * 4)
        for band in reversed(scores["All"][key]):
            row(band["from"], band["count"], f"{band['promised']:.1%}", f"{band['observed']:.1%}")
    times = sorted(cpu_s(args.binary, it) for it in args.corpus.glob("test/invoices/*.pdf"))
    each = ", ".join(f"{it:.2f}" for it in times)
    print(f"\nCPU seconds for a PDF invoice: {each}; median {statistics.median(times):.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
