"""Composes a till receipt from the blocks that its family in invoice_layouts.toml names."""

import random
from pathlib import Path
from typing import Any

from invoice_facts import Facts, Item
from invoice_sheet import Line, Sheet, grid, pair, plain


class Till(Facts):
    def __init__(self, chance: random.Random, family: dict[str, Any]) -> None:
        super().__init__(chance, chance.choice(family["countries"].split()))
        self.case = str.upper if self.odds(0.55) else str
        self.dates, self.place = self.pick("till_dates"), self.address()
        self.note("merchant", self.case(self.say("shop")))
        for key, days, share in [("date", 0, 0.96), ("later", 30, 1), ("long_ago", -500, 1)]:
            self.note_date(key, days, share)
        self.is_gross, self.is_cash = self.code not in ("US", "IN"), self.odds(0.4)
        rates = self.country["rates"][: chance.randint(1, 1 + self.is_gross)]
        self.items = []
        for _ in range(chance.choice([1, 2, 2, 3, 4, 5, 7, 11])):
            cents = chance.randint(6, 150) * 10 - chance.choice([0, 1, 1, 5])
            many = chance.choice([1, 1, 1, 1, 2, 3])
            self.items.append(Item(self.case(self.say("food")), many, cents, chance.choice(rates)))
        self.subtotal = sum(item.amount for item in self.items)
        self.coupons = [Item("discount", 1, -self.subtotal // 10, rates[0])]
        self.coupons *= len(rates) == 1 and self.odds(0.2)
        self.by_rate = self.taxes(self.items + self.coupons, self.is_gross)
        self.total = sum(map(sum, self.by_rate.values()))
        self.has_tips = family.get("tips", False) and not self.is_cash
        self.texts |= {"time": self.fill("1#:3#"), "fee": self.money(50000)}
        self.texts["count"] = f"{sum(item.quantity for item in self.items):g}"
        self.price = self.money if self.odds(0.3) else self.number
        self.truth = dict.fromkeys(["merchant", "date", "tax", "payment_method"])

    def block(self, options: str) -> list[Line]:
        name = self.chance.choice(options.split("|"))
        if hasattr(Till, name):
            return list(getattr(self, name)())
        return plain(self.case(self.say(name)))

    def row(self, key: str, cents: int) -> Line:
        return pair(self.case(self.label(key)), self.price(cents), 0.66)

    def name(self) -> list[Line]:
        return [Line(self.say("merchant"), self.chance.choice([1, 1.3, 1.7]), self.odds(0.6))]

    def operator(self) -> list[Line]:
        return plain(self.case(self.say("director")))

    def location(self) -> list[Line]:
        return plain(*map(self.case, self.place), self.say("tel") * self.odds(0.7))

    def ids(self) -> list[Line]:
        number = self.say("vat_id")
        return plain(number and f"{self.label('supplier_vat_id')} {number}")

    def savings(self) -> list[Line]:
        return [self.row("savings", -sum(x.amount for x in self.coupons) or self.total // 7)]

    def tips(self) -> list[Line]:
        shares = (15, 18, 20) if self.code == "US" and not self.has_tips else ()
        return plain(*(f"{n}% tip: {self.money(self.total * n // 100)}" for n in shares))

    def slip(self) -> list[Line]:
        if self.is_cash or not self.truth["payment_method"]:
            return []
        texts = plain(*dict.fromkeys(self.say("slip") for _ in range(3)))
        return [*texts, pair(self.label("charge"), self.money(self.total))]

    def tax_table(self) -> list[Line]:
        return grid(self.rate_table(self.by_rate), ">")

    def goods(self) -> list[Line]:
        style = self.chance.choice(["before", "under", "under", "columns"])
        has_classes, has_codes, lines = self.odds(0.4), self.odds(0.2), []
        self.truth["items"] = []
        for item in self.items:
            name, amount = item.description, self.number(item.amount)
            amount += f" {'AB'[list(self.by_rate).index(item.rate)]}" * has_classes
            each = f"{item.quantity} x {self.number(item.cents)}"
            label = item.label(has_quantity=style != "under" or item.quantity > 1)
            if style == "before":
                lines.append(pair(f"{item.quantity} {name}", amount, 0.72))
                del label["unit_price"]
            elif style == "columns":
                lines.append(
                    Line([(name, 0, 0.45, "<"), (each, 0.45, 0.75, ">"), (amount, 0.75, 1, ">")])
                )
            else:
                lines.append(pair(self.fill("####### ") * has_codes + name, amount, 0.75))
                lines += [Line([(each, 0.08, 1, "<")])] * (item.quantity > 1)
            self.truth["items"].append(label)
        return lines

    def sums(self) -> list[Line]:
        has_subtotal = bool(self.coupons) or not self.is_gross or self.odds(0.25)
        lines = [self.row("subtotal", self.subtotal)] * has_subtotal
        lines += [self.row("discount", coupon.amount) for coupon in self.coupons]
        taxes = []
        if not self.is_gross or self.odds(0.35):
            self.truth["tax"] = sum(tax for _, tax in self.by_rate.values()) / 100
            for rate, (net, tax) in self.by_rate.items():
                self.texts |= {"rate": f"{self.short(rate)}%", "base": self.number(net)}
                taxes.append(self.row("included" if self.is_gross else "rate", tax))
        lines += [] if self.is_gross else taxes
        if self.is_cash and self.code in ("CH", "NL", "AU", "IN") and self.total % 5:
            lines.append(self.row("rounding", round(self.total / 5) * 5 - self.total))
            self.total = round(self.total / 5) * 5
        if self.has_tips and self.odds(0.6):
            tip = (self.total // 700 + 1) * 100
            lines += [self.row("charge", self.total), self.row("tip", tip)]
            self.total += tip
        total = self.row("till_total", self.total)
        total.scale, total.is_bold = self.chance.choice([1, 1, 1.35]), self.odds(0.6)
        self.truth["total"] = self.total / 100
        lines += [total, *(taxes if self.is_gross else [])]
        if self.odds(0.9):
            means = self.case(self.label("cash" if self.is_cash else "card"))
            note = self.chance.choice([1, 500, 1000, 2000, 5000]) if self.is_cash else 1
            given = -(-self.total // note) * note
            self.truth["payment_method"] = means
            lines.append(pair(means, self.price(given)))
            lines += [self.row("change", given - self.total)] * (self.is_cash or self.odds(0.2))
        return lines


def draw_receipt(path: Path, family: dict[str, Any], chance: random.Random) -> dict[str, Any]:
    till = Till(chance, family)
    face = chance.choice(["Courier", "Courier", "Helvetica"])
    width = chance.choice([200, 227, 227])
    sheet = Sheet(width, 0, 12, face, chance.uniform(7.5, 9), chance.uniform(1.1, 1.4), 16)
    rule = chance.choice([Line("-" * 36), Line("=" * 36), Line(""), Line("", 0.3, is_ruled=True)])
    for names, align in [
        (family["head"], "^^^<"),
        ("goods", "<"),
        ("sums", "<"),
        (family["tail"], "^^<"),
    ]:
        side = chance.choice(align)
        for name in names.split():
            sheet.put(till.block(name) + [Line("", 0.6)] * till.odds(0.3), align=side)
        sheet.put([rule], align="^")
    sheet.height = sheet.top + 20
    sheet.save(path)
    return till.truth
