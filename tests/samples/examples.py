"""Draws the made-up PDFs that the guides use.

Usage: examples.py examples. Needs reportlab.
"""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from textwrap import wrap

from reportlab.pdfgen.canvas import Canvas

COLUMNS = (60, 250, 360, 460)


class Page:
    """Writes lines from the top of an A4 page."""

    def __init__(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.canvas = Canvas(str(path), invariant=True)
        self.y = 790.0

    def line(self, *cells: str, size: int = 11, bold: bool = False, skip: int = 0) -> None:
        self.y -= skip + 1.6 * size
        self.canvas.setFont("Helvetica-Bold" if bold else "Helvetica", size)
        for x, cell in zip(COLUMNS, cells, strict=False):
            self.canvas.drawString(x, self.y, cell)

    def table(self, heads: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.line(*heads, bold=True, skip=24)
        self.canvas.line(60, self.y - 5, 535, self.y - 5)
        for row in rows:
            self.line(*row, skip=2)

    def turn(self) -> None:
        self.canvas.showPage()
        self.y = 790.0


def invoice(
    path: Path,
    supplier: str,
    labelled: dict[str, str],
    items: Sequence[tuple[str, int, float]],
    misprint: float | None = None,
) -> float:
    page = Page(path)
    page.line(supplier, size=20, bold=True)
    page.line("Invoice", size=16, bold=True, skip=24)
    for label, value in labelled.items():
        page.line(f"{label}:", value)
    rows = [
        (name, str(count), f"{price:.2f}", f"{count * price:.2f}") for name, count, price in items
    ]
    page.table(("Description", "Quantity", "Unit price", "Amount"), rows)
    net = sum(count * price for _, count, price in items)
    page.line("", "", "Net", f"{net:.2f}", skip=12)
    page.line("", "", "VAT 20%", f"{net * 0.2:.2f}")
    page.line("", "", "Total EUR", f"{misprint or net * 1.2:.2f}", bold=True)
    page.canvas.save()
    return round(net * 1.2, 2)


def books(folder: Path) -> None:
    """The courier calls its invoice's number a docket, and one total of March is misprinted."""
    for month, number, count in (("march", 3, 4), ("april", 4, 7)):
        date = f"2026-0{number}-1{count}"
        docket, printed = f"D-{880 + 9 * count}", f"2026-0{70 + count}"
        for name, own, labelled, items, misprint in (
            (
                "courier",
                docket,
                {"Reference": f"ROUTE-{count}1", "Docket": docket, "Invoice date": date},
                [("Parcel, same day", count, 12.5), ("Pallet", 1, 40.0)],
                None,
            ),
            (
                "print",
                printed,
                {"Invoice number": printed, "Invoice date": date},
                [("Flyers, folded", 125 * count, 0.2), ("Posters A2", 20, 3.0)],
                129.0 if month == "march" else None,
            ),
        ):
            path, supplier = folder / month / f"{name}.pdf", f"Example {name.title()} Ltd"
            total = invoice(path, supplier, labelled, items, misprint)
            if month == "april":
                right = {"supplier": supplier, "invoice_number": own, "date": date, "total": total}
                path.with_suffix(".json").write_text(json.dumps(right, indent=2) + "\n")


def inspections(folder: Path) -> None:
    for number, (site, area, permit, rooms) in enumerate(
        (
            ("Mill Lane depot", "412.5", "HW-2291", ("Boiler room", "Loading bay")),
            ("Quay Street shop", "86", None, ("Store room", "Stairs", "Office")),
            ("North works", "1,240", "HW-3107", ("Paint shop", "Canteen")),
        ),
        start=1,
    ):
        page = Page(folder / f"{number}.pdf")
        page.line("Fire safety inspection", size=18, bold=True)
        page.line("Site name:", site, skip=16)
        page.line("Date of visit:", f"{10 + 4 * number} May 2026")
        page.line("Floor area:", area)
        page.line("Alarm tested:", "No" if number == 2 else "Yes")
        if permit:
            page.line("Hot work permit:", permit)
        rows = [
            (room, str(at + number), f"2026-06-{12 + at + number}", f"{45 * (at + number):.2f}")
            for at, room in enumerate(rooms)
        ]
        page.table(("Room", "Defects", "Mend by", "Cost"), rows)
        page.canvas.save()


HANDBOOK = (
    {
        "Leave": "Staff have 28 days of paid leave a year. Up to five days may be carried over "
        "into the next year, and must then be taken before the end of March.",
        "Sick pay": "Full pay goes on for the first six weeks of an illness. A doctor's note is "
        "needed from the fourth day.",
    },
    {
        "Travel": "Trains are booked in second class. A hotel may cost up to 120 euros a night, "
        "and receipts are due within 30 days of the trip.",
        "Equipment": "Laptops are replaced every four years. A lost one is reported the same day.",
    },
)


def handbook(path: Path) -> None:
    page = Page(path)
    page.line("Staff handbook", size=22, bold=True)
    for sections in HANDBOOK:
        for heading, text in sections.items():
            page.line(heading, size=15, bold=True, skip=18)
            for line in wrap(text, 88):
                page.line(line)
        page.turn()
    page.canvas.save()


if __name__ == "__main__":
    root = Path(sys.argv[1])
    books(root / "books")
    inspections(root / "inspections")
    handbook(root / "handbook.pdf")
