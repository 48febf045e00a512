"""Draws long documents of running text, in which a few passages state the values asked for."""

import random
import tomllib
from datetime import date, timedelta
from pathlib import Path
from typing import Any

from layouts import HEIGHT, LEFT, MIDDLE, RIGHT, WIDTH, Pen
from listings import FIRST, LAST
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

KINDS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
COMPANIES = ["Alder Quay", "Brightwater", "Cobalt Ridge", "Dunmore & Vale", "Eastgate Mutual"]
FORMS = [", Inc.", " LLC", " Limited", " Holdings Ltd", " plc", " GmbH"]
STATES = ["Ohio", "New York", "Texas", "North Carolina", "Oregon"]
HEADINGS = ["Notices", "Records", "Assignment", "Waiver", "Costs", "Inspection", "Disputes"]
# They have the fields' words and values of their kinds, and state none of the fields.
FILLERS = [
    "Nothing in this section limits what is said elsewhere about the {term}.",
    "Any notice concerning the {term} shall be in writing, and takes effect after {count} days.",
    "Costs of more than {amount} need the written consent of the other side.",
    "The records that were handed over on {date} shall be kept for {count} months.",
    "A failure to insist on any provision is no waiver of it, and does not affect the others.",
    "Copies may be sent to {company}, which keeps them on behalf of those concerned.",
    "Each side shall act in good faith and give the other such help as it may reasonably ask.",
    "A share of {rate} of any sum that is recovered goes towards the expenses of recovering it.",
]


class Values(dict[str, str]):
    """The fields as they are printed. Any other key gives a new value of that sort."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.sign = chance.choice(["$", "£", "EUR "])
        self.dates = chance.choice(["{0:%B} {0.day}, {0.year}", "{0.day} {0:%B} {0.year}"])

    def new(self, sort: str) -> tuple[Any, str]:
        """A value, and how it is printed."""
        chance = self.chance
        day = date(2021, 1, 1) + timedelta(days=chance.randrange(3000))
        amount, rate = chance.randrange(4, 4000) * 25, chance.randrange(4, 60) / 4
        count = chance.randrange(14, 40)
        texts = {
            "company": chance.choice(COMPANIES) + chance.choice(FORMS),
            "person": f"{chance.choice(FIRST)} {chance.choice(LAST)}",
            "state": chance.choice(STATES),
            "code": f"CP-{chance.randrange(10**6, 10**7)}",
        }
        pairs: dict[str, tuple[Any, str]] = {
            "date": (day, self.dates.format(day)),
            "amount": (amount, f"{self.sign}{amount:,}{chance.choice(['', '.00'])}"),
            "rate": (rate, f"{rate:g}%"),
            "count": (count, str(count)),
        }
        return pairs.get(sort) or (texts[sort], texts[sort])

    def __missing__(self, sort: str) -> str:
        return self.new(sort)[1]


def schema(kind: str) -> dict[str, Any]:
    def typed(of: str, _sort: str, description: str = "") -> dict[str, Any]:
        own = {"format": "date"} if of == "date" else {}
        own |= {"description": description} if description else {}
        return {"type": ["string" if of == "date" else of, "null"], **own}

    properties = {name: typed(*field) for name, field in KINDS[kind]["fields"].items()}
    return {"type": "object", "properties": properties, "required": list(properties)}


def draw(path: Path, kind: str, wording: int, clauses: int) -> dict[str, Any]:
    """Draws a document with so many other clauses, and gives its right values."""
    own, chance = KINDS[kind], random.Random(f"{path.parent.parent.name}/{path.stem}")
    values, truth = Values(chance), dict[str, Any]()
    for name, (_, sort, *_) in own["fields"].items():
        while (pair := values.new(sort))[0] in truth.values():
            pass
        truth[name], values[name] = pair

    def filler() -> str:
        values["term"] = chance.choice(list(truth)).replace("_", " ").title()
        return chance.choice(FILLERS).format_map(values)

    texts = [
        f"{chance.choice(HEADINGS)}|{' '.join(filler() for _ in range(6))}" for _ in range(clauses)
    ]
    for wordings in own["passages"]:
        passage = f"{wordings[wording].format_map(values)} {filler()}"
        texts.insert(chance.randrange(len(texts)), passage)

    canvas = Canvas(str(path), (WIDTH, HEIGHT), invariant=True)
    pen, is_run_in = Pen(canvas, chance.choice(["Times-Roman", "Helvetica"])), chance.random() < 0.5
    pen.lines(MIDDLE, [own["title"].upper(), ""], 15, "^")
    paragraphs = [own["opening"][wording].format_map(values).replace("\\n", "\n")]
    for number, text in enumerate(texts, 1):
        paragraphs.append(f"{number}. " + text.replace("|", ". " if is_run_in else "\n"))
    for paragraph in paragraphs:
        for line in simpleSplit(paragraph, pen.face, 10, RIGHT - LEFT):
            if pen.top > 770:
                pen.at(805).put(MIDDLE, f"{own['title']} - {canvas.getPageNumber()}", 8, "^")
                canvas.showPage()
                pen.at(60)
            pen.lines(LEFT, [line])
        pen.top += 9
    canvas.save()
    return truth
