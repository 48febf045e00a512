"""What a drawn invoice or receipt says. Every business and person here is made up."""

import random
import re
import string
import tomllib
import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

WORDS: dict[str, Any] = tomllib.loads(
    Path(__file__).with_name("invoice_words.toml").read_text("utf-8")
)
SLOT = re.compile(r"\{(\w+)\}")


@dataclass
class Item:
    description: str
    quantity: float
    cents: int
    rate: float

    @property
    def amount(self) -> int:
        return round(self.quantity * self.cents)

    def label(self, has_quantity: bool) -> dict[str, Any]:
        counted = {"quantity": self.quantity, "unit_price": self.cents / 100}
        whole = {"description": self.description, "amount": self.amount / 100}
        return whole | counted if has_quantity else whole


class Facts:
    """Notes a fact in `truth` when it is put into words, so labels follow from what is printed."""

    def __init__(self, chance: random.Random, country: str, language: int | None = None) -> None:
        self.chance, self.code, self.country = chance, country, WORDS["countries"][country]
        self.language: int = self.country["language"] if language is None else language
        self.texts: dict[str, str] = {}
        self.values: dict[str, Any] = {}
        self.truth: dict[str, Any] = {}
        self.day = date(2016, 1, 1) + timedelta(chance.randrange(3900))
        self.texts["year"] = str(self.day.year)
        self.note("currency", self.pick("currency"))
        self.texts |= {key: self.pick(key) for key in ("vat", "title", "sign")}
        self.dates, self.marks, self.priced = map(self.pick, ("dates", "marks", "money"))

    def odds(self, share: float) -> bool:
        return self.chance.random() < share

    def pick(self, key: str, table: str = "words") -> str:
        """One of the wordings whose facts are all at hand."""
        own = self.country if table == "words" else self.country.get(table, {})
        languages = own.get(key, WORDS[table].get(key, "")).split(" / ")
        options = languages[self.language % len(languages)].split("|")
        usable = [o for o in options if all(self.texts.get(s) != "" for s in SLOT.findall(o))]
        return str(self.chance.choice(usable or [""]))

    def fill(self, wording: str) -> str:
        pools = {"#": string.digits, "^": string.ascii_uppercase, "~": "#"}
        wording = re.sub("[#^~]", lambda hit: self.chance.choice(pools[hit[0]]), wording)
        return SLOT.sub(lambda hit: self.say(hit[1]), wording)

    def say(self, key: str) -> str:
        if key in self.values:
            self.truth[key] = self.values[key]
        return self.texts[key] if key in self.texts else self.fill(self.pick(key))

    def label(self, key: str) -> str:
        return self.fill(self.pick(key, "labels"))

    def note(self, key: str, text: str, value: Any = None) -> None:
        self.texts[key] = text
        if text:
            self.values[key] = text if value is None else value

    def note_date(self, key: str, days: int, share: float = 1) -> None:
        day = self.day + timedelta(days)
        month = self.pick("months").split()[day.month - 1]
        form = self.dates.replace("%B", month).replace("%b", month[:3]).replace("%e", str(day.day))
        self.note(key, day.strftime(form) if self.odds(share) else "", day.isoformat())

    def number(self, cents: int) -> str:
        return f"{cents / 100:,.2f}".translate(str.maketrans(",.", self.marks))

    def short(self, value: float) -> str:
        return f"{value:g}".replace(".", self.marks[1])

    def money(self, cents: int) -> str:
        return "-" * (cents < 0) + self.fill(self.priced).replace("0", self.number(abs(cents)))

    def address(self) -> list[str]:
        town = self.say("towns")
        self.texts.setdefault("city", re.split(r"[\[\]]", town)[1])
        return [self.say("street"), re.sub(r"[\[\]]", "", town)]

    def iban(self) -> str:
        if not (account := self.say("account")):
            return ""
        check = 98 - int("".join(str(int(c, 36)) for c in f"{account}{self.code}00")) % 97
        whole = f"{self.code}{check:02}{account}"
        return " ".join(re.findall(".{1,4}", whole)) if self.odds(0.7) else whole

    def taxes(self, items: list[Item], is_gross: bool) -> dict[float, tuple[int, int]]:
        """The net amount and the tax at each rate."""
        found = {}
        for rate in dict.fromkeys(item.rate for item in items):
            amount = sum(item.amount for item in items if item.rate == rate)
            tax = round(amount * rate / (100 + rate * is_gross))
            found[rate] = (amount - tax * is_gross, tax)
        return found

    def rate_table(self, by_rate: dict[float, tuple[int, int]]) -> list[list[str]]:
        sums = [(f"{self.short(rate)}%", net, tax) for rate, (net, tax) in by_rate.items()]
        whole = sum(row[1] for row in sums), sum(row[2] for row in sums)
        sums += [(self.label("gross"), *whole)] * (len(sums) > 1 and self.odds(0.6))
        self.truth["tax"] = whole[1] / 100
        head = ["%", self.label("base"), self.say("vat"), self.label("gross")]
        return [head] + [[name, *map(self.number, (a, b, a + b))] for name, a, b in sums]


class Invoice(Facts):
    def __init__(self, chance: random.Random, family: dict[str, Any]) -> None:
        country = chance.choice(family["countries"].split())
        in_english = country in ("DE", "NL", "CH", "FR") and chance.random() < 0.12
        super().__init__(chance, country, 0 if in_english else None)
        self.trade = chance.choice(family["trade"].split("|"))
        self.is_paid = self.odds(family.get("paid", 0.1))
        self.is_gross = country != "US" and self.odds(family.get("gross", 0.05))
        self.invent_parties(self.odds(family.get("person", 0.03)))
        self.invent_references()
        self.invent_sums()
        self.truth.clear()

    def invent_parties(self, is_person: bool) -> None:
        brand = self.say("person" if is_person else "hotel" if self.trade == "stay" else "brand")
        self.has_form = not is_person and self.odds(0.75)
        stem = self.say("brand") if self.has_form and self.odds(0.1) else brand
        self.note("supplier", stem + self.say("form") * self.has_form)
        self.note("logo", brand.upper() if self.odds(0.3) else brand)
        site = re.sub("[^a-z]", "", unicodedata.normalize("NFD", brand.lower()))
        self.texts["site"] = f"{site[:18]}.{self.chance.choice(['com', 'net', self.code.lower()])}"
        is_abroad = self.odds(0.15)
        home = self.chance.choice(list(WORDS["countries"])) if is_abroad else self.code
        buyer = Facts(self.chance, home)
        self.is_to_person = self.odds(0.6 if self.is_gross or self.trade == "supply" else 0.2)
        firm = buyer.say("brand") + buyer.say("form") * self.odds(0.8)
        self.note("customer", buyer.say("person") if self.is_to_person else firm)
        self.addresses = {}
        for key, party in [("supplier_address", self), ("customer_address", buyer)]:
            lines = party.address() + [party.say("country")] * (is_abroad or self.odds(0.2))
            self.addresses[key] = lines
            self.note(key, ", ".join(lines))
        self.note("supplier_vat_id", self.say("vat_id") * self.odds(0.85))
        self.note("customer_vat_id", buyer.say("vat_id") * (not self.is_to_person))
        self.note("iban", self.iban())
        self.note("register", self.say("register"))
        if not self.has_form:
            self.texts["trading"] = ""
        self.texts["bank_code"] = self.fill(f"^^^^{self.code}^#")

    def invent_references(self) -> None:
        between = self.chance.randint
        for key, form, share in [
            ("invoice_number", "numbers", 0.96),
            ("order_number", "orders", 0.7 if self.trade == "goods" else 0.25),
            ("customer_number", "references", 0.5),
            ("contract", "references", 0.4),
            ("payment_reference", "orders", 0.25),
        ]:
            self.note(key, self.say(form) * self.odds(share))
        span = self.chance.choice([10, 14, 14, 15, 21, 30, 30, 30, 45, 60])
        self.texts["span"] = "" if self.is_paid else str(span)
        self.note_date("date", 0, 0.98)
        self.note_date("due_date", 0 if self.is_paid else span, 0.2 if self.is_paid else 0.68)
        self.note_date("paid_date", between(0, 3), self.is_paid)
        self.note_date("order_date", -between(7, 30), 0.5)
        self.note_date("delivery_date", -between(0, 6), 0.55 if self.trade == "goods" else 0.1)
        self.note_date("next_date", between(28, 365), 0.4 * (self.trade in ("plans", "supply")))
        self.note_date("soon", 7, not self.is_paid)
        self.note_date("later", between(14, 90))
        self.note_date("long_ago", -between(200, 900))
        start = -between(2, 5) if self.trade == "stay" else self.chance.choice([-31, -35, 0])
        self.note_date("start", start)
        self.note_date("end", 0 if self.trade == "stay" else start + 30)
        has_period = self.trade not in ("goods", "stay") and self.odds(0.6)
        self.texts["period"] = self.fill("{start} - {end}") * has_period
        self.texts["terms"] = self.say("days") * self.odds(0.4)
        self.texts["clerk"] = self.say("person") * self.odds(0.3)
        self.texts["room"] = str(between(101, 640))

    def invent_sums(self) -> None:
        chance, rates = self.chance, self.country["rates"]
        is_mixed = self.code not in ("US", "IN") and self.odds(0.2)
        self.is_exempt = not self.is_gross and self.odds(0.4 if self.code == "US" else 0.13)
        rates = [0] if self.is_exempt else rates[:2] if is_mixed else rates[:1]
        count = chance.choice([1, 1, 1, 2, 2, 3, 3, 4, 5, 7])
        count = chance.randint(14, 32) if self.trade == "goods" and self.odds(0.2) else count
        self.items = []
        for _ in range(count):
            name = self.say(self.trade)
            name = self.fill("{stem} ") + name if self.trade == "goods" and self.odds(0.5) else name
            cents = round(10 ** chance.uniform(2.4, 4.9 if self.trade == "services" else 4.2))
            cents = (cents // 100 + 1) * 100 - chance.choice([0, 0, 0, 1, 5, cents % 100])
            many = [1, 1, 1, 1, 2, 2, 3, 4, 10, 12, 2.5 if self.trade == "services" else 5]
            self.items.append(Item(name, chance.choice(many), cents, chance.choice(rates)))
        self.subtotal = sum(item.amount for item in self.items)
        self.adjustments = []
        if not is_mixed and self.odds(0.17):
            self.adjustments.append(Item("discount", 1, -self.subtotal // 10, rates[0]))
        if self.trade == "goods" and self.odds(0.4):
            self.adjustments.append(Item("shipping", 1, chance.randint(4, 25) * 100 - 5, rates[0]))
        self.by_rate = self.taxes(self.items + self.adjustments, self.is_gross)
        net, tax = (sum(column) for column in zip(*self.by_rate.values(), strict=True))
        total = net + tax
        paid = total if self.is_paid else total // 300 * 100 * self.odds(0.12)
        self.cents = {
            "net": net,
            "tax": tax,
            "total": total,
            "paid": paid,
            "amount_due": total - paid,
        }
        for key, cents in self.cents.items():
            self.note(key, self.money(cents), cents / 100)
        self.texts |= {"fee": self.money(4000), "cash_discount": self.money(total // 50)}
        exchange = chance.uniform(1.05, 1.3)
        other = "USD" if self.values["currency"] == "EUR" else "EUR"
        exchange = exchange if other == "USD" else 0.011 if self.code == "IN" else 1 / exchange
        self.texts["exchange"] = self.short(round(exchange, 4))
        self.texts["foreign"] = f"{other} {self.number(round(total * round(exchange, 4)))}"
