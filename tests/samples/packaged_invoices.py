"""Draws labelled invoices with other people's programs, whose layouts are not of our making.

Usage: packaged_invoices.py OUT_DIR [--seed N] [--count N]. Needs requirements.txt.

The output is as that of invoices.py. InvoiceGenerator needs the DejaVu fonts.
"""

import os
import random
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Any

import larzpdf
from invoice_facts import Invoice
from InvoiceGenerator import api, pdf
from invoices import INVOICE, arguments, write_labels
from pyinvoice import models, templates
from reportlab import rl_config

FAMILY = {"countries": "US GB", "trade": "services|plans|supply", "person": 0.25, "paid": 0}
Truth = dict[str, Any]


def invent(chance: random.Random) -> tuple[Invoice, Truth, int]:
    """Whole prices and a whole tax rate, so that no program has to round."""
    facts, rate = Invoice(chance, FAMILY), chance.choice([5, 8, 10, 20])
    for item in facts.items:
        item.quantity, item.cents = int(item.quantity), item.cents // 100 * 100
    net = sum(item.amount for item in facts.items) // 100
    facts.note_date("date", 0)
    facts.note_date("due_date", chance.choice([14, 30]))
    facts.note("invoice_number", facts.say("numbers"))
    keys = ["supplier", "customer", "invoice_number", "date", "due_date", "currency"]
    truth = {key: facts.values[key] for key in keys}
    truth |= {"net": net, "tax": net * rate / 100, "total": net * (100 + rate) / 100}
    truth |= {"items": [item.label(has_quantity=True) for item in facts.items]}
    return facts, truth | dict.fromkeys(["order_number", "iban", "delivery_date"]), rate


def invoicegenerator(path: Path, facts: Invoice, truth: Truth, rate: int) -> None:
    os.environ["INVOICE_LANG"] = "en"
    client = api.Client(truth["customer"], *facts.addresses["customer_address"][:2])
    provider = api.Provider(truth["supplier"], *facts.addresses["supplier_address"][:2])
    provider.bank_name, provider.bank_account = facts.say("bank"), facts.fill("########")
    invoice = api.Invoice(client, provider, api.Creator(facts.say("person")))
    invoice.number, invoice.use_tax = truth["invoice_number"], True
    invoice.date, invoice.payback = (date.fromisoformat(truth[k]) for k in ("date", "due_date"))
    invoice.currency, invoice.currency_locale = truth["currency"], f"en_{facts.code}"
    for item in facts.items:
        invoice.add_item(api.Item(item.quantity, item.cents // 100, item.description, tax=rate))
    pdf.SimpleInvoice(invoice).gen(str(path))
    # Each line has a total with tax and one without, and either could be meant.
    del truth["items"]


def pyinvoice(path: Path, facts: Invoice, truth: Truth, rate: int) -> None:
    invoice = templates.SimpleInvoice(str(path))
    days = (date.fromisoformat(truth[key]) for key in ("date", "due_date"))
    invoice.invoice_info = models.InvoiceInfo(truth["invoice_number"], *days)
    seller, buyer = (facts.addresses[f"{key}_address"][:2] for key in ("supplier", "customer"))
    invoice.service_provider_info = models.ServiceProviderInfo(truth["supplier"], *seller)
    invoice.client_info = models.ClientInfo(truth["customer"], *buyer)
    for item in facts.items:
        price = Decimal(item.cents // 100)
        invoice.add_item(models.Item(item.description, "", item.quantity, price))
    invoice.set_item_tax_rate(rate)
    invoice.finish()
    del truth["currency"]


def larz(path: Path, facts: Invoice, truth: Truth, rate: int) -> None:
    seller, buyer = (
        {"name": truth[key], "address": ", ".join(facts.addresses[f"{key}_address"][:2])}
        for key in ("supplier", "customer")
    )
    invoice = larzpdf.Invoice(
        truth["invoice_number"],
        date=facts.say("date"),
        seller=seller,
        buyer=buyer,
        currency=facts.say("sign"),
        notes=facts.fill("Payment within {span} days."),
    )
    for item in facts.items:
        invoice.item(item.description, qty=item.quantity, price=item.cents // 100)
    invoice.tax(Decimal(rate) / 100, label=facts.say("vat"))
    invoice.save(str(path))
    truth["due_date"] = None


def main() -> None:
    given, programs = arguments(__doc__, 30), [invoicegenerator, pyinvoice, larz]
    rl_config.invariant = True
    for at in range(given.count):
        number, turn = divmod(at, len(programs))
        path = given.out / f"{programs[turn].__name__}-{number}.pdf"
        chance = random.Random(f"{given.seed}/{path.stem}")
        facts, truth, rate = invent(chance)
        programs[turn](path, facts, truth, rate)
        write_labels(path, truth, INVOICE, chance)


if __name__ == "__main__":
    main()
