"""The CPU time and peak memory of `read` and `extract` on large files that this makes."""

import json
import random
import sys
from collections.abc import Iterator

import harness

COLUMNS = ["Date", "Reference", "Description", "Quantity", "Unit price", "Amount"]
ROWS = "items[date date, reference, description, quantity int, unit_price float, amount float]"
VALUES = "vendor, invoice_number, invoice_date date, due_date date, total float"
PROSE = (
    "the parties agree that any goods shall be delivered within a reasonable time and without "
    "charge to their premises unless notice of some other place was given in writing before"
)
WORDS = PROSE.split()
HEAD = [
    "Harbour Bakery Ltd",
    "Invoice number: HB-4711",
    "Invoice date: 14 March 2026",
    "Due date: 13 April 2026",
    "Total: 1,280.95",
]


def rows(count: int) -> Iterator[list[str]]:
    pick = random.Random(1)
    for row in range(count):
        quantity, cents = pick.randint(1, 40), pick.randint(50, 99_999)
        day = f"2026-{pick.randint(1, 12):02}-{pick.randint(1, 28):02}"
        about = " ".join(pick.choices(WORDS, k=4)).capitalize()
        amounts = [f"{it / 100:.2f}" for it in (cents, quantity * cents)]
        yield [day, f"R-{row:06}", about, str(quantity), *amounts]


def csv(count: int) -> str:
    return "".join(",".join(row) + "\n" for row in [COLUMNS, *rows(count)])


def table_pdf(count: int) -> bytes:
    """Fifty rows on each page, under their header."""
    every, pages = list(rows(count)), []
    for first in range(0, count, 50):
        cells = [
            f"BT /F 8 Tf {x} {750 - 14 * y} Td ({text}) Tj ET"
            for y, row in enumerate([COLUMNS, *every[first : first + 50]])
            for x, text in zip([40, 110, 180, 390, 450, 520], row, strict=True)
        ]
        pages.append("\n".join(cells))
    return harness.pdf(pages)


def prose_pdf(count: int) -> bytes:
    """About 550 words on each page, a few of them numbers. The first page starts as a bill."""
    pick = random.Random(1)

    def line() -> str:
        words = pick.choices(WORDS, k=13)
        return " ".join(words + [f"{pick.randint(2, 900)} days."] * (pick.random() < 0.2))

    pages = [HEAD * (page == 0) + [line() for _ in range(42)] for page in range(count)]
    shown = [" ".join(f"({text}) '" for text in lines) for lines in pages]
    return harness.pdf([f"BT /F 10 Tf 14 TL 60 750 Td {it} ET" for it in shown])


def main() -> None:
    binary = harness.parser(__doc__).parse_args().binary
    with harness.temporary_home() as home:

        def measure(name: str, content: str | bytes, *command: str) -> str:
            size_mb = home.write(name, content).stat().st_size / 1e6
            usage = home.usage([binary, *command, name, "--no-cache"])
            print(
                f"{command[0]} {name}, {size_mb:.1f} MB: "
                f"{usage.cpu_s:.1f} CPU s, {usage.peak_mb:.0f} MB at the peak"
            )
            return usage.stdout

        def extract(name: str, content: str | bytes, schema: str) -> dict[str, list[object]]:
            command = ["extract", "--schema", schema, "--pages", "all", "--json"]
            data: dict[str, list[object]] = json.loads(measure(name, content, *command))["data"]
            return data

        for count in (62_000, 248_000):
            if measure(f"{count}-rows.csv", csv(count), "read").count("| R-") != count:
                sys.exit("rows are missing")
        for name, content in [("csv", csv(20_000).encode()), ("pdf", table_pdf(20_000))]:
            if len(extract(f"20000-rows.{name}", content, ROWS)["items"]) != 20_000:
                sys.exit("rows are missing")
        print(extract("2000-pages.pdf", prose_pdf(2000), VALUES))


if __name__ == "__main__":
    main()
