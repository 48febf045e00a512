"""Composes an invoice from the blocks that its family in invoice_layouts.toml names."""

import random
import re
from itertools import accumulate
from pathlib import Path
from typing import Any

from invoice_facts import Invoice
from invoice_sheet import Cell, Line, Sheet, grid, pair, plain

MAIN = ["invoice_number", "date", "due_date"]
EXTRAS = ["order_number", "customer_number", "contract", "order_date", "delivery_date", "period"]
EXTRAS += ["terms", "clerk", "paid_date", "next_date", "payment_reference"]
WIDTHS = {
    "position": 5,
    "code": 12,
    "day": 16,
    "description": 36,
    "quantity": 10,
    "unit_price": 15,
    "percent": 9,
}
Lines = list[Line]


class Blocks(Invoice):
    def __init__(self, chance: random.Random, family: dict[str, Any]) -> None:
        super().__init__(chance, family)
        self.colon = chance.choice(["", ":", " :" if self.language == 2 else ":"])
        self.case = str.upper if self.odds(0.18) else str
        self.dot = chance.choice([" · ", " | ", " - ", ", ", " • "])
        self.is_ruled, self.is_signed = self.odds(0.7), self.odds(0.7)
        self.listed: set[str] = set()
        self.has_strip = any("strip" in row.replace("sum_strip", "") for row in family["rows"])

    def block(self, options: str) -> Lines:
        name, _, scale = self.chance.choice(options.split("|")).partition("*")
        lines: Lines = getattr(self, name)() if hasattr(Blocks, name) else plain(self.say(name))
        if scale and lines:
            text = str(lines[0].cells)
            text = text.upper() if name == "title" and self.odds(0.5) else text
            lines[0] = Line(text, float(scale) * self.chance.uniform(0.9, 1.1), self.odds(0.8))
        return lines

    def head(self, key: str) -> str:
        return self.case(self.label(key)) + self.colon

    def tagged(self, key: str) -> str:
        return self.texts[key] and f"{self.label(key)}{self.colon} {self.say(key)}"

    def joined(self, *texts: str) -> str:
        return self.dot.join(filter(None, texts))

    def figure(self, key: str) -> str:
        text = self.say(key)
        return text if self.is_signed or key == "total" else self.number(self.cents[key])

    def price(self, cents: int) -> str:
        return self.money(cents) if self.is_signed else self.number(cents)

    def postal(self, party: str) -> list[str]:
        self.say(f"{party}_address")
        return self.addresses[f"{party}_address"]

    def logo(self) -> Lines:
        return [Line(self.say("logo"), self.chance.uniform(1.4, 2.4), self.odds(0.7))]

    def platform(self) -> Lines:
        return [Line(self.say("stem").lower() + ".com", 2, True)]

    def browser(self) -> Lines:
        self.note_date("printed", self.chance.randint(1, 60))
        return [Line(pair(self.fill("{printed}, 1#:2#"), self.fill("{site}/orders")).cells, 0.8)]

    def issuer(self) -> Lines:
        more = [self.say(key) for key in ("tel", "email") if self.odds(0.5)]
        more += [self.tagged("supplier_vat_id")] if self.odds(0.5) else []
        name = Line(self.say("supplier"), is_bold=self.odds(0.6))
        return [name, *plain(*self.postal("supplier"), *more)]

    def letterhead(self) -> Lines:
        name, *rest = self.issuer()
        slogan = plain(self.say("slogan") * self.odds(0.3))
        return [Line(name.cells, self.chance.uniform(1.2, 1.8), True), *slogan, *rest]

    def seller(self) -> Lines:
        self.listed.add("seller")
        return [Line(self.head("supplier"), 0.9, True), *self.issuer()]

    def sender(self) -> Lines:
        text = self.joined(self.say("supplier"), *self.postal("supplier"))
        return [Line(text, 0.7, is_ruled=self.odds(0.4))]

    def addressee(self) -> Lines:
        care = self.say("attention") if not self.is_to_person and self.odds(0.3) else ""
        vat = self.tagged("customer_vat_id") if self.odds(0.3) else ""
        name = Line(self.say("customer"), is_bold=self.odds(0.35))
        return [name, *plain(care, *self.postal("customer"), vat)]

    def billed(self) -> Lines:
        return [Line(self.head("customer"), 0.9, self.odds(0.7)), *self.addressee()]

    def other_party(self) -> Lines:
        return self.billed() if "seller" in self.listed else self.seller()

    def shipped(self) -> Lines:
        same = [self.texts["customer"], *self.addresses["customer_address"]]
        other = [self.say(self.chance.choice(["person", "brand"])), *self.address()]
        return [Line(self.head("ship_to"), 0.9, True), *plain(*(same if self.odds(0.5) else other))]

    def signature(self) -> Lines:
        signer = self.texts["clerk"] * self.has_form
        return [Line(self.say("regards")), Line(""), *plain(signer, self.say("supplier"))]

    def contacts(self) -> Lines:
        return plain(self.joined(*map(self.say, ("tel", "email")), self.tagged("supplier_vat_id")))

    def legal(self) -> Lines:
        first = self.joined(self.say("supplier"), *self.postal("supplier"))
        return plain(first, self.joined(self.say("register"), self.tagged("supplier_vat_id")))

    def bank_details(self) -> list[str]:
        return [self.say("bank"), self.tagged("iban") or self.fill("A/C ########"), self.say("bic")]

    def accounts(self) -> Lines:
        return plain(self.joined(*self.bank_details()))

    def banking(self) -> Lines:
        payee = self.say("payee") if self.odds(0.3) else ""
        return plain(payee, *self.bank_details(), self.tagged("payment_reference"))

    def footer_columns(self) -> list[Lines]:
        officers = [self.say(key) for key in ("director", "register") if self.has_form]
        return [
            plain(self.say("supplier"), *self.postal("supplier")),
            plain(self.say("tel"), self.say("email")),
            plain(*officers, self.tagged("supplier_vat_id")),
            plain(*self.bank_details()),
        ]

    def pairs(self, keys: list[str], most: int = 8) -> list[tuple[str, str]]:
        """Facts that no list has given yet, with their labels."""
        keys = [key for key in keys if self.texts[key] and key not in self.listed][:most]
        if self.odds(0.35):
            self.chance.shuffle(keys)
        self.listed.update(keys)
        return [(self.head(key), self.say(key)) for key in keys]

    def references(self, most: int = 8) -> list[tuple[str, str]]:
        main = [key for key in MAIN if key not in self.truth or self.odds(0.4)]
        main = [key for key in main if key != "due_date" or self.odds(0.8)]
        extras = [key for key in [*EXTRAS, "currency"] if self.odds(0.6 if key in EXTRAS else 0.1)]
        return self.pairs(main + extras, most)

    def meta(self) -> Lines:
        align = self.chance.choice("<>")
        return [pair(*each, 0.48, align) for each in self.references(3 if self.has_strip else 8)]

    def extras(self) -> Lines:
        return plain(*map(" ".join, self.pairs(EXTRAS, 4)))

    def visit(self) -> Lines:
        return [pair(*each, 0.48, "<") for each in self.pairs(["room", "start", "end"])]

    def inline(self) -> Lines:
        return plain(*map(" ".join, self.references(6)))

    def stacked(self) -> Lines:
        return [line for name, text in self.references(5) for line in grid([[name], [text]])]

    def strip(self) -> Lines:
        rows = [list(row) for row in zip(*self.references(5), strict=True)]
        return grid(rows, self.chance.choice("<<^"), self.is_ruled)

    def top_total(self) -> Lines:
        key = self.chance.choice(["total", "amount_due"])
        return [Line(pair(self.head(key), self.say(key), 0.55).cells, 1.15, True)]

    def history(self) -> Lines:
        last = round(self.cents["total"] * self.chance.uniform(0.6, 1.5))
        rows = [("previous", last), ("settled", -last)]
        return [pair(self.label(key), self.money(cents)) for key, cents in rows]

    def remittance(self) -> Lines:
        keys = [key for key in ("customer", *MAIN[::2], "amount_due") if self.texts[key]]
        rows = [[self.label(key) for key in keys], [self.say(key) for key in keys]]
        return [Line("", is_ruled=True), *grid(rows), *plain(self.say("payee"))]

    def pay(self) -> Lines:
        if self.is_paid:
            self.texts["due_date"] = ""
        return plain(self.fill(self.pick("pay")))

    def notes(self) -> Lines:
        shares = {"exempt": 0.7 * self.is_exempt, "restated": 0.1, "small_print": 0.6}
        return plain(*(self.say(key) for key in shares if self.odds(shares[key])), scale=0.9)

    def table(self) -> list[Lines]:
        """The head, and then the lines of each item."""
        is_simple = all(item.quantity == 1 for item in self.items) and self.odds(0.5)
        keys = ["position"] * self.odds(0.35) + ["code"] * (
            self.trade == "goods" and self.odds(0.5)
        )
        keys += ["day"] * (self.trade == "stay" or self.trade == "services" and self.odds(0.15))
        middle = ["quantity", "description"] if self.odds(0.2) else ["description", "quantity"]
        keys += ["description"] if is_simple else [*middle, "unit_price"]
        keys += ["percent"] * (len(self.by_rate) > 1 or self.odds(0.25)) + ["amount"]
        edges = [0, *accumulate(WIDTHS.get(key, 16) for key in keys)]
        lefts = keys[: keys.index("description") + 1]

        def cells(texts: dict[str, str]) -> list[Cell]:
            return [
                (texts.get(key, ""), a / edges[-1], b / edges[-1], "<" if key in lefts else ">")
                for key, a, b in zip(keys, edges, edges[1:], strict=False)
            ]

        rows = [[Line(cells({key: self.case(self.label(key)) for key in keys}), 1, True, True)]]
        price = self.price if self.odds(0.6) else self.number
        unit = f" {self.say('unit')}" * self.odds(0.2)
        has_details, is_ruled = self.odds(0.3), self.odds(0.3)
        self.truth["items"] = []
        for at, item in enumerate(self.items, 1):
            self.note_date("day", min(at - 4, 0))
            texts = {
                "position": str(at),
                "code": self.fill("^^-####"),
                "day": self.texts["day"],
                "description": item.description,
                "quantity": self.short(item.quantity) + unit,
                "unit_price": price(item.cents),
                "percent": f"{self.short(item.rate)}%",
                "amount": price(item.amount),
            }
            rows.append([Line(cells(texts))])
            if has_details:
                rows[-1].append(Line(cells({"description": self.say("detail")}), 0.85))
            rows[-1][-1].is_ruled = is_ruled or self.is_ruled and at == len(self.items)
            self.truth["items"].append(item.label(has_quantity=not is_simple))
        return rows

    def tax_rows(self) -> list[tuple[str, str]]:
        if self.is_exempt and self.odds(0.65):
            return []
        rows, wording = [], self.pick("included" if self.is_gross else "rate", "labels")
        for rate, (net, tax) in self.by_rate.items():
            self.texts |= {"rate": self.short(rate) + "%", "base": self.price(net)}
            rows.append((self.fill(wording), self.price(tax)))
            if self.code == "IN" and self.texts["vat"] == "GST" and tax % 2 == 0:
                rows = [(f"{part}GST {rate / 2:g}%", self.price(tax // 2)) for part in "CS"]
        self.say("tax")
        return rows + [(self.label("tax"), self.figure("tax"))] * (len(rows) > 1 and self.odds(0.6))

    def sum_rows(self) -> tuple[list[tuple[str, str]], int]:
        """The labelled sums, and which is the total."""
        rows, taxes = [], self.tax_rows()
        if self.adjustments or self.is_gross and self.odds(0.4):
            rows.append((self.label("subtotal"), self.price(self.subtotal)))
        rows += [(self.label(x.description), self.price(x.amount)) for x in self.adjustments]
        if self.odds(0.35 if rows or self.is_gross or not taxes else 0.95):
            name = self.label("base" if self.is_gross or rows else "net")
            (taxes if self.is_gross else rows).insert(len(rows), (name, self.figure("net")))
        rows += [] if self.is_gross else taxes
        at, paid = len(rows), self.cents["paid"]
        key = "amount_due" if not paid and self.odds(0.25) else "total"
        self.say(key)
        rows += [(self.label(key), self.figure("total")), *(taxes if self.is_gross else [])]
        if key == "total" and self.odds(0.65 if self.is_paid else 1 if paid else 0.15):
            name = self.label("deposit" if paid and not self.is_paid else "paid")
            rows += [(name, self.price(self.chance.choice([paid, -paid])))] * (paid > 0)
            rows.append((self.label("amount_due"), self.figure("amount_due")))
        return rows, at

    def sums(self) -> Lines:
        rows, at = self.sum_rows()
        align, lines = self.chance.choice("<>"), []
        for n, (name, text) in enumerate(rows):
            is_bare = n == at == len(rows) - 1 and self.odds(0.08)
            name = "" if is_bare else self.case(name) + self.colon
            lines.append(Line([(name, 0, 0.62, align), (text, 0.62, 1, ">")]))
        stressed = lines[self.chance.choice([at, at, at if self.is_gross else -1])]
        stressed.is_bold, stressed.scale = self.odds(0.8), self.chance.choice([1, 1, 1.2])
        lines[at - 1].is_ruled = self.is_ruled
        return lines

    def sum_strip(self) -> Lines:
        return grid([list(row) for row in zip(*self.sum_rows()[0], strict=True)], ">", True)

    def tax_table(self) -> Lines:
        return [] if self.is_exempt else grid(self.rate_table(self.by_rate), ">", self.is_ruled)


def columns(blocks: Blocks, row: str) -> list[tuple[Lines, float, float, str]]:
    if row == "columns":
        edges = [0, 0.25, 0.48, 0.72, 1.02]
        parts = zip(blocks.footer_columns(), edges, edges[1:], strict=False)
        return [(lines, start, end - 0.02, "<") for lines, start, end in parts]
    found = []
    for start, end, align, names in re.findall(r"(\d+)-(\d+)([<^>]) ([^;]+)", row):
        said = filter(None, map(blocks.block, names.split()))
        lines = [line for part in said for line in [*part, Line("", 0.5)]]
        found.append((lines, int(start) / 100, int(end) / 100, align))
    return found


def draw_invoice(path: Path, family: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    blocks = Blocks(chance, family)
    face = chance.choices(["Helvetica", "Times-Roman", "Courier"], [15, 4, 1])[0]
    width, height = (612, 792) if blocks.code == "US" else (595, 842)
    size = chance.uniform(8, 10.5) - (face == "Courier")
    sheet = Sheet(width, height, chance.uniform(32, 66), face, size, chance.uniform(1.2, 1.55))
    gap, bottom = chance.uniform(6, 24), height - 115
    sheet.top = chance.choice([30, 40, 55, 90])

    def put(row: list[tuple[Lines, float, float, str]], top: float) -> None:
        ends = [top]
        for column in row:
            sheet.top = top
            sheet.put(*column)
            ends.append(sheet.top)
        sheet.top = max(ends)

    def turn_page() -> None:
        sheet.page, sheet.top = sheet.page + 1, 40
        sheet.put([*blocks.block("numbered|logo|-"), Line("")])

    for text in family["rows"]:
        if text == "items":
            head, *items = blocks.table()
            sheet.put(head)
            for at, lines in enumerate(items):
                if at and sheet.top + sheet.depth(lines) > bottom:
                    so_far = blocks.price(sum(item.amount for item in blocks.items[:at]))
                    sheet.put([pair(blocks.label("carried"), so_far)] * blocks.odds(0.5), 0.55)
                    turn_page()
                    sheet.put(head)
                sheet.put(lines)
        else:
            row = columns(blocks, text)
            if sheet.top + max(sheet.depth(*column[:3]) for column in row) > bottom + 15:
                turn_page()
            put(row, sheet.top)
        sheet.top += gap
    foot, pages = columns(blocks, chance.choice(family["foot"])), sheet.page + 1
    sheet.size, sheet.leading, is_numbered = size * 0.76, 1.2, pages > 1 or blocks.odds(0.4)
    for sheet.page in range(pages):
        put(foot, height - 88)
        blocks.texts |= {"at": str(sheet.page + 1), "pages": str(pages)}
        put([(plain(blocks.say("page") * is_numbered), 0, 1, ">")], height - 26)
    sheet.save(path)
    return labels(blocks, " ".join(text[-1] for text in sheet.texts))


def labels(blocks: Blocks, printed: str) -> dict[str, Any]:
    """Null for what the page lacks. What a reader could take two ways is left out."""
    lacking = [*MAIN, "customer", "tax", "order_number", "customer_number", "iban"]
    lacking += ["supplier_vat_id", "supplier_address", "customer_address", "delivery_date"]
    truth = dict.fromkeys([*lacking, "payment_reference"]) | blocks.truth
    if blocks.is_paid and "paid" in truth:
        truth.setdefault("amount_due", None)
    if "supplier" not in truth and ("logo" in truth or blocks.texts["site"] not in printed):
        truth["supplier"] = truth.get("logo")
    if blocks.texts["sign"].strip() in printed or blocks.texts["currency"] in printed:
        truth["currency"] = blocks.texts["currency"]
    if blocks.is_exempt and truth["tax"] is None and "0%" in printed.split():
        del truth["tax"]
    # Some registers' numbers pass for a tax number.
    if "register" in truth and truth["supplier_vat_id"] is None:
        del truth["supplier_vat_id"]
    return truth
