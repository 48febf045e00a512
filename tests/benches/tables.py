"""How many rows of tables, and values of long documents, `local` gets right, and what that takes.

A row is right if all its labelled cells are. Numbers must be equal. Text must be equal without
case, accents and punctuation, or hold the label or be held by it if the shorter is half as long.
The share is of the labelled rows or of those given, whichever are more. Scans need OCR.
Drawing needs reportlab. Exits with 1 if a figure misses its bound.
"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import harness
from accuracy import SAMPLES, Values, is_right, plain, share
from harness import cpu_s

MAX_CPU_S = 60
# Of the lists in the test sets, the share that may be wrong and have no doubt.
MAX_SILENT = 0.08


@dataclass(frozen=True)
class Set:
    # Patterns of folders, under the corpus or under what is drawn.
    folders: str
    counts: str
    least_right: float = 0
    may_invent: bool = True


SETS = {
    "test-lists": Set("test/lists", "rows", 0.9),
    "test-items": Set("test/invoices test/receipts-*", "rows", 0.86),
    "statements": Set("labelled/statements", "rows", 0.9),
    "tables": Set("labelled/tables", "rows", 0.9, may_invent=False),
    "invoices": Set("labelled/invoices", "rows", 0.7),
    "contracts": Set("labelled/contracts", "values", 0.6),
    "drawn-tables-tuning": Set("tuning/table-*", "rows"),
    "drawn-tables-set-aside": Set("set-aside/table-*", "rows", 0.9, may_invent=False),
    "drawn-ledger": Set("ledger/*", "rows", 1, may_invent=False),
    "drawn-prose-tuning": Set("tuning/prose-*", "values"),
    "drawn-prose-set-aside": Set("set-aside/prose-*", "values", 0.6),
}


def extract(binary: Path, path: Path, keys: list[str]) -> Values:
    """The record of one input, for these fields of its own schema or its folder's."""
    own = path.with_suffix(".schema.json")
    schema = json.loads((own if own.exists() else path.parent / "schema.json").read_bytes())
    schema |= {"properties": {key: schema["properties"][key] for key in keys}, "required": keys}
    command: list[str | Path] = [binary, "extract", "--json", "--evidence", "--no-cache", "-q"]
    command += ["--provider", "local", "--pages", "all", "--schema", json.dumps(schema), path]
    record: Values = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    return record


def is_alike(value: object, label: object) -> bool:
    """Labellers differ on how much of a description they take."""
    if not (isinstance(value, str) and isinstance(label, str)):
        return is_right(value, label)
    short, long = sorted((plain(value), plain(label)), key=len)
    is_worded = any(c.isalpha() for c in short)
    return short == long or (is_worded and short in long and 2 * len(short) >= len(long))


def right_rows(given: list[Values], labels: list[Values]) -> int:
    free = list(given)
    for label in labels:
        fits = (row for row in free if all(is_alike(row.get(key), label[key]) for key in label))
        if (row := next(fits, None)) is not None:
            free.remove(row)
    return len(given) - len(free)


def tally(record: Values, key: str, label: object) -> Counter[str]:
    value = record.get("data", {}).get(key)
    own = (it for at, it in record.get("evidence", {}).items() if f"{at}/".startswith(f"/{key}/"))
    is_flagged = any("review" in it or it["status"] == "not_found" for it in own)
    if isinstance(label, list):
        right, invented = right_rows(value or [], label), max(len(value or []) - len(label), 0)
        count = Counter(all=len(label) + invented, right=right, invented=invented)
    else:
        count = Counter(all=1, right=int(is_right(value, label)))
    outcome = "sound" if count["right"] == count["all"] else "faulty"
    count.update({outcome: 1, f"{outcome}_flagged": int(is_flagged)})
    return count


def score(binary: Path, inputs: list[Path], counts: str) -> tuple[Counter[str], float]:
    """The counts, and the most CPU time that one input took."""
    total, most_s = Counter[str](), 0.0
    for path in inputs:
        labels: Values = json.loads(path.with_suffix(".json").read_bytes())
        keys = [key for key, it in labels.items() if isinstance(it, list) == (counts == "rows")]
        if not keys:
            continue
        before = cpu_s()
        record = extract(binary, path, keys)
        most_s = max(most_s, cpu_s() - before)
        total.update(
            inputs=1, failed=int(record["status"] != "ok"), by_model=int("usage" in record)
        )
        for key in keys:
            total.update(tally(record, key, labels[key]))
    return total, most_s


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--set", action="append", choices=SETS, help="else those with a bound")
    args = parser.parse_args()

    print("| Set | Right | Rows invented | Faulty, flagged | Sound, flagged ", end="")
    print("| Used the model | Failed | Most CPU s |\n|---|---|---|---|---|---|---|---|")
    misses, tested = [], Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-B", SAMPLES / "long_documents.py", scratch], check=True)
        for name in args.set or [name for name, it in SETS.items() if it.least_right]:
            own = SETS[name]
            root = Path(scratch) if name.startswith("drawn") else args.corpus
            files = (path for it in own.folders.split() for path in root.glob(f"{it}/*"))
            inputs = sorted(path for path in files if path.suffix != ".json")
            if not inputs:
                sys.exit(f"{root} has no {name}")
            count, most_s = score(args.binary, inputs, own.counts)
            if name.startswith("test"):
                tested.update(count)
            cells = [
                name,
                f"{share(count, 'right', 'all')} {own.counts}",
                str(count["invented"]) if own.counts == "rows" else "",
                f"{count['faulty_flagged']} of {count['faulty']}",
                f"{count['sound_flagged']} of {count['sound']}",
                f"{count['by_model']} of {count['inputs']}",
                str(count["failed"]),
                f"{most_s:.1f}",
            ]
            print(f"| {' | '.join(cells)} |", flush=True)
            if count["right"] < own.least_right * count["all"]:
                misses.append(f"{name} has under {own.least_right:.0%} right")
            if count["invented"] and not own.may_invent:
                misses.append(f"{name} has invented rows")
            if most_s > MAX_CPU_S:
                misses.append(f"an input of {name} takes over {MAX_CPU_S} CPU seconds")
    silent, lists = tested["faulty"] - tested["faulty_flagged"], tested["faulty"] + tested["sound"]
    print(f"\nOf {lists} lists in the test sets, {silent} are wrong and have no doubt.")
    if silent > MAX_SILENT * lists:
        misses.append(f"over {MAX_SILENT:.0%} of the test sets' lists are wrong and have no doubt")
    for miss in misses:
        print(miss, file=sys.stderr)
    return int(bool(misses))


if __name__ == "__main__":
    sys.exit(main())
