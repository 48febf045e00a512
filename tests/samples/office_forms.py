"""Draws filled-in office forms, with their right values and schemas, to fit the scorer on.

Usage: office_forms.py OUT_DIR [--seed N] [--count N]. Needs reportlab, pypdfium2, Pillow and NumPy.

A family is a kind of form, with its own labels. Its layout is chosen afresh for each document.
"""

import argparse
import json
import random
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pypdfium2
from PIL import Image, ImageFilter
from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
WIDTH, HEIGHT, BOTTOM = 612, 792, 725
FACES = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}
# Where a value stands, and how often: see `Form.cell`.
MODES = {"after": 6, "tab": 5, "run": 3, "far": 1, "under": 1.5, "box": 3, "heads": 1, "caption": 1}
Font = tuple[str, float]


class Grammar:
    """Expands `<a|b>`, `{key}`, `{1-9}` and `{day}`, from the outside in."""

    def __init__(self, chance: random.Random, words: dict[str, list[str]]) -> None:
        self.chance, self.words, self.fixed = chance, words, dict[str, str]()
        self.day = date(1984, 1, 1) + timedelta(days=chance.randrange(14000))
        self.dates = chance.choice(WORDS["dates"])
        self.decks: dict[str, list[str]] = {}

    def __call__(self, text: str) -> str:
        while choice := re.search(r"<([^<>]*)>", text):
            text = text.replace(choice[0], self.chance.choice(choice[1].split("|")), 1)
        return re.sub(r"\{([\w-]+)\}", lambda key: self.word(key[1]), text)

    def word(self, key: str) -> str:
        if key in self.fixed:
            return self.fixed[key]
        if key == "day":
            return str(self.dates.format(self.day + timedelta(self.chance.randrange(90))))
        if key[0].isdigit():
            return str(self.chance.randint(*map(int, key.split("-"))))
        # Dealt as from a deck, so that a page seldom repeats itself.
        if not self.decks.get(key):
            self.decks[key] = self.chance.sample(self.words[key], len(self.words[key]))
        return self(self.decks[key].pop())


@dataclass
class Field:
    label: str
    alias: str
    value: str
    hint: str = ""

    def is_long(self) -> bool:
        return len(self.value) > 45 or "\n" in self.value


def snake(label: str) -> str:
    label = re.sub(r"\(s\)|['.]", "", label.lower()).replace("#", " number ")
    return "_".join(re.findall(r"[a-z0-9]+", label.replace("%", " percent ")))


class Form:
    def __init__(self, chance: random.Random, say: Grammar, smallest: float) -> None:
        self.chance, self.say, pick = chance, say, chance.choice
        self.face, size = pick(list(FACES)), chance.uniform(smallest, 11.5)
        self.print: Font = (pick([self.face, FACES[self.face]]), size)
        typed = (pick([*FACES, "Courier", "Courier", "Times-Italic"]), chance.uniform(9.5, 11.5))
        self.typed: Font = pick([typed, typed, (self.face, size), self.print])
        self.step = max(size, self.typed[1]) * chance.uniform(1.15, 1.45)
        self.left, self.right = chance.uniform(36, 100), WIDTH - chance.uniform(40, 100)
        self.colon, self.gap = pick([":", ":", ":", ":", "", "", " :"]), chance.triangular(0, 30, 8)
        self.leader = pick(["", "", "", "rule", "rule", "rule", ".", "_"])
        self.lift = pick([0, 0, chance.uniform(1, 4)]) if self.leader else 0
        self.is_upper, self.is_numbered = chance.random() < 0.4, chance.random() < 0.15
        self.is_flush = chance.random() < 0.15
        # Each has its layer: 0 is printed, and 1 is typed in.
        self.texts: list[tuple[int, float, float, str, Font]] = []
        self.rules: list[tuple[float, float, float, float]] = []
        self.placed: list[Field] = []

    def put(self, x: float, y: float, text: str, font: Font, at: float = 0, layer: int = 0) -> None:
        self.texts.append((layer, x - at * stringWidth(text, *font), y, text, font))

    def prose(self, y: float, text: str, font: Font, at: float = 0) -> float:
        for line in simpleSplit(text, *font, self.right - self.left):
            self.put(self.left + at * (self.right - self.left), y, line, font, at)
            y += font[1] * 1.25
        return y + self.gap + 6

    def label(self, field: Field, mode: str) -> str:
        text = field.label.upper() if self.is_upper else field.label
        text = f"{len(self.placed) + 1}. {text}" if self.is_numbered else text
        colon = "" if mode in ("heads", "caption") or text[-1] == "?" else self.colon
        # Without any mark, nobody could tell where a label ends in a run of pairs.
        colon = colon or (":" if mode == "run" and not self.leader else "")
        return text + (f" ({field.hint})" if field.hint else "") + colon

    def cell(self, field: Field, mode: str, x: float, end: float, y: float, tab: float) -> float:
        """Draws a label and its value between `x` and `end`, and gives the next free baseline."""
        chance, step = self.chance, self.step
        is_below = mode in ("under", "box", "heads")
        font = (self.print[0], max(7.5, self.print[1] - 2)) if mode == "box" else self.print
        room = end - x if is_below or mode in ("caption", "run") else tab or (end - x) * 0.6
        labels = simpleSplit(self.label(field, mode), *font, room - 4)
        self.placed.append(field)
        widest = max(stringWidth(line, *font) for line in labels)
        top = y + (len(labels) - 1) * font[1] * 1.1
        if mode == "caption":
            values = simpleSplit(field.value, *self.typed, end - x) or [""]
            rule = y + len(values) * step
            self.rules.append((x, rule - step + 4, end, rule - step + 4))
            for at, line in enumerate(values):
                self.put(x + tab * (end - x), y + at * step, line, self.typed, tab, 1)
            for at, line in enumerate(labels):
                self.put(x + tab * (end - x), rule + 3 + at * font[1], line, font, tab)
            return rule + 10 + len(labels) * step
        for at, line in enumerate(labels):
            flush = mode == "tab" and self.is_flush
            self.put(x + (tab - 4) * flush, y + at * font[1] * 1.1, line, font, flush)
        stop = x + (tab if mode == "tab" and self.is_flush else stringWidth(labels[-1], *font)) + 3
        start = x + (
            tab + 8 if tab else widest + chance.choice([4, 6, 10, 24][: 4 - (mode == "run")])
        )
        if mode == "far":
            start = max(start, end - stringWidth(field.value, *self.typed) - 4)
        if is_below:
            start, top = x + tab, top + step + 2
        elif len(labels) > 1 and not self.leader and chance.random() < 0.5:
            top = y
        is_hung = mode == "after" and "\n" not in field.value and chance.random() < 0.5
        values = simpleSplit(field.value, *self.typed, end - start) or [""]
        if is_hung and field.is_long() and len(labels) == 1:
            values[1:] = simpleSplit(" ".join(values[1:]), *self.typed, end - x)
        for at, line in enumerate(values):
            left = x if at and is_hung and field.is_long() and len(labels) == 1 else start
            base, lead = top + at * step, left if at or is_below else stop
            if self.leader == "rule" and mode not in ("box", "heads"):
                self.rules.append((lead, base + 2.5, end, base + 2.5))
            elif self.leader and not is_below and not at:
                # A typed line runs on under its value, while dots stop short of it.
                reach = end if not line or (self.leader == "_" and self.lift) else start - 2
                count = int((reach - stop) / stringWidth(self.leader, *font))
                self.put(stop, base, self.leader * count * (count > 2), font)
            self.put(left, base - self.lift, line, self.typed, layer=1)
        if self.leader == "rule" and field.is_long() and mode != "box":
            for _ in range(chance.randrange(3)):
                self.rules.append(
                    (x, top + len(values) * step + 2, end, top + len(values) * step + 2)
                )
                top += step
        return max(top + len(values) * step, y + len(labels) * step)

    def row(self, fields: list[Field], mode: str, y: float, columns: int, tab: float) -> float:
        """Draws as many of the fields as fit on a line, and takes them off the list."""
        span, row = self.right - self.left, fields[:1]
        is_beside = mode in ("after", "tab", "run", "far")

        def need(field: Field) -> float:
            label: float = stringWidth(self.label(field, mode), *self.print) + 8
            value: float = stringWidth(field.value, *self.typed) + 8
            if mode == "tab":
                return tab + value + 16 if label < 1.7 * tab else span
            return label + max(value, 24) + 18 if is_beside else max(label * 0.7, value) + 28

        is_even = mode in ("tab", "far") or (mode != "run" and self.chance.random() < 0.5)
        for field in fields[1:columns]:
            needs = [need(each) for each in [*row, field]]
            total = max(needs) * len(needs) if is_even else sum(needs)
            if total > span or field.is_long() or row[0].is_long():
                break
            row.append(field)
        del fields[: len(row)]
        if row[0].is_long() and mode != "box":
            mode = (
                self.chance.choice([mode, mode, "under"]) if mode in ("tab", "after") else "after"
            )
        spare = (span - sum(map(need, row))) / len(row) if mode != "run" else 0
        edges, bottom, is_boxed = [self.left], y, mode in ("box", "heads")
        offsets = {"tab": tab, "box": tab % 16, "under": self.chance.choice([0, 0, 18, 36])}
        offsets["caption"] = 0.5 * (tab > 110)
        for field in row:
            width = span / len(row) if is_even else need(field) + spare
            edges.append(min(edges[-1] + width, self.right))
            offset = offsets.get(mode, 0) * (mode != "under" or len(row) == 1)
            end = edges[-1] - (4 if is_boxed or mode == "run" else 10)
            bottom = max(bottom, self.cell(field, mode, edges[-2] + 3 * is_boxed, end, y, offset))
        if is_boxed:
            top, low = y - self.print[1] - 1, bottom + 4 - self.print[1] - 1
            if mode == "box" or self.leader:
                self.rules += [(x, top, x, low) for x in edges]
            self.rules += [(self.left, level, self.right, level) for level in (top, low)]
            return bottom + 4
        return bottom + self.gap

    def aside(self, y: float, kind: dict[str, Any]) -> float:
        """Something between the fields that is not one."""
        sort, say = self.chance.randrange(5), self.say
        y += 8
        if sort < 2:
            return self.prose(y, say("{heading}").upper(), (FACES[self.face], self.print[1] + 1))
        if sort == 2:
            return self.prose(y, say("{ticks}"), self.print)
        if sort == 3 and "table" in kind and not self.say.fixed.get("table"):
            self.say.fixed["table"] = "drawn"
            for at in range(self.chance.randint(3, 5)):
                for place, text in enumerate(kind["table"][at > 0].split("; ")):
                    x = self.left + place * (self.right - self.left) / 4
                    self.put(x, y, say(text), (self.face if at else FACES[self.face], 9))
                y += self.step
            return y + 12
        return self.prose(y, say("{notice}"), (self.face, self.print[1] - 1))

    def fill(self, kind: dict[str, Any], fields: list[Field]) -> None:
        chance, say, y = self.chance, self.say, 58.0
        if chance.random() < 0.25:
            self.put(30, 24, say("{banner}"), ("Courier", 8))
        if chance.random() < 0.65:
            at = chance.choice([0, 0.5, 0.5, 1])
            y = self.prose(y, say("{firm}"), (FACES[self.face], 13), at) - self.gap - 6
            y = self.prose(y, say("<{street}, {town}|{letterhead}|>"), (self.face, 8.5), at) + 8
        title, font = say(kind["title"]), (FACES[self.face], chance.uniform(12, 18))
        y = self.prose(y, chance.choice([title, title.upper()]), font, chance.choice([0, 0.5, 0.5]))
        modes = chance.choices(list(MODES), list(MODES.values()), k=3)
        mode = modes[0]
        while fields and y < BOTTOM - 70:
            columns = chance.choice([1, 1, 2, 2, 3]) + (mode in ("run", "box", "heads", "caption"))
            tab = chance.uniform(8, 16) * self.print[1]
            for _ in range(1 if mode in ("heads", "caption") else chance.randint(2, 7)):
                if fields and y < BOTTOM - (150 if fields[0].is_long() else 40):
                    y = self.row(fields, mode, y, columns + (mode == "heads"), tab)
            y = self.aside(y, kind) if fields and y < 560 and chance.random() < 0.5 else y + 8
            mode = chance.choice([modes[0], *modes])
        if y < BOTTOM - 60 and chance.random() < 0.6:
            self.prose(chance.uniform(y + 20, BOTTOM - 30), say("{notice}"), (self.face, 8))
        if chance.random() < 0.2:
            self.rules += [(x, 34, x, 758) for x in (self.left - 8, self.right + 8)]
            self.rules += [(self.left - 8, level, self.right + 8, level) for level in (34, 758)]
        self.put(self.left, HEIGHT - 22, say("{footer}"), (self.face, 7.5))

    def save(self, path: Path) -> None:
        canvas = Canvas(str(path), (WIDTH, HEIGHT), invariant=True)
        canvas.setLineWidth(self.chance.uniform(0.4, 1))
        canvas.lines([(x, HEIGHT - y, x2, HEIGHT - y2) for x, y, x2, y2 in self.rules])
        # A form that was filled in later has its values after all its labels.
        if self.chance.random() < 0.4:
            self.texts.sort(key=lambda text: text[0])
        for _, x, y, text, font in self.texts:
            canvas.setFont(*font)
            canvas.drawString(x, HEIGHT - y, text)
        canvas.save()


def scan(path: Path, chance: random.Random) -> None:
    """Replaces a PDF with what an old fax machine makes of it."""
    page = pypdfium2.PdfDocument(path.read_bytes())[0].render(scale=2.5, grayscale=True).to_pil()
    page = page.rotate(chance.gauss(0, 0.6), Image.Resampling.BILINEAR, fillcolor=255)
    page = page.filter(ImageFilter.GaussianBlur(chance.uniform(0.4, 0.9)))
    noise = np.random.default_rng(chance.getrandbits(32))
    levels = np.asarray(page) + noise.normal(0, chance.uniform(5, 20), page.size[::-1])
    levels = (levels - chance.uniform(150, 180)) * chance.uniform(1.5, 4) + 128
    levels[noise.random(levels.shape) < chance.uniform(0, 0.0008)] = 0
    page, scale = (
        Image.fromarray(levels.clip(0, 255).astype(np.uint8)),
        chance.uniform(90, 100) / 72,
    )
    size = (int(WIDTH * scale), int(HEIGHT * scale))
    page.resize(size, Image.Resampling.LANCZOS).save(path.with_suffix(".png"))
    path.unlink()


def draw(path: Path, family: str, number: int, chance: random.Random) -> tuple[Any, Any]:
    """Gives the right values, and the schema's properties."""
    kind, is_scan = WORDS["kinds"][family], number % 10 in (1, 4, 7)
    say, is_upper = Grammar(chance, WORDS["words"]), chance.random() < 0.15
    shown, absent, share = list[Field](), list[Field](), chance.uniform(0.55, 0.95)
    for at, line in enumerate(kind["fields"].strip().splitlines()):
        field = Field(*(say(part).replace("~", "\n") for part in line.split("; ")))
        field.hint = field.hint if chance.random() < 0.5 else ""
        if at > 2 and chance.random() < 0.14:
            field.value = say("<||{nothing}>")
        field.value = field.value.upper() if is_upper else field.value
        (shown if at < 3 or chance.random() < share else absent).append(field)
    order = {field.label: at + chance.gauss(0, 1.2) for at, field in enumerate(shown)}
    # Every family has these, so they are never asked for: they only stand in the way.
    for _ in range(chance.choice([0, 2, 4, 7])):
        label, value = say("{bystander}").split(" = ")
        order[label] = chance.uniform(2, len(shown) + 2)
        shown.append(Field(label, "", value.upper() if is_upper else value))
    form = Form(chance, say, 9 if is_scan else 8)
    form.fill(kind, sorted(shown, key=lambda field: order[field.label]))
    form.save(path)
    if is_scan:
        scan(path, chance)

    own = [field for field in form.placed if field.alias]
    asked = chance.sample(own, min(chance.randint(3, 11), max(3, len(own) - 1)))
    truth: dict[str, str | None] = {}
    for field in sorted(asked, key=form.placed.index):
        name = snake(field.alias if chance.random() < 1 / 6 else field.label)
        truth[name] = " ".join(field.value.split()) or None
    # A field is absent beyond doubt only if nothing else on the page could pass for it.
    printed = set(snake(" ".join(text[3] for text in form.texts)).split("_"))
    absent = [f for f in absent if not re.search(WORDS["implied"], snake(f.label))]
    absent = [f for f in absent if not printed >= set(snake(f.label).split("_"))]
    if absent and chance.random() < 0.4:
        truth.setdefault(snake(chance.choice(absent).label), None)
    return truth, {name: {"type": ["string", "null"]} for name in truth}


def run(
    draw: Callable[[Path, str, int, random.Random], tuple[Any, Any]],
    families: list[str],
    count: int,
) -> None:
    """Writes the labelled folder that the command line asks for."""
    parser = argparse.ArgumentParser()
    parser.add_argument("out_dir", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=count)
    options = parser.parse_args()
    options.out_dir.mkdir(parents=True, exist_ok=True)
    for at in range(options.count):
        number, turn = divmod(at, len(families))
        path = options.out_dir / f"{families[turn]}-{number}.pdf"
        chance = random.Random(f"{options.seed}/{path.stem}")
        truth, properties = draw(path, families[turn], number, chance)
        schema = {"type": "object", "properties": properties, "required": list(properties)}
        path.with_suffix(".json").write_text(json.dumps(truth, indent=1))
        path.with_suffix(".schema.json").write_text(json.dumps(schema, indent=1))


if __name__ == "__main__":
    run(draw, list(WORDS["kinds"]), 200)
