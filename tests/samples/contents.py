"""What the drawn documents say. Every business and person here is made up."""

import random
import tomllib
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

KINDS: dict[str, Any] = tomllib.loads(Path(__file__).with_name("kinds.toml").read_text())
LANGUAGES = 6

# Wordings are written as in kinds.toml.
FIRMS = "Northgate Timber|Pinewick Studio|Harlow Bay|Copperleaf|Velmora|Brandt & Okafor|Alto Rivo"
FORMS = "Ltd|Inc.|LLC| / GmbH|AG| / SARL|SAS| / B.V.| / S.L.|S.A.| / S.r.l.|S.p.A.|"
PEOPLE = "Maya Lindqvist|Tomas O'Hara|Inès Duarte|Jan de Wit|Priya Raman|Luca Ferretti|Eva Brück"
STREETS = (
    "# Mill Lane|# Cedar Avenue, Suite 4|# Kingsway / Lindenstraße #|Am Hang #|Berliner Allee #"
    " / # rue des Lilas|# avenue Foch / Molenstraat #|Kerkplein #|De Bleek #"
    " / Calle Mayor #|Avda. del Puerto, # / Via Garibaldi #|Piazza Dante, #"
)
TOWNS = (
    "Leeds LS2 7AB|Bristol BS1 5TR / 50667 Köln|04109 Leipzig / 69003 Lyon|33000 Bordeaux"
    " / 3511 LX Utrecht|9711 AB Groningen / 46002 Valencia|41001 Sevilla"
    " / 40121 Bologna (BO)|10122 Torino"
)
MONTHS = [
    "March / März / mars / maart / marzo / marzo",
    "July / Juli / juillet / juli / julio / luglio",
    "October / Oktober / octobre / oktober / octubre / ottobre",
]
DATES = (
    "{d} {month} {y}|{month} {d}, {y}|{y}-{m:02}-{d:02} / {d:02}.{m:02}.{y}|{d}. {month} {y}"
    " / {d:02}/{m:02}/{y}|{d} {month} {y} / {d:02}-{m:02}-{y}|{d} {month} {y}"
    " / {d:02}/{m:02}/{y}|{d} de {month} de {y} / {d:02}/{m:02}/{y}|{d} {month} {y}"
)
FROM = "From|Supplier / Absender|Aussteller / Émetteur / Van|Afzender / Emisor / Mittente"
COLUMNS = [
    "Description / Bezeichnung / Désignation / Omschrijving / Concepto / Descrizione",
    "Qty / Menge / Qté / Aantal / Cantidad / Q.tà",
    "Unit price / Einzelpreis / Prix unitaire / Stukprijs / Precio / Prezzo",
    "Amount|Total / Gesamt|Betrag / Total HT|Montant / Totaal|Bedrag / Importe|Total / Importo",
]
SUMS = [
    (
        "Subtotal|Net total / Nettobetrag|Zwischensumme / Total HT / Subtotaal|Totaal excl. btw"
        " / Base imponible / Imponibile"
    ),
    (
        "VAT 20%|Tax (20%) / zzgl. 19 % MwSt.|Umsatzsteuer 19 % / TVA 20 % / Btw 21%"
        " / IVA (21%) / IVA 22%"
    ),
    (
        "Total|Amount due|Total to pay / Gesamtbetrag|Rechnungsbetrag / Total TTC|Net à payer"
        " / Totaal|Te betalen / Total|Total a pagar / Totale|Totale documento"
    ),
]
RATES = [20, 19, 20, 21, 21, 22]
GOODS = "Oak panel 18 mm|Hinge set 4 x 35|Design work|Toner TN-2420|Cable 3 m|Linen 140 cm"
TOPICS = "Safe Lifting Level 2|Advanced Welding|Food Hygiene|Data Protection Basics"
CITIES = "Lyon|Utrecht|Bologna|Bremen|Porto|Leeds Central|San Sebastián"

NUMBER, DATE, TEXT = {"type": "number"}, {"type": "string", "format": "date"}, {"type": "string"}


@dataclass
class Party:
    heading: str
    name: str
    address: list[str]


@dataclass
class Content:
    """One document, before it is laid out."""

    title: str
    issuer: Party
    contact: list[str]
    addressee: Party | None = None
    facts: list[tuple[str, str]] = field(default_factory=list)
    table: list[list[str]] = field(default_factory=list)
    sums: list[tuple[str, str]] = field(default_factory=list)
    # For each field, its three names, its schema and its right value.
    truth: list[tuple[list[str], dict[str, str], Any]] = field(default_factory=list)


class Writer:
    """Makes up one document in one language."""

    def __init__(self, language: int, chance: random.Random) -> None:
        self.language, self.chance = language, chance
        self.date_style = self.word(DATES)
        self.currency = "GBP" if language == 0 else "EUR"
        self.money_style = self.word("{}|£{}|GBP {} / {} €|{} EUR / {} € / € {} / {} € / € {}|{}")
        self.firms = chance.sample(FIRMS.split("|"), 2)
        self.cities = chance.sample(CITIES.split("|"), 2)
        self.people = chance.sample(PEOPLE.split("|"), 3)

    def word(self, wordings: str) -> str:
        own = wordings.split(" / ")
        return self.chance.choice(own[self.language % len(own)].split("|"))

    def number(self, cents: int) -> str:
        marks = [",.", ".,", " ,", ".,", ".,", ".,"][self.language]
        return f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))

    def party(self, heading: str, is_person: bool) -> Party:
        name = self.people.pop() if is_person else f"{self.firms.pop()} {self.word(FORMS)}".strip()
        street = self.word(STREETS).replace("#", str(self.chance.randint(2, 180)))
        return Party(self.word(heading), name, [street, self.word(TOWNS)])

    def value(self, sort: str) -> tuple[str, dict[str, str], Any]:
        """As it is printed, its schema, and as it is meant."""
        chance = self.chance
        if sort == "date":
            month = chance.randrange(3)
            day = date(2025, [3, 7, 10][month], 1) + timedelta(chance.randrange(28))
            name = self.word(MONTHS[month])
            text = self.date_style.format(d=day.day, m=day.month, y=day.year, month=name)
            return text, DATE, day.isoformat()
        if sort == "amount":
            cents = chance.randint(2_000, 480_000)
            return self.money_style.format(self.number(cents)), NUMBER, cents / 100
        if sort == "count":
            count = chance.randint(4, 60)
            return str(count), NUMBER, count
        if sort in ("person", "city"):
            text = (self.people if sort == "person" else self.cities).pop()
            return text, TEXT, text
        serial = chance.randint(10_000, 99_999)
        account = f"{chance.randrange(10**17, 10**18)}"
        iban = f"DE{98 - int(account + '131400') % 97:02}{account}"
        text = {
            "code": chance.choice([f"A-{serial}", f"2025/{serial}", f"{serial}7", f"KX{serial}"]),
            "digits": str(serial),
            "letters": "".join(chance.sample("BCDFGHJKLMNPQRTVWXZ23479", 6)),
            "iban": " ".join(iban[at : at + 4] for at in range(0, len(iban), 4)),
            "time": f"{chance.randint(5, 22):02}:{chance.randrange(60):02}",
            "seat": f"{chance.randint(1, 60)}{chance.choice('ABCD')}",
            "topic": self.word(TOPICS),
        }[sort]
        return text, TEXT, text

    def write(self, kind: dict[str, Any]) -> Content:
        issuer = self.party(kind.get("from", FROM), is_person=False)
        domain = issuer.name.split()[0].lower()
        contact = [f"Tel. +44 20 7946 0{self.chance.randint(100, 999)}", f"info@{domain}.example"]
        content = Content(self.word(kind["title"]), issuer, contact[: self.chance.randint(0, 2)])

        def expect(names: str | None, schema: dict[str, str], value: object) -> None:
            if names:
                content.truth.append((names.split(), schema, value))

        expect(kind["issuer"], TEXT, issuer.name)
        if "addressee" in kind:
            content.addressee = self.party(kind["to"], kind.get("is_personal", False))
            expect(kind["addressee"], TEXT, content.addressee.name)
            expect(kind.get("addressee_address"), TEXT, ", ".join(content.addressee.address))
        for fact in kind["facts"]:
            text, schema, value = self.value(fact["value"])
            content.facts.append((self.word(fact["label"]), text))
            expect(fact.get("names"), schema, value)
        if kind.get("has_entries"):
            entries = [self.word(FIRMS) for _ in range(4)]
            content.table = [
                [f"{self.value('date')[0]} {it}", self.value("amount")[0]] for it in entries
            ]
        if "sums" in kind:
            net = self.add_items(content)
            tax = round(net * RATES[self.language] / 100)
            for label, names, cents in zip(SUMS, kind["sums"], [net, tax, net + tax], strict=True):
                content.sums.append((self.word(label), self.money_style.format(self.number(cents))))
                expect(names, NUMBER, cents / 100)
            expect(kind.get("currency"), TEXT, None if self.money_style == "{}" else self.currency)
        expect(kind.get("absent"), NUMBER, None)
        return content

    def add_items(self, content: Content) -> int:
        """Adds a table of items, and gives their sum in cents."""
        content.table, net = [[self.word(column) for column in COLUMNS]], 0
        for name in self.chance.sample(GOODS.split("|"), self.chance.randint(1, 4)):
            count, price = self.chance.randint(1, 12), self.chance.randint(150, 42_000)
            content.table.append([name, str(count), self.number(price), self.number(count * price)])
            net += count * price
        return net
