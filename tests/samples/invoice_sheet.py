"""Sets lines of cells on pages, wrapping and shrinking them so that none overlap."""

from dataclasses import dataclass, field
from pathlib import Path

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth
from reportlab.pdfgen.canvas import Canvas

# A text, the shares of the column's width that it lies between, and "<", "^" or ">".
Cell = tuple[str, float, float, str]
FACES = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}


@dataclass
class Line:
    """A text alone takes its column's alignment."""

    cells: str | list[Cell]
    scale: float = 1
    is_bold: bool = False
    is_ruled: bool = False


@dataclass
class Sheet:
    width: float
    height: float
    margin: float
    face: str
    size: float
    leading: float
    top: float = 40
    page: int = 0
    texts: list[tuple[int, float, float, str, float, str]] = field(default_factory=list)
    rules: list[tuple[int, float, float, float]] = field(default_factory=list)

    def put(self, lines: list[Line], start: float = 0, end: float = 1, align: str = "<") -> None:
        inner = self.width - 2 * self.margin
        left, span = self.margin + start * inner, (end - start) * inner
        for line in lines:
            face = FACES[self.face] if line.is_bold else self.face
            cells = [(line.cells, 0.0, 1.0, align)] if isinstance(line.cells, str) else line.cells
            full, depth = self.size * line.scale, 1
            for text, begin, stop, side in cells:
                room = (stop - begin) * span - 7 * (len(cells) > 1)
                fit = room / max(stringWidth(text, face, full), 1)
                size = full * min(1, fit * 0.99) if fit > 0.75 or " " not in text else full * 0.9
                parts = simpleSplit(text, face, size, room)
                for at, part in enumerate(parts):
                    spare = (stop - begin) * span - stringWidth(part, face, size)
                    x = left + begin * span + spare * "<^>".index(side) / 2
                    y = self.top + full * (1 + at * self.leading)
                    self.texts.append((self.page, x, y, face, size, part))
                depth = max(depth, len(parts))
            self.top += full * self.leading * depth
            if line.is_ruled:
                self.rules.append((self.page, left, left + span, self.top + 2))
                self.top += 4

    def depth(self, lines: list[Line], start: float = 0, end: float = 1) -> float:
        trial = Sheet(self.width, self.height, self.margin, self.face, self.size, self.leading, 0)
        trial.put(lines, start, end)
        return trial.top

    def save(self, path: Path) -> None:
        canvas = Canvas(str(path), (self.width, self.height), invariant=True)
        for page in range(max(text[0] for text in self.texts) + 1):
            canvas.setLineWidth(0.4)
            for _, left, right, y in (rule for rule in self.rules if rule[0] == page):
                canvas.line(left, self.height - y, right, self.height - y)
            for _, x, y, face, size, part in (text for text in self.texts if text[0] == page):
                canvas.setFont(face, size)
                canvas.drawString(x, self.height - y, part)
            canvas.showPage()
        canvas.save()


def pair(label: str, value: str, split: float = 0.6, align: str = ">") -> Line:
    return Line([(label, 0, split, "<"), (value, split, 1, align)])


def grid(rows: list[list[str]], align: str = "<", is_ruled: bool = False) -> list[Line]:
    """Even columns under a bold head."""
    lines = []
    for at, row in enumerate(rows):
        cells = [(text, n / len(row), (n + 1) / len(row), align) for n, text in enumerate(row)]
        lines.append(Line(cells, is_bold=at == 0, is_ruled=is_ruled and at == 0))
    return lines


def plain(*texts: str, scale: float = 1) -> list[Line]:
    return [Line(text, scale) for text in texts if text]
