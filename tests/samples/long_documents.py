"""Draws labelled tables and long documents for the benchmark of lists.

Usage: long_documents.py OUT_DIR. Needs reportlab.

OUT_DIR gets `tuning`, `set-aside` and `ledger`, each with a folder for every kind. That holds the
documents, their right values beside them, and a schema.
"""

import json
import sys
from itertools import product
from pathlib import Path
from typing import Any

import agreements
import listings

LEDGER_ROWS = 5000


def folder(path: Path, schema: dict[str, Any]) -> Path:
    path.mkdir(parents=True, exist_ok=True)
    (path / "schema.json").write_text(json.dumps(schema))
    return path


def label(path: Path, values: dict[str, Any]) -> None:
    path.with_suffix(".json").write_text(json.dumps(values, default=str))


def draw_set(out: Path, is_set_aside: bool) -> None:
    kinds = [it for it in listings.KINDS if is_set_aside or it not in listings.SET_ASIDE_KINDS]
    settings = listings.SET_ASIDE if is_set_aside else listings.TUNING
    for (turn, kind), (at, how), rows in product(enumerate(kinds), enumerate(settings), [7, 110]):
        path = folder(out / f"table-{kind}", listings.schema(kind)) / f"{kind}-{at}-{rows}.pdf"
        label(path, listings.draw(path, kind, how, (turn + at + rows) % 4, rows))
    for kind, own in agreements.KINDS.items():
        if own.get("is_set_aside"):
            wordings = [0, 1] if is_set_aside else []
        else:
            wordings = [2] if is_set_aside else [0, 1]
        for wording, clauses in product(wordings, [12, 90, 300]):
            name = f"{kind}-{wording}-{clauses}.pdf"
            path = folder(out / f"prose-{kind}", agreements.schema(kind)) / name
            label(path, agreements.draw(path, kind, wording, clauses))


def main(out: Path) -> None:
    draw_set(out / "tuning", is_set_aside=False)
    draw_set(out / "set-aside", is_set_aside=True)
    path = folder(out / "ledger" / "table-statement", listings.schema("statement")) / "ledger.pdf"
    label(path, listings.draw(path, "statement", listings.TUNING[0], 0, LEDGER_ROWS))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
