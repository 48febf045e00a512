"""Draws labelled tables and long agreements to fit the weights on.

Each has its right values and its schema beside it.
"""

import argparse
import json
import random
from itertools import product
from pathlib import Path
from typing import Any

import agreements
import listings

LANGUAGES = 4


def label(path: Path, schema: dict[str, Any], values: dict[str, Any]) -> None:
    path.with_suffix(".schema.json").write_text(json.dumps(schema))
    path.with_suffix(".json").write_text(json.dumps(values, default=str))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    chance = random.Random(args.seed)
    for kind, (at, how) in product(listings.KINDS, enumerate(listings.SETTINGS)):
        path = args.out / f"{kind}-{at}.pdf"
        language, rows = chance.randrange(LANGUAGES), chance.choice([7, 60])
        label(path, listings.schema(kind), listings.draw(path, kind, how, language, rows))
    for kind, own in agreements.KINDS.items():
        for wording, clauses in product(range(len(own["opening"])), [12, 90]):
            path = args.out / f"{kind}-{wording}-{clauses}.pdf"
            label(path, agreements.schema(kind), agreements.draw(path, kind, wording, clauses))


if __name__ == "__main__":
    main()
