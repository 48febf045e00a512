"""Pages whose truth is known, as flat OpenDocument text, with the checks that a reading must pass."""

import random
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

NOUNS = [
    "committee",
    "harbour",
    "reservoir",
    "instrument",
    "laboratory",
    "delegation",
    "manuscript",
    "railway",
    "orchard",
    "cooperative",
    "observatory",
    "expedition",
    "municipality",
    "workshop",
    "ferry",
    "archive",
    "foundry",
    "telescope",
    "contractor",
    "plantation",
    "university",
    "cathedral",
    "warehouse",
    "glacier",
    "pharmacy",
    "orchestra",
]
ADJECTIVES = [
    "northern",
    "temporary",
    "independent",
    "neglected",
    "experimental",
    "provincial",
    "ordinary",
    "coastal",
    "international",
    "remarkable",
    "older",
    "agricultural",
    "modest",
    "underground",
    "neighbouring",
    "seasonal",
]
VERBS = [
    "examined",
    "replaced",
    "financed",
    "described",
    "recommended",
    "abandoned",
    "measured",
    "reorganized",
    "supplied",
    "photographed",
    "questioned",
    "restored",
    "overlooked",
    "accommodated",
    "enlarged",
]
ENDINGS = [
    "before the winter came",
    "without much discussion",
    "in the following year",
    "at great expense\n",
    "as the minutes show",
    "despite repeated objections",
    "for the third time",
    "with considerable care\n",
    "although nobody had asked for it",
    "while the accounts were being checked",
]
FONTS = ["Liberation Serif", "Liberation Sans", "DejaVu Serif", "DejaVu Sans"]
BULLETS = (
    '<text:list-style style:name="Bullets"><text:list-level-style-bullet text:level="1" '
    'text:bullet-char="•"><style:list-level-properties text:min-label-width="0.4cm"/>'
    "</text:list-level-style-bullet></text:list-style>"
)
NAMESPACES = {
    "office": "office",
    "style": "style",
    "text": "text",
    "table": "table",
    "fo": "xsl-fo-compatible",
}


@dataclass(frozen=True)
class Check:
    """`present` and `apart` have a text, `order` two, and `table` a cell and those left and above."""

    kind: str
    texts: tuple[str, ...]


@dataclass
class Writer:
    """Makes one page up."""

    chance: random.Random
    checks: list[Check] = field(default_factory=list)
    last_sentence: str = ""

    def thing(self) -> str:
        return f"{self.chance.choice(ADJECTIVES)} {self.chance.choice(NOUNS)}"

    def sentence(self) -> str:
        verb, ending = self.chance.choice(VERBS), self.chance.choice(ENDINGS).strip()
        return f"The {self.thing()} {verb} the {self.thing()} {ending}."

    def paragraph(self, sentences: int, style: str = "Body") -> str:
        all_ = [self.sentence() for _ in range(sentences)]
        self.checks.append(Check("present", (self.chance.choice(all_),)))
        if self.last_sentence:
            self.checks.append(Check("order", (self.last_sentence, all_[0])))
        self.last_sentence = all_[-1]
        return paragraph(style, " ".join(all_))

    def heading(self, style: str) -> str:
        title = f"{self.thing()} and {self.chance.choice(NOUNS)}".capitalize()
        self.checks.append(Check("present", (title,)))
        return paragraph(style, title)

    def bullets(self) -> str:
        items = (f"<text:list-item>{self.paragraph(1, 'Item')}</text:list-item>" for _ in range(3))
        return f'<text:list text:style-name="Bullets">{"".join(items)}</text:list>'

    def table(self, style: str, numbers: int, has_remarks: bool) -> str:
        """A name, perhaps a remark that wraps, and numbers, of which some are missing."""
        chance = self.chance
        names = chance.sample(
            ["Units", "Cost", "Share", "Change", "Staff", "Area", "Rate"], numbers
        )
        rows = [["Site", *["Remark"] * has_remarks, *names]]
        for noun in chance.sample(NOUNS, chance.randint(4, 7)):
            cells = [f"{chance.uniform(1, 10 ** (2 + at % 3)):,.2f}" for at in range(numbers)]
            if numbers > 2 and chance.random() < 0.25:
                cells[chance.randrange(numbers)] = ""
            rows.append([noun.capitalize(), *[self.sentence()] * has_remarks, *cells])
        for _ in range(4):
            row, column = chance.randrange(1, len(rows)), chance.randrange(1, len(rows[0]))
            if cell := rows[row][column]:
                around = (rows[row][column - 1], rows[row - 1][column], rows[0][column])
                self.checks.append(Check("table", (cell, *around)))

        def cell_of(row: int, column: int) -> str:
            look = "Name" if row == 0 else "Cell"
            look += "Right" if column > has_remarks else ""
            frame = "Under" if style == "Plain" and row == 0 and numbers % 2 else style
            text = paragraph(look, rows[row][column])
            return f'<table:table-cell table:style-name="{frame}">{text}</table:table-cell>'

        widths = ["Medium", *["Wide"] * has_remarks, *["Narrow"] * numbers]
        xml = "".join(f'<table:table-column table:style-name="{width}"/>' for width in widths)
        for row in range(len(rows)):
            cells = [cell_of(row, column) for column in range(len(widths))]
            xml += f"<table:table-row>{''.join(cells)}</table:table-row>"
        return f'<table:table table:style-name="Table">{xml}</table:table>'


def paragraph(style: str, text: str) -> str:
    return f'<text:p text:style-name="{style}">{escape(text)}</text:p>'


def style(name: str, family: str, properties: str, text: str = "", inner: str = "") -> str:
    letters = f"<style:text-properties {text}/>" if text else ""
    return (
        f'<style:style style:name="{name}" style:family="{family}">'
        f"<style:{family}-properties {properties}>{inner}</style:{family}-properties>"
        f"{letters}</style:style>"
    )


def styles(chance: random.Random, columns: int) -> str:
    font, size = chance.choice(FONTS), chance.choice([9, 9.5, 10, 10.5])

    def text(name: str, properties: str, scale: float = 1, weight: str = "normal") -> str:
        letters = f'fo:font-family="{font}" fo:font-size="{size * scale}pt"'
        return style(name, "paragraph", properties, f'{letters} fo:font-weight="{weight}"')

    body = chance.choice(['fo:text-indent="0.5cm"', 'fo:margin-bottom="0.25cm"'])
    body += f' fo:text-align="{chance.choice(["justify", "start"])}"'
    padding = f'fo:padding="{chance.choice([0.05, 0.1])}cm" fo:padding-right="0.2cm"'
    gutter = f'<style:columns fo:column-count="{columns}" fo:column-gap="{chance.choice([0.5, 0.8])}cm"/>'
    around = 'fo:margin-top="0.3cm" fo:margin-bottom="0.3cm"'
    return "".join(
        [
            text("Body", body),
            text("Item", 'fo:margin-left="0.6cm" fo:text-indent="-0.4cm"'),
            text("Title", f'{around} fo:text-align="center"', 1.7, "bold"),
            text(
                "Heading", f'{around} fo:keep-with-next="always"', chance.choice([1, 1.2]), "bold"
            ),
            text("Margin", f'fo:text-align="{chance.choice(["center", "start", "end"])}"', 0.9),
            text("Cell", ""),
            text("CellRight", 'fo:text-align="end"'),
            text("Name", "", weight="bold"),
            text("NameRight", 'fo:text-align="end"', weight="bold"),
            style("Table", "table", f'{around} table:align="margins"'),
            style("Ruled", "table-cell", f'{padding} fo:border="0.5pt solid #000000"'),
            style("Under", "table-cell", f'{padding} fo:border-bottom="0.5pt solid #000000"'),
            style("Plain", "table-cell", padding),
            style("Narrow", "table-column", 'style:rel-column-width="2000*"'),
            style("Medium", "table-column", 'style:rel-column-width="3000*"'),
            style("Wide", "table-column", 'style:rel-column-width="7000*"'),
            style("Columns", "section", "", inner=gutter if columns > 1 else ""),
            BULLETS,
        ]
    )


def page(seed: int, number: int) -> tuple[str, list[Check]]:
    """A report or a paper with one to three columns, a table, a header and a footer."""
    chance = random.Random(f"{seed} {number}")
    writer, columns = Writer(chance), [1, 2, 2, 3][number // 2 % 4]
    frame = ["Ruled", "Plain", "Under"][number // 2 % 3]
    body = writer.heading("Title") + writer.paragraph(2)
    flow = writer.heading("Heading") + writer.paragraph(4) + writer.paragraph(3)
    flow += writer.table(frame, 2, False) if columns == 2 and number % 3 else writer.bullets()
    flow += writer.heading("Heading") + writer.paragraph(4) + writer.paragraph(3)
    body += f'<text:section text:style-name="Columns" text:name="Flow">{flow}</text:section>'
    has_remarks = chance.random() < 0.5
    body += writer.table(frame, chance.randint(2, 3) if has_remarks else 6, has_remarks)
    body += writer.paragraph(2)

    header = f"Proceedings of the {writer.thing().title()} Society"
    footer = chance.choice(["Page {}", "Printed for members only, page {}", "Page {} of 480"])
    footer = footer.format(chance.randint(100, 400))
    writer.checks += [Check("apart", (header,)), Check("apart", (footer,))]
    namespaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in NAMESPACES.items()
    )
    xml = f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {namespaces} office:version="1.2"
 office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>{styles(chance, columns)}
<style:page-layout style:name="A4">
<style:page-layout-properties fo:page-width="21cm" fo:page-height="29.7cm" fo:margin="1.6cm"/>
<style:header-style><style:header-footer-properties fo:margin-bottom="0.6cm"/></style:header-style>
<style:footer-style><style:header-footer-properties fo:margin-top="0.6cm"/></style:footer-style>
</style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="A4">
<style:header>{paragraph("Margin", header)}</style:header>
<style:footer>{paragraph("Margin", footer)}</style:footer>
</style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""
    return xml, writer.checks
