"""Draws labelled invoices and till receipts to fit the scorer on.

Usage: invoices.py OUT_DIR [--seed N] [--count N]. Needs reportlab.

OUT_DIR gets LAYOUT-n.pdf, its right values in LAYOUT-n.json, and LAYOUT-n.schema.json.
A quarter of the documents are receipts. A value is null where the document lacks it.
"""

import argparse
import json
import random
import tomllib
from pathlib import Path
from typing import Any

from invoice_facts import WORDS
from invoice_pages import draw_invoice
from invoice_tills import draw_receipt

# The odds that a schema asks for each field.
INVOICE = {
    **dict.fromkeys(["supplier", "invoice_number", "date", "total"], 1.0),
    **dict.fromkeys(["customer", "due_date", "currency", "net", "tax"], 0.85),
    **dict.fromkeys(["amount_due", "order_number", "customer_number", "iban", "items"], 0.3),
    **dict.fromkeys(["supplier_vat_id", "supplier_address", "customer_address"], 0.25),
    **dict.fromkeys(["delivery_date", "payment_reference"], 0.25),
}
RECEIPT = {"merchant": 1, "date": 1, "total": 1, "tax": 0.7, "payment_method": 0.5, "items": 0.4}
# A receipt is often asked what an invoice is.
NOT_ON_RECEIPTS = ["due_date", "amount_due", "iban", "payment_reference"]
RECEIPT |= dict.fromkeys(NOT_ON_RECEIPTS, 0.4)
NUMBERS = {"net", "tax", "total", "amount_due", "quantity", "unit_price", "amount"}


def record(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties)}


def write_labels(
    pdf: Path, truth: dict[str, Any], asked: dict[str, float], chance: random.Random
) -> None:
    """Writes a schema, in names that a user might choose, and the values under those names."""
    described = chance.choice([0, 0, 0.5, 1])

    def field(key: str) -> tuple[str, dict[str, Any]]:
        own = WORDS["fields"].get(f"till_{key}") if asked is RECEIPT else None
        name, text = (chance.choice(each.split("|")) for each in own or WORDS["fields"][key])
        schema: dict[str, Any] = {"type": ["number" if key in NUMBERS else "string", "null"]}
        schema |= {"format": "date"} if key.endswith("date") else {}
        return name, schema | ({"description": text} if chance.random() < described else {})

    properties, values = {}, {}
    for key in [key for key, odds in asked.items() if key in truth and chance.random() < odds]:
        name, schema = field(key)
        properties[name], values[name] = schema, truth[key]
        if key == "items":
            keys = ["description", "quantity", "unit_price", "amount"]
            parts = {k: field(k) for k in keys if any(k in item for item in truth[key])}
            schema |= {"type": ["array", "null"], "items": record(dict(parts.values()))}
            values[name] = [{parts[k][0]: v for k, v in item.items()} for item in truth[key]]
    for suffix, content in [(".json", values), (".schema.json", record(properties))]:
        text = json.dumps(content, ensure_ascii=False, indent=1)
        pdf.with_suffix(suffix).write_text(text + "\n", encoding="utf-8")


def arguments(summary: str | None, count: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=summary)
    parser.add_argument("out", type=Path, metavar="OUT_DIR")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=count, help="documents in all")
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    return given


def main() -> None:
    given = arguments(__doc__, 400)
    layouts = tomllib.loads(Path(__file__).with_name("invoice_layouts.toml").read_text("utf-8"))
    tills, receipts = layouts.pop("tills"), given.count // 4
    for families, count, draw, asked in [
        (layouts, given.count - receipts, draw_invoice, INVOICE),
        (tills, receipts, draw_receipt, RECEIPT),
    ]:
        for at in range(count):
            number, turn = divmod(at, len(families))
            name = list(families)[turn]
            path = given.out / f"{name}-{number}.pdf"
            chance = random.Random(f"{given.seed}/{path.stem}")
            lacking = dict.fromkeys(NOT_ON_RECEIPTS if asked is RECEIPT else [])
            write_labels(path, lacking | draw(path, families[name], chance), asked, chance)


if __name__ == "__main__":
    main()
