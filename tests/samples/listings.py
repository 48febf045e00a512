"""Draws tables of several kinds and settings, each with its right rows."""

import random
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from layouts import HEIGHT, LEFT, RIGHT, WIDTH, Pen
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

GOODS = [
    "Hex bolt M8 x 40, zinc plated",
    "Cable drum 25 m",
    "Total Care hand soap",
    "Installation of the ventilation unit on the second floor, with all fittings and a test run",
    "Oak shelf",
    "Printer paper A4, 500 sheets",
    "Annual maintenance of two lifts under the framework agreement with the owner",
    "Safety gloves",
    "LED panel 60 x 60",
    "Wall paint, white",
]
PAYEES = ["Card payment Corner Bakery", "Salary Northwind", "City Water", "Rent flat 4", "Transfer"]
FIRST = ["Ana", "Bram", "Chloé", "Dmitri", "Efua", "Farid", "Greta", "Hiro", "Ines", "Jonas"]
LAST = ["Okafor", "van Dijk", "Moreau", "Schneider", "Rossi", "Lindqvist", "Alvarez", "Tanaka"]
PLACES = ["Leeds", "Porto", "Graz", "Ghent", "Turin", "San Diego", "Lyon"]
TEAMS = ["Sales", "Research", "Logistics", "Customer care", "Finance"]
TESTS = ["Haemoglobin", "Glucose, fasting", "Total protein", "Sodium", "Creatinine", "Ferritin"]
SECTIONS = ["Ground floor", "Workshop", "Annex", "North wing"]
# English, German, French and Spanish: the names of a sum and of what is carried over.
SUBTOTAL = ["Subtotal", "Zwischensumme", "Sous-total", "Subtotal"]
TOTAL = ["Total", "Gesamtbetrag", "Total HT", "Total"]
CARRIED = ["Carried forward", "Übertrag", "À reporter", "Suma y sigue"]


@dataclass(frozen=True)
class Column:
    """A column's heads by language, its share of the width, and the field that asks for it."""

    heads: str
    share: float
    name: str = ""
    type: str = "string"


KINDS = {
    "order": [
        Column("Pos|Pos.|N°|Nº", 0.6, type="integer"),
        Column("Description|Bezeichnung|Désignation|Concepto", 4.4, "description"),
        Column("Qty|Menge|Qté|Cantidad", 1.2, "quantity", "number"),
        Column("Unit price|Einzelpreis|Prix unitaire|Precio", 1.8, "unit_price", "number"),
        Column("Amount|Betrag|Montant HT|Importe", 1.8, "amount", "number"),
    ],
    "statement": [
        Column("Date|Datum|Date|Fecha", 1.6, "date", "date"),
        Column("Details|Verwendungszweck|Libellé|Concepto", 3.8, "description"),
        Column("Paid out|Soll|Débit|Débito", 1.5, "debit", "number"),
        Column("Paid in|Haben|Crédit|Abono", 1.5, "credit", "number"),
        Column("Balance|Saldo|Solde|Saldo", 1.7, "balance", "number"),
    ],
    "roster": [
        Column("Name|Name|Nom|Nombre", 3, "employee"),
        Column("Department|Abteilung|Département|Departamento", 2.5, "department"),
        Column("City|Stadt|Ville|Ciudad", 2, "city"),
    ],
    "timesheet": [
        Column("Employee|Mitarbeiter|Salarié|Empleado", 3, "name"),
        Column("Day|Datum|Jour|Fecha", 1.8, "date", "date"),
        Column("Site|Ort|Lieu|Lugar", 1.8, "location"),
        Column("Hours|Stunden|Heures|Horas", 1.2, "hours_worked", "number"),
    ],
    "laboratory": [
        Column("Test|Test|Test|Test", 3, "test"),
        Column("Result|Ergebnis|Résultat|Resultado", 1.5, "result", "number"),
        Column("Unit|Einheit|Unité|Unidad", 1.5, "unit"),
        Column("Reference|Referenz|Référence|Referencia", 2, "reference_range"),
    ],
    "stock": [
        Column("SKU|Art.-Nr.|Réf.|Código", 1.5, "product_code"),
        Column("Product|Artikel|Produit|Producto", 4.5, "product_name"),
        Column("Warehouse|Lager|Dépôt|Almacén", 1.7),
        Column("Quantity|Anzahl|Quantité|Cantidad", 1.4, "count", "integer"),
    ],
    "expenses": [
        Column("Date|Belegdatum|Date|Fecha", 1.6, "spent_on", "date"),
        Column("Claimant|Antragsteller|Demandeur|Solicitante", 2.6, "claimant"),
        Column("Cost centre|Kostenstelle|Centre de coût|Centro de coste", 2.2, "cost_centre"),
        Column("Amount|Betrag|Montant|Importe", 1.5, "cost", "number"),
    ],
    "parcels": [
        Column("Tracking no.|Sendungsnr.|N° de suivi|Nº de envío", 2, "tracking_number"),
        Column("Recipient|Empfänger|Destinataire|Destinatario", 2.8, "recipient"),
        Column("Destination|Zielort|Destination|Destino", 1.8, "destination"),
        Column("Weight|Gewicht|Poids|Peso", 1.3, "weight_kg", "number"),
    ],
    "meters": [
        Column("Meter|Zähler|Compteur|Contador", 1.8, "meter_id"),
        Column("Read on|Ablesedatum|Date du relevé|Fecha de lectura", 2, "reading_date", "date"),
        Column("Location|Standort|Emplacement|Ubicación", 2.2, "site"),
        Column("Consumption|Verbrauch|Consommation|Consumo", 1.8, "usage_kwh", "number"),
    ],
    "payroll": [
        Column("Staff no.|Pers.-Nr.|Matricule|Nº empleado", 1.4, "employee_number"),
        Column("Name|Name|Nom|Nombre", 3, "full_name"),
        Column("Gross pay|Brutto|Salaire brut|Bruto", 1.6, "gross_salary", "number"),
        Column("Net pay|Netto|Net à payer|Neto", 1.6, "net_salary", "number"),
    ],
}


@dataclass(frozen=True)
class Setting:
    """How a table is put on its pages."""

    face: str = "Helvetica"
    size: float = 9
    padding: float = 5
    # Where a row's values stand beside its wrapped text, from 0 at the top to 1 at the bottom.
    drop: float = 0
    head_align: str = ""
    marks: frozenset[str] = field(default_factory=frozenset)


def setting(marks: str, **measures: Any) -> Setting:
    return Setting(marks=frozenset(marks.split()), **measures)


SETTINGS = [
    setting("repeats"),
    setting("grid repeats", padding=8, drop=0.5, head_align="^"),
    setting("carries", face="Times-Roman", size=10, padding=0),
    setting("sections bold repeats", padding=3),
    setting("repeats carries letterhead", face="Courier", size=7.5, padding=0, head_align="<"),
    setting("sections rules", padding=6, drop=1),
    setting("rules carries letterhead", face="Times-Roman", padding=7, drop=0.5),
    setting("sections bold carries repeats", face="Courier", size=7, padding=2, head_align="^"),
    setting("grid bold letterhead", size=8, padding=4, head_align="<"),
    setting("sections repeats", face="Times-Roman", size=10.5, padding=1.5),
]


def values(kind: str, count: int, chance: random.Random) -> list[list[Any]]:
    rows: list[list[Any]] = []
    day, balance = date(2025, 1, 13), 5000.0
    for at in range(count):
        day += timedelta(days=chance.random() < 0.3)
        person = f"{chance.choice(FIRST)} {chance.choice(LAST)}"
        quantity, price = chance.randint(1, 24), chance.randint(50, 40000) / 100
        is_credit = chance.random() < 0.45
        balance = round(balance + (price if is_credit else -price), 2)
        sides = [None, price] if is_credit else [price, None]
        options: dict[str, list[Any]] = {
            "order": [at + 1, chance.choice(GOODS), quantity, price, round(quantity * price, 2)],
            "statement": [day, chance.choice(PAYEES), *sides, balance],
            "roster": [person, chance.choice(TEAMS), chance.choice(PLACES)],
            "timesheet": [person, day, chance.choice(PLACES), quantity / 2],
            "laboratory": [chance.choice(TESTS), price, "mg/dL", f"{quantity} - {quantity * 9}"],
            "stock": [f"K-{1000 + at}", chance.choice(GOODS), chance.choice(PLACES), quantity],
            "expenses": [day, person, chance.choice(TEAMS), price],
            "parcels": [f"RX{48200 + at * 7}DE", person, chance.choice(PLACES), quantity / 4],
            "meters": [f"M{7300 + at * 3}", day, chance.choice(PLACES), price],
            "payroll": [f"E-{210 + at}", person, round(price * 10, 2), round(price * 7, 2)],
        }
        rows.append(options[kind])
    return rows


class Listing:
    """Puts the rows of one table on as many pages as they take."""

    def __init__(self, path: Path, kind: str, how: Setting, language: int) -> None:
        self.canvas = Canvas(str(path), (WIDTH, HEIGHT), invariant=True)
        self.pen = Pen(self.canvas, how.face)
        self.kind, self.columns, self.how, self.language = kind, KINDS[kind], how, language
        unit = (RIGHT - LEFT) / sum(column.share for column in self.columns)
        shares = [column.share for column in self.columns]
        self.edges = [LEFT + unit * sum(shares[:at]) for at in range(len(shares) + 1)]

    def spelled(self, value: Any) -> str:
        if isinstance(value, date):
            return value.strftime(["%d %b %Y", "%d.%m.%Y", "%d/%m/%Y", "%d-%m-%Y"][self.language])
        if isinstance(value, float):
            marks = [",.", ".,", " ,", ".,"][self.language]
            return f"{value:,.2f}".translate(str.maketrans(",.", marks))
        return "" if value is None else str(value)

    def row(self, cells: list[Any], is_head: bool = False, is_bold: bool = False) -> None:
        how, pen = self.how, self.pen
        bold = how.face.removesuffix("-Roman") + "-Bold"
        pen.face = bold if is_bold and "bold" in how.marks else how.face
        spans = list(zip(self.edges, self.edges[1:], strict=False))
        texts = [
            simpleSplit(self.spelled(cell), pen.face, how.size, right - left - 8)
            for cell, (left, right) in zip(cells, spans, strict=True)
        ]
        top, depth, step = pen.top, max(map(len, texts)), how.size * 1.35
        for lines, column, (left, right) in zip(texts, self.columns, spans, strict=True):
            align = ">" if column.type in ("number", "integer") else "<"
            align = (how.head_align or align) if is_head else align
            x = {"<": left + 4, "^": (left + right) / 2, ">": right - 4}[align]
            pen.at(top + how.drop * (depth - len(lines)) * step).lines(x, lines, how.size, align)
        pen.top, pen.face = top + depth * step + how.padding, how.face
        upper, lower = (HEIGHT - y + how.size + how.padding / 2 for y in (top, pen.top))
        if "grid" in how.marks:
            self.canvas.grid(self.edges, [upper, lower])
        elif is_head or "rules" in how.marks:
            self.canvas.line(LEFT, lower, RIGHT, lower)

    def aside(self, label: str, amount: float | None = None) -> None:
        """A line that is no row."""
        cells: list[Any] = [None] * len(self.columns)
        cells[max(range(len(cells)), key=lambda at: self.columns[at].share)] = label
        self.row([*cells[:-1], amount], is_bold=True)

    def head(self) -> None:
        self.row([it.heads.split("|")[self.language] for it in self.columns], True, True)

    def turn_page(self, carried: float | None) -> None:
        if carried is not None:
            self.aside(CARRIED[self.language], carried)
        self.pen.at(810).put(LEFT, "Harbour Works Ltd, 4 Quay Street, Leeds", 7)
        self.pen.put(RIGHT, f"Page {self.canvas.getPageNumber()}", 7, ">")
        self.canvas.showPage()
        self.pen.at(60)
        if "letterhead" in self.how.marks:
            self.pen.put(LEFT, "Harbour Works Ltd", 12)
            self.pen.lines(RIGHT, ["No. 2025-0417", "30.06.2025", ""], 9, ">")
        if "repeats" in self.how.marks:
            self.head()
        if carried is not None:
            self.aside(CARRIED[self.language], carried)

    def draw(self, rows: list[list[Any]]) -> None:
        marks, has_sums = self.how.marks, self.kind in ("order", "timesheet")
        self.pen.lines(LEFT, ["Harbour Works Ltd"], 15)
        self.pen.lines(LEFT, ["4 Quay Street", "Leeds LS1 4AB", "", "No. 2025-0417", ""])
        self.head()
        for at, row in enumerate(rows):
            if self.pen.top > 720:
                carried = sum(it[-1] for it in rows[:at]) if has_sums else None
                self.turn_page(carried if "carries" in marks else None)
            if "sections" in marks and at % 9 == 0:
                self.aside(SECTIONS[at // 9 % len(SECTIONS)])
            self.row(row)
            if "sections" in marks and at % 9 == 8 and has_sums:
                self.aside(SUBTOTAL[self.language], sum(it[-1] for it in rows[at - 8 : at + 1]))
        if has_sums:
            self.aside(TOTAL[self.language], sum(row[-1] for row in rows))
        self.pen.lines(LEFT, ["", "Please tell us within 14 days if anything here is not correct."])
        self.canvas.save()


def schema(kind: str) -> dict[str, Any]:
    def typed(column: Column) -> dict[str, Any]:
        if column.type == "date":
            return {"type": ["string", "null"], "format": "date"}
        return {"type": [column.type, "null"]}

    properties = {column.name: typed(column) for column in KINDS[kind] if column.name}
    item = {"type": "object", "properties": properties, "required": list(properties)}
    rows = {"type": "array", "items": item}
    return {"type": "object", "properties": {"rows": rows}, "required": ["rows"]}


def draw(path: Path, kind: str, how: Setting, language: int, count: int) -> dict[str, Any]:
    """Draws a table of so many rows, and gives its right values."""
    rows = values(kind, count, random.Random(f"{path.parent.parent.name}/{path.stem}"))
    Listing(path, kind, how, language).draw(rows)
    names = [column.name for column in KINDS[kind]]
    return {"rows": [{n: v for n, v in zip(names, row, strict=True) if n} for row in rows]}
