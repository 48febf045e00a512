"""Fits the weights of crates/fields again, from the features that the program itself computes.

The choice is fitted first. Then each fifth of the issuers and layouts is answered with weights that
were fitted without it, and the confidence is fitted to how those answers turned out.
"""

import argparse
import json
import random
import subprocess
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sets
from models import Choice, Outcome, Spread, fit_choice, fit_confidence, lines
from sets import Document

Line = dict[str, Any]

WEIGHTS = Path(__file__).resolve().parents[2] / "crates/fields/src/scoring/weights.txt"
HEAD = [
    "# Written by tools/fit/fit.py; docs/scoring.md says how, and credits the data.",
    "# Each line adds to the prior of a feature or a signal, in one group of fields or in any.",
]
FOLDS = 5
CHOICE, CONFIDENCE = Spread(shared=0.5, own=0.5), Spread(shared=0.7, own=0.15)
# Drawn documents are cleaner than real ones, so they say less of how often an answer is right.
DRAWN_OUTCOME = 0.6
# A long list counts as so many values.
MOST_CELLS = 12


@dataclass(frozen=True)
class Program:
    binary: Path

    def examples(self, documents: list[Document], weights: list[str]) -> tuple[Line, list[Line]]:
        """The priors, and a line for each labelled value, with its document."""
        by_path = {str(it.path): it for it in documents}
        priors, found = {}, []
        for schema in dict.fromkeys(it.schema for it in documents):
            with tempfile.NamedTemporaryFile("w") as file:
                print(*weights, sep="\n", file=file, flush=True)
                command = [str(self.binary), "score", "-q", "--features", file.name]
                command += [f"--schema={schema}"] if schema else []
                command += [str(it.path) for it in documents if it.schema == schema]
                done = subprocess.run(command, stdout=subprocess.PIPE, check=True)
            first, *rest = map(json.loads, done.stdout.splitlines())
            priors = first["priors"]
            found += [{**line, "document": by_path[line["input"]]} for line in rest]
        return priors, found


def choice(line: Line) -> Choice | None:
    """None if no candidate is right, or the answer was not chosen among them."""
    if not line["ranking"] or "Filled" in line["signals"]:
        return None
    group, candidates = line["ranking"]["group"], line["ranking"]["candidates"]
    # A name is right with and without its legal form, but a text ends where its label says.
    is_exact = group not in ("Issuer", "Merchant", "Name") and any(
        it["is_exact"] for it in candidates
    )
    right = [it["is_exact" if is_exact else "is_right"] for it in candidates]
    features = [it["features"] for it in candidates]
    return Choice(group, features, right, line["document"].weight) if any(right) else None


def outcomes(found: list[Line]) -> list[Outcome]:
    cells = Counter(it["input"] for it in found if it["group"] == "Cell")

    def outcome(line: Line) -> Outcome:
        document = line["document"]
        weight = document.weight * (1 if document.is_real else DRAWN_OUTCOME)
        weight *= min(1, MOST_CELLS / cells[line["input"]]) if line["group"] == "Cell" else 1
        return Outcome(line["group"], line["signals"], line["verdict"]["is_right"], weight)

    return [outcome(line) for line in found]


def report(found: list[Line]) -> None:
    """For held-out issuers and layouts, how often the right value was proposed, and chosen."""
    counts: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for line in found:
        candidates = line["ranking"]["candidates"] if line["ranking"] else []
        is_right = line["verdict"]["is_right"]
        is_proposed = is_right or any(it["is_right"] for it in candidates)
        sort = "real" if line["document"].is_real else "drawn"
        counts[sort, line["group"]].update(values=1, proposed=is_proposed, right=is_right)
    print("| Documents | Group | Values | Proposed | Chosen |\n|---|---|---|---|---|")
    for (sort, group), it in sorted(counts.items()):
        shares = (f"{it[key] / it['values']:.1%}" for key in ("proposed", "right"))
        print(f"| {' | '.join([sort, group, str(it['values']), *shares])} |")


def fit(program: Program, documents: list[Document], seed: int) -> list[str]:
    families = sorted({it.family for it in documents})
    random.Random(seed).shuffle(families)
    folds = {family: at % FOLDS for at, family in enumerate(families)}
    priors, found = program.examples(documents, [])

    def fitted_without(fold: int | None) -> list[str]:
        examples = (choice(it) for it in found if folds[it["document"].family] != fold)
        return lines("choice", fit_choice([it for it in examples if it], priors["choice"], CHOICE))

    held_out = []
    for fold in range(FOLDS):
        own = [it for it in documents if folds[it.family] == fold]
        held_out += program.examples(own, fitted_without(fold))[1]
    report(held_out)
    confidence = fit_confidence(outcomes(held_out), priors["confidence"], CONFIDENCE)
    return [*HEAD, *fitted_without(None), *lines("confidence", confidence)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="medialens, built from this tree")
    parser.add_argument("--corpus", type=Path, help="without it, only drawn documents are used")
    parser.add_argument("--work", type=Path, help="a folder in which drawn documents are kept")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        documents = sets.drawn(args.work or Path(scratch), args.seed)
        documents += sets.real(args.corpus) if args.corpus else []
        weights = fit(Program(args.binary.resolve()), documents, args.seed)
    args.output.write_text("\n".join(weights) + "\n")


if __name__ == "__main__":
    main()
