"""How many values `local` gets right, how well it flags the rest, and what that takes.

Each set is scored under three schemas that give its fields different names. Numbers must be equal,
and text must be equal without case, accents and punctuation. A missing value is a wrong one.
Drawing needs reportlab, pypdfium2 and Pillow. Exits with 1 if a figure misses its bound.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import unicodedata
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import harness
from harness import cpu_s

Values = dict[str, Any]

SAMPLES = Path(__file__).resolve().parents[1] / "samples"
DRAWN_SCHEMAS = ["schema.json", "schema-2.json", "schema-3.json"]
# Other names for the labelled fields, in their order. Only the first schema has descriptions.
RENAMED = {
    "receipts": [
        "seller issued seller_address amount_due",
        "storeName purchaseDate storeAddress sum",
    ],
    "invoices": [
        "vendor_name invoice_id issued_on currency_code grand_total",
        "seller number invoice_date ccy total_amount",
    ],
}
# The least share of wrong values, and the greatest of right ones, that are flagged.
WRONG_FLAGGED, RIGHT_FLAGGED = 0.65, 0.20


@dataclass(frozen=True)
class Set:
    folder: str
    least_right: float = 0
    # Nothing is tuned on it, so its values are never shown.
    is_held_out: bool = False
    uses_tesseract: bool = False


SETS = {
    "receipts-test": Set("receipts-test", 0.82, is_held_out=True),
    "receipts-test-tesseract": Set("receipts-test", 0.62, is_held_out=True, uses_tesseract=True),
    "invoices": Set("invoices", 0.85),
    "drawn-set-aside": Set("set-aside", 0.80, is_held_out=True),
    "receipts": Set("receipts"),
    "receipts-tesseract": Set("receipts", uses_tesseract=True),
    "drawn-tuning": Set("tuning"),
}


def plain(value: object) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", str(value)).casefold() if c.isalnum())


def is_right(value: object, label: object) -> bool:
    if value is None or label is None:
        return value is label
    return value == label if isinstance(label, int | float) else plain(value) == plain(label)


def schemas_of(folder: Path) -> list[Values]:
    """The properties of three schemas, of which the first has the labels' names."""
    if (folder / DRAWN_SCHEMAS[-1]).exists():
        return [json.loads((folder / name).read_bytes())["properties"] for name in DRAWN_SCHEMAS]
    own: Values = json.loads((folder / "schema.json").read_bytes())["properties"]
    own.pop("items", None)
    bare = [{key: it[key] for key in it if key != "description"} for it in own.values()]
    renamed = RENAMED[folder.name.removesuffix("-test")]
    return [own, *(dict(zip(names.split(), bare, strict=True)) for names in renamed)]


def configuration(ocr_model: str | None) -> str:
    return f"providers.ppocr.model = {json.dumps(ocr_model)}" if ocr_model else ""


def unusable_model(scratch: str) -> str:
    """A folder that ppocr declines, so that tesseract takes over."""
    for name in ("det.onnx", "rec.onnx", "inference.yml"):
        Path(scratch, name).touch()
    return scratch


class Trial:
    """Runs on one set. Its cache starts empty, so only the first schema pays for OCR."""

    def __init__(self, binary: Path, home: Path, config: str) -> None:
        cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
        (cache / "medialens/models").mkdir(parents=True, exist_ok=True)
        (home / "medialens").mkdir(parents=True)
        (home / "medialens/models").symlink_to(cache / "medialens/models")
        (home / "config.toml").write_text(config)
        self.command: list[str | Path] = [binary, "extract", "--json", "--evidence", "-q"]
        self.command += ["--provider", "local", "--config", home / "config.toml"]
        self.environment = {**os.environ, "XDG_CACHE_HOME": str(home)}
        self.counts: list[Counter[str]] = [Counter() for _ in DRAWN_SCHEMAS]
        self.cold_s: list[float] = []
        self.mistakes: list[str] = []

    def extract(self, properties: Values, inputs: list[Path]) -> list[Values]:
        schema = json.dumps({"type": "object", "properties": properties, "required": [*properties]})
        command = [*self.command, "--schema", schema, *inputs]
        done = subprocess.run(command, env=self.environment, stdout=subprocess.PIPE, check=False)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def score(self, folder: Path) -> None:
        inputs = sorted(path for path in folder.iterdir() if path.suffix != ".json")
        first, *others = schemas = schemas_of(folder)
        cold = []
        for path in inputs:
            before = cpu_s()
            cold += self.extract(first, [path])
            self.cold_s.append(cpu_s() - before)
        runs = [cold, *(self.extract(properties, inputs) for properties in others)]
        for count, properties, records in zip(self.counts, schemas, runs, strict=True):
            for path, record in zip(inputs, records, strict=True):
                self.tally(count, path, record, dict(zip(first, properties, strict=True)))

    def tally(self, count: Counter[str], path: Path, record: Values, names: dict[str, str]) -> None:
        count.update(inputs=1, failed=record["status"] != "ok", by_model="usage" in record)
        labels: Values = json.loads(path.with_suffix(".json").read_bytes())
        for key in names.keys() & labels.keys():
            value = record.get("data", {}).get(names[key])
            evidence = record.get("evidence", {}).get(f"/{names[key]}", {})
            is_flagged = evidence.get("status") == "not_found" or "review" in evidence
            count["values"] += 1
            if record["status"] == "ok" and is_right(value, labels[key]):
                count.update(right=1, right_flagged=is_flagged)
            else:
                count.update(
                    wrong=value is not None, wrong_flagged=value is not None and is_flagged
                )
                self.mistakes.append(f"{path.name} {names[key]}: {value!r}, not {labels[key]!r}")


def share(count: Counter[str], part: str, whole: str) -> str:
    return f"{count[part]} of {count[whole]} ({count[part] / max(count[whole], 1):.0%})"


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    ocr_model = os.environ.get("MEDIALENS_TEST_OCR_MODEL")
    parser.add_argument("--ocr-model", default=ocr_model, help="a folder for ppocr")
    parser.add_argument("--set", action="append", choices=SETS, help="else those with a bound")
    parser.add_argument("--show", action="store_true", help="print the mistakes on tuning sets")
    args = parser.parse_args()

    print("| Set | Right, under each schema | Wrong, flagged | Right, flagged ", end="")
    print("| Used the model | Failed | CPU s, mean; median |\n|---|---|---|---|---|---|---|")
    pooled: Counter[str] = Counter()
    misses = []
    with tempfile.TemporaryDirectory() as scratch:
        drawn = Path(scratch, "drawn")
        for name in args.set or [name for name, it in SETS.items() if it.least_right]:
            own = SETS[name]
            folders = [args.corpus / "labelled" / own.folder]
            if name.startswith("drawn"):
                subprocess.run([sys.executable, "-B", SAMPLES / "documents.py", drawn], check=True)
                folders = sorted((drawn / own.folder).iterdir())
            config = configuration(
                unusable_model(scratch) if own.uses_tesseract else args.ocr_model
            )
            trial = Trial(args.binary, Path(scratch, name), config)
            for folder in folders:
                trial.score(folder)

            total = sum(trial.counts, Counter[str]())
            cells = [
                name,
                "; ".join(share(count, "right", "values") for count in trial.counts),
                share(total, "wrong_flagged", "wrong"),
                share(total, "right_flagged", "right"),
                share(total, "by_model", "inputs"),
                str(total["failed"]),
                f"{statistics.mean(trial.cold_s):.2f}; {statistics.median(trial.cold_s):.2f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
            if args.show and not own.is_held_out:
                print(*trial.mistakes, sep="\n", file=sys.stderr)
            if any(it["right"] < own.least_right * it["values"] for it in trial.counts):
                misses.append(f"{name} has under {own.least_right:.0%} right")
            pooled += total

    flagged = [share(pooled, f"{it}_flagged", it) for it in ("wrong", "right")]
    print(f"| all | | {' | '.join(flagged)} | | | |")
    if pooled["wrong_flagged"] < WRONG_FLAGGED * pooled["wrong"]:
        misses.append(f"under {WRONG_FLAGGED:.0%} of the wrong values are flagged")
    if pooled["right_flagged"] > RIGHT_FLAGGED * pooled["right"]:
        misses.append(f"over {RIGHT_FLAGGED:.0%} of the right values are flagged")
    for miss in misses:
        print(miss, file=sys.stderr)
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
