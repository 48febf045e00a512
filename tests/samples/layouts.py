"""The ways in which a document's content is put on a page."""

from collections.abc import Callable
from dataclasses import dataclass

from contents import Content, Party
from reportlab.lib.utils import simpleSplit
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT, LEFT, RIGHT = 595, 842, 56, 539
MIDDLE = WIDTH / 2
Pairs = list[tuple[str, str]]


class Pen:
    """Writes down a page, from `top`."""

    def __init__(self, canvas: Canvas, face: str) -> None:
        self.canvas, self.face, self.top = canvas, face, 60.0

    def put(self, x: float, text: str, size: float = 10, align: str = "<") -> None:
        self.canvas.setFont(self.face, size)
        share = {"<": 0, "^": 0.5, ">": 1}[align]
        self.canvas.drawString(x - share * self.width(text, size), HEIGHT - self.top, text)

    def width(self, text: str, size: float = 10) -> float:
        return float(self.canvas.stringWidth(text, self.face, size))

    def lines(self, x: float, texts: list[str], size: float = 10, align: str = "<") -> None:
        for text in texts:
            self.put(x, text, size, align)
            self.top += size * 1.35

    def at(self, top: float) -> "Pen":
        self.top = top
        return self


def block(party: Party) -> list[str]:
    return [party.name, *party.address]


def addressee(content: Content, is_headed: bool) -> list[str]:
    party = content.addressee
    return [] if party is None else [party.heading] * is_headed + block(party)


# Letterheads.


def left_head(pen: Pen, content: Content) -> None:
    pen.lines(LEFT, [content.issuer.name], 16)
    pen.lines(LEFT, content.issuer.address + content.contact)
    pen.at(60).put(RIGHT, content.title.upper(), 15, ">")
    pen.at(160).lines(LEFT, addressee(content, is_headed=True))


def window_head(pen: Pen, content: Content) -> None:
    pen.lines(390, block(content.issuer) + content.contact, 9)
    pen.at(130).lines(LEFT, [" · ".join(block(content.issuer))], 7)
    pen.at(150).lines(LEFT, addressee(content, is_headed=False), 11)
    pen.at(230).put(LEFT, content.title, 15)


def centred_head(pen: Pen, content: Content) -> None:
    pen.lines(MIDDLE, [content.issuer.name.upper()], 18, "^")
    pen.lines(MIDDLE, [", ".join(content.issuer.address), " | ".join(content.contact)], 9, "^")
    pen.at(135).put(MIDDLE, content.title, 14, "^")
    pen.at(170).lines(330, addressee(content, is_headed=False))


def two_party_head(pen: Pen, content: Content) -> None:
    pen.put(LEFT, content.title, 22)
    pen.at(120).lines(LEFT, addressee(content, is_headed=True))
    pen.at(120).lines(320, [content.issuer.heading, *block(content.issuer), *content.contact])


def footer_head(pen: Pen, content: Content) -> None:
    pen.at(790).lines(
        MIDDLE, [" - ".join(block(content.issuer)), " - ".join(content.contact)], 8, "^"
    )
    pen.at(90).put(LEFT, content.title, 18)
    pen.at(140).lines(330, addressee(content, is_headed=not content.contact))


def margin_head(pen: Pen, content: Content) -> None:
    pen.put(MIDDLE, content.title.upper(), 16, "^")
    for top, party in [(110, content.issuer), (170, content.addressee)]:
        if party:
            pen.at(top).put(LEFT, f"{party.heading}:")
            pen.lines(190, block(party))


def right_head(pen: Pen, content: Content) -> None:
    pen.lines(RIGHT, [content.issuer.name], 14, ">")
    pen.lines(RIGHT, content.issuer.address + content.contact, 9, ">")
    pen.at(70).put(LEFT, content.title, 20)
    if party := content.addressee:
        pen.at(165).lines(LEFT, [f"{party.heading}: {party.name}", ", ".join(party.address)])


# Labels with their values.


def colons(pen: Pen, pairs: Pairs) -> None:
    pen.lines(LEFT, [f"{label}: {value}" for label, value in pairs])


def columns(pen: Pen, pairs: Pairs) -> None:
    for label, value in pairs:
        pen.put(LEFT, label)
        pen.lines(230, [value])
        pen.top += 3


def flush_right(pen: Pen, pairs: Pairs) -> None:
    for label, value in pairs:
        pen.put(410, label, align=">")
        pen.lines(RIGHT, [value], align=">")


def head_row(pen: Pen, pairs: Pairs) -> None:
    for start in range(0, len(pairs), 3):
        for row in zip(*pairs[start : start + 3], strict=True):
            for column, text in enumerate(row):
                pen.put(LEFT + column * 165, text)
            pen.top += 15
        pen.top += 14


def stacked(pen: Pen, pairs: Pairs) -> None:
    for label, value in pairs:
        pen.lines(LEFT, [label.upper()], 8)
        pen.top += 2
        pen.lines(LEFT, [value], 11)
        pen.top += 5


def two_to_a_line(pen: Pen, pairs: Pairs) -> None:
    for at, (label, value) in enumerate(pairs):
        pen.put(LEFT + at % 2 * 250, f"{label} :", 9)
        pen.put(LEFT + at % 2 * 250 + 135, value, 9)
        pen.top += 16 * (at % 2 or at == len(pairs) - 1)


def leaders(pen: Pen, pairs: Pairs) -> None:
    for label, value in pairs:
        dots = "." * int((340 - pen.width(label + value)) / pen.width("."))
        pen.lines(LEFT, [f"{label} {dots} {value}"])


def boxes(pen: Pen, pairs: Pairs) -> None:
    top = pen.top
    for at, (label, value) in enumerate(pairs):
        left, own = LEFT + at % 2 * 240, top + at // 2 * 34
        pen.canvas.rect(left, HEIGHT - own - 24, 240, 34)
        pen.at(own).put(left + 4, label, 7)
        pen.at(own + 17).put(left + 120, value, 11, "^")
    pen.top += 24


def filled_in(pen: Pen, pairs: Pairs) -> None:
    for label, value in pairs:
        start = LEFT + pen.width(label, 9) + 6
        pen.put(LEFT, label, 9)
        pen.canvas.line(start, HEIGHT - pen.top - 1, 420, HEIGHT - pen.top - 1)
        pen.at(pen.top - 3).put((start + 420) / 2, value, 11, "^")
        pen.top += 24


def captions_below(pen: Pen, pairs: Pairs) -> None:
    top = pen.top
    for at, (label, value) in enumerate(pairs):
        left, own = LEFT + at % 2 * 250, top + at // 2 * 38
        pen.at(own).put(left, value, 11)
        pen.canvas.line(left, HEIGHT - own - 3, left + 220, HEIGHT - own - 3)
        pen.at(own + 11).put(left, label, 7)
    pen.top += 14


def narrow_cells(pen: Pen, pairs: Pairs) -> None:
    top = pen.top
    for at, (label, value) in enumerate(pairs):
        left, own = LEFT + at % 2 * 245, top + at // 2 * 28
        for start, width in ((left, 80), (left + 80, 165)):
            pen.canvas.rect(start, HEIGHT - own - 18, width, 28)
        lines = simpleSplit(label, pen.face, 9, 72)
        pen.at(own + 13 - 6 * len(lines)).lines(left + 4, lines, 9)
        pen.at(own + 7).put(left + 84, value)
    pen.top += 18


def run_in(pen: Pen, pairs: Pairs) -> None:
    texts = [f"{label} {value}" for label, value in pairs]
    pen.lines(LEFT, [" – ".join(texts[at : at + 2]) for at in range(0, len(texts), 2)])


@dataclass(frozen=True)
class Layout:
    head: Callable[[Pen, Content], None]
    facts: Callable[[Pen, Pairs], None]
    sums: Callable[[Pen, Pairs], None]
    face: str

    def draw(self, canvas: Canvas, content: Content) -> None:
        pen = Pen(canvas, self.face)
        self.head(pen, content)
        self.facts(pen.at(265), content.facts)
        pen.top += 28
        for first, *rest in content.table:
            pen.put(LEFT, first)
            for column, text in enumerate(reversed(rest)):
                pen.put(RIGHT - column * 100, text, align=">")
            pen.top += 17
        pen.top += 16
        self.sums(pen, content.sums)


LAYOUTS = [
    Layout(left_head, colons, flush_right, "Helvetica"),
    Layout(window_head, flush_right, flush_right, "Helvetica"),
    Layout(centred_head, columns, columns, "Times-Roman"),
    Layout(two_party_head, head_row, flush_right, "Helvetica"),
    Layout(footer_head, stacked, head_row, "Times-Roman"),
    Layout(left_head, two_to_a_line, colons, "Times-Roman"),
    Layout(window_head, head_row, columns, "Courier"),
    Layout(two_party_head, stacked, stacked, "Helvetica"),
    Layout(left_head, boxes, boxes, "Helvetica"),
    Layout(left_head, captions_below, flush_right, "Times-Roman"),
    Layout(margin_head, leaders, leaders, "Courier"),
    Layout(right_head, filled_in, filled_in, "Helvetica"),
    Layout(right_head, run_in, two_to_a_line, "Times-Roman"),
    Layout(footer_head, narrow_cells, flush_right, "Times-Roman"),
]
