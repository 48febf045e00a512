"""Scores a provider on a labelled folder, field by field.

Usage: accuracy.py FOLDER [--binary PATH] [--show] [FLAGS FOR extract, such as --provider NAME]

Beside each input lies a JSON file of its right values: a.jpg, a.json. The schema is --schema, else
the folder's schema.json, else the labels' keys, as numbers where every label is one. Values are
equal if they are without case and punctuation, or as numbers or as dates. Nothing is cached.
"""

import argparse
import json
import re
import subprocess
import tempfile
import time
from collections import Counter
from datetime import date, datetime
from pathlib import Path
from typing import Any

Values = dict[str, Any]

PROJECT = Path(__file__).resolve().parents[2]
DATE_FORMATS = [
    f"{day} {month} {year}"
    for day, month in [("%d", "%m"), ("%d", "%b"), ("%m", "%d")]
    for year in ("%Y", "%y")
]


def plain(value: object) -> str:
    return "".join(character for character in str(value).casefold() if character.isalnum())


def as_number(value: object) -> float | None:
    found = re.fullmatch(r"\D{0,3}?(-?[\d,]*\.?\d+)", str(value).strip())
    return float(found[1].replace(",", "")) if found else None


def as_date(label: object) -> date | None:
    """A printed date, read day first where it can be."""
    for pattern in DATE_FORMATS:
        try:
            return datetime.strptime(re.sub(r"\W+", " ", str(label)), pattern).date()
        except ValueError:
            continue
    return None


def is_right(value: object, label: object) -> bool:
    if value is None or label is None:
        return value is None and label is None
    if isinstance(value, int | float):
        return value == as_number(label)
    return plain(value) == plain(label) or value == str(as_date(label))


def schema_of(folder: Path, labels: list[Values]) -> str:
    if (folder / "schema.json").exists():
        return str(folder / "schema.json")
    numeric = [
        name
        for name in labels[0]
        if all(as_number(values.get(name)) is not None for values in labels)
    ]
    return ", ".join(f"{name} float" if name in numeric else name for name in labels[0])


def extract(binary: Path, inputs: list[Path], flags: list[str]) -> list[Values]:
    command: list[str | Path] = [
        binary,
        "extract",
        "--json",
        "--evidence",
        "--no-cache",
        "-q",
        *flags,
        *inputs,
    ]
    return [
        json.loads(line)
        for line in subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()
    ]


def foreign_values(binary: Path, labels: dict[Path, Values], flags: list[str]) -> Counter[str]:
    """The evidence for values that belong to the other inputs, given by `echo` as if a model had.

    A few do occur by chance, so the share that is `not_found` is a lower bound.
    """
    statuses: Counter[str] = Counter()
    for path, own in labels.items():
        others = {
            str(value)
            for values in labels.values()
            for value in values.values()
            if value is not None
        }
        foreign = sorted(others - {str(value) for value in own.values()})
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:
            config.write(f"providers.echo.options.replies = [{json.dumps(json.dumps(foreign))}]")
            config.flush()
            [record] = extract(
                binary,
                [path],
                [*flags, "--config", config.name, "--provider", "echo", "--prompt", "list"],
            )
        statuses.update(evidence["status"] for evidence in record["evidence"].values())
    return statuses


def is_doubtful(evidence: Values) -> bool:
    return evidence["status"] == "not_found" or "review" in evidence


def report(title: str, part: int, whole: int) -> None:
    print(f"{title:24} {part}/{whole} ({part / max(whole, 1):.0%})")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", type=Path, default=PROJECT / "target/release/medialens")
    parser.add_argument("--schema")
    parser.add_argument("--ocr", default="auto")
    parser.add_argument("--show", action="store_true", help="print each wrong value")
    parser.add_argument(
        "--no-foreign", action="store_true", help="skip the check of values that occur nowhere"
    )
    options, flags = parser.parse_known_args()

    inputs = sorted(
        path
        for path in options.folder.iterdir()
        if path.suffix != ".json" and path.with_suffix(".json").exists()
    )
    labels: dict[Path, Values] = {
        path: json.loads(path.with_suffix(".json").read_bytes()) for path in inputs
    }
    schema = options.schema or schema_of(options.folder, list(labels.values()))
    started = time.monotonic()
    records = extract(options.binary, inputs, [*flags, "--schema", schema, "--ocr", options.ocr])
    seconds = (time.monotonic() - started) / len(inputs)

    asked: Counter[str] = Counter()
    right: Counter[str] = Counter()
    # The evidence for each value given, by whether it is right.
    given: dict[bool, list[Values]] = {True: [], False: []}
    for path, record in zip(inputs, records, strict=True):
        for name, label in labels[path].items():
            value = record.get("data", {}).get(name)
            good = record["status"] == "ok" and is_right(value, label)
            asked[name] += 1
            right[name] += good
            if value is not None:
                given[good].append(record["evidence"].get(f"/{name}", {"status": "unchecked"}))
            if options.show and not good:
                print(f"{path.name} {name}: {value!r}, not {label!r}")

    print(f"{seconds:.1f} s for each input")
    for name in asked:
        report(name, right[name], asked[name])
    report("all values right", right.total(), asked.total())
    found = sum(evidence["status"] == "found" for evidence in given[True])
    report("right values found", found, len(given[True]))
    report("right values doubted", sum(map(is_doubtful, given[True])), len(given[True]))
    report("wrong values doubted", sum(map(is_doubtful, given[False])), len(given[False]))
    if not options.no_foreign:
        foreign = foreign_values(options.binary, labels, ["--ocr", options.ocr])
        report("foreign values not_found", foreign["not_found"], foreign.total())


if __name__ == "__main__":
    main()
