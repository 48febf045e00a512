"""Draws invoices whose payment and tax codes are made by other people's programs.

Usage: codes.py OUT_DIR. Needs requirements.txt. Its output is `tests/cases/codes`.

Each invoice prints less than its code says, so that a test can tell that the code was read.
Where no program for a format was found, its text follows the format's specification.
"""

import base64
import io
import json
import sys
from collections.abc import Callable
from datetime import date
from pathlib import Path

import jwt
import pypdfium2
import segno
from barcode import Code39
from barcode.writer import ImageWriter
from qrbill import QRBill
from qrplatba import QRPlatbaGenerator
from reportlab import rl_config
from reportlab.graphics import renderPDF
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from segno.helpers import make_epc_qr
from svglib.svglib import svg2rlg
from uttlv import TLV

SUPPLIER = "Larkfield Widgets Ltd"
IBAN = "DE89370400440532013000"
OTHER_IBAN = "DE02120300000000202051"
PRINTED = ["Invoice number: LW-3107", "Date: 14 March 2026", f"IBAN: {IBAN}"]
Drawing = Callable[[Canvas], None]


def as_paths(code: segno.QRCode) -> Drawing:
    def draw(page: Canvas) -> None:
        for row, modules in enumerate(code.matrix):
            for column in (at for at, is_dark in enumerate(modules) if is_dark):
                page.rect(72 + 2 * column, 400 - 2 * row, 2, 2, stroke=0, fill=1)

    return draw


def as_picture(text: str) -> Drawing:
    png = io.BytesIO()
    segno.make_qr(text, error="m").save(png, kind="png")
    return lambda page: page.drawImage(ImageReader(png), 72, 280, 120, 120)


def swiss(page: Canvas) -> None:
    address = {"name": SUPPLIER, "pcode": "8000", "city": "Zurich", "country": "CH"}
    bill = QRBill(
        account="CH4431999123000889012",
        creditor=address,
        amount="120.00",
        reference_number="210000000003139471430009017",
        billing_information="//S1/10/LW-3107/11/260314/30/106017086/40/2:10;0:30",
    )
    svg = io.StringIO()
    bill.as_svg(svg)
    renderPDF.draw(svg2rlg(io.BytesIO(svg.getvalue().encode())), page, 0, 0)


def epc(iban: str) -> Drawing:
    return as_paths(make_epc_qr(SUPPLIER, iban, 120, reference="RF18539007547034"))


def czech() -> str:
    code = QRPlatbaGenerator(
        "19-2000145399/0800", 120, currency="CZK", x_vs=20263107, due_date=date(2026, 4, 13)
    )
    return str(code.get_text())


def indian() -> str:
    data = {"SellerGstin": "27AAPFU0939F1ZV", "DocNo": "LW-3107", "DocTyp": "INV"}
    claims = {"data": json.dumps(data | {"DocDt": "14/03/2026", "TotInvVal": 120.0})}
    return str(jwt.encode(claims, "no signature is checked, whatever its key"))


def saudi() -> str:
    tags = TLV()
    values = [SUPPLIER, "310122393500003", "2026-03-14T15:30:00Z", "120.00", "20.00"]
    for tag, value in enumerate(values, 1):
        tags[tag] = value
    return base64.b64encode(tags.to_byte_array()).decode()


TEXTS = {
    "czech": czech(),
    "indian": indian(),
    "saudi": saudi(),
    "polish": "5260250274|PL|61109010140000071219812874|012000|Larkfield Widgets|LW-3107|||",
    "portuguese": "A:501964843*B:999999990*C:PT*D:FT*E:N*F:20260314*G:FT LW/3107*H:JF4T-3107"
    "*I1:PT*I7:100.00*I8:20.00*N:20.00*O:120.00*Q:kLp0*R:9999",
    "verifactu": "https://tax.example/ValidarQR?nif=B58378431&numserie=LW%2F3107"
    "&fecha=14-03-2026&importe=120.00",
    "ksef": "https://qr.ksef.example/invoice/5260250274/14-03-2026/UtQp9Gpc51y",
    "german": "V0;Till-1;Kassenbeleg-V1;Beleg^100.00_20.00_0.00_0.00_0.00^120.00:Bar;18;112;"
    "2026-03-14T10:00:04.000Z;2026-03-14T10:00:09.000Z;ecdsa-plain-SHA256;unixTime;MEQC;BHhW",
    "austrian": "_R1-AT1_Till-1_3107_2026-03-14T10:00:09_120,00_0,00_0,00_0,00_0,00_cg8h_"
    "3667961875706356849_cg8hNU5ihto=_HGUq",
    "website": "https://shop.example/?invoice=LW-9999&total=999.00",
}


def invoice(path: Path, code: Drawing, *more: str) -> None:
    page = Canvas(str(path), A4)
    page.setFont("Helvetica-Bold", 16)
    page.drawString(72, 770, SUPPLIER)
    page.drawString(72, 720, "Invoice")
    page.setFont("Helvetica", 11)
    rows = [("Description", "Amount"), ("Widgets", "120.00"), ("Total", "120.00")]
    for row, (label, amount) in enumerate([*rows, *((line, "") for line in more)]):
        page.drawString(72, 660 - 24 * row, label)
        page.drawRightString(500, 660 - 24 * row, amount)
    code(page)
    page.save()


def separated(path: Path) -> None:
    """Two notes that only the sheet between them parts."""
    page = Canvas(str(path), A4)
    bars = Code39("PATCHT", ImageWriter(mode="1"), add_checksum=False)
    page.drawString(72, 770, "Kiosk total 4.50 EUR")
    page.showPage()
    picture = bars.render({"write_text": False, "module_height": 2})
    page.drawImage(ImageReader(picture), 150, 400, 300, 100)
    page.showPage()
    page.drawString(72, 770, "Kiosk total 7.00 EUR")
    page.save()


def main() -> None:
    rl_config.invariant = True
    rl_config.useA85 = False
    out = Path(sys.argv[1])
    out.mkdir(parents=True, exist_ok=True)
    invoice(out / "swiss.pdf", swiss)
    invoice(out / "epc.pdf", epc(IBAN))
    invoice(out / "epc-printed.pdf", epc(IBAN), *PRINTED)
    invoice(out / "epc-sticker.pdf", epc(OTHER_IBAN), *PRINTED)
    for name, text in TEXTS.items():
        invoice(out / f"{name}.pdf", as_picture(text))
    separated(out / "separated.pdf")
    scan = pypdfium2.PdfDocument(out / "epc-sticker.pdf")[0].render(2, grayscale=True).to_pil()
    scan.rotate(93, expand=True, fillcolor=255).save(out / "epc-sticker-scan.jpg", quality=40)


if __name__ == "__main__":
    main()
