"""Draw the example receipt, and labelled documents of other kinds for the accuracy benchmark.

Usage: draw.py OUT_DIR. Needs Pillow and the DejaVu fonts. Every business here is made up.
Each kind gets a folder with schema.json, pictures, and the right values beside each picture.
"""

import json
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

Values = dict[str, Any]
# A line's size in pixels, and its texts: one is centred or left-aligned, and more make columns.
Line = tuple[int, *tuple[str, ...]]
Sample = tuple[list[Line], Values]

ORIENTATION_TAG, TURN_CLOCKWISE = 274, 6
FIRMS = ["Northgate Timber Ltd", "Pinewick Studio", "Harlow Bay Freight", "Copperleaf Foods Inc"]
STREETS = [
    "14 Mill Lane, Ashford",
    "902 Cedar Avenue, Dayton",
    "7 Quay Road, Cork",
    "31 Elm Row, Leeds",
]
MONTHS = ["January", "March", "July", "October"]


def render(lines: list[Line], width: int, face: str, centred: bool) -> Image.Image:
    page = Image.new(
        "RGB", (width, 100 + sum(int(size * 1.6) for size, *_ in lines)), (250, 248, 242)
    )
    pen, top, margin = ImageDraw.Draw(page), 50, width // 14
    for size, *texts in lines:
        font = ImageFont.truetype(face, size)
        for index, text in enumerate(texts):
            if len(texts) == 1 and centred:
                left, anchor = width / 2, "ma"
            elif index == len(texts) - 1 and index > 0:
                left, anchor = width - margin, "ra"
            else:
                left, anchor = margin + index * (width - 2 * margin) / max(len(texts) - 1, 1), "la"
            pen.text((left, top), text, fill=(30, 30, 36), font=font, anchor=anchor)
        top += int(size * 1.6)
    return page


def photograph(page: Image.Image, chance: random.Random) -> Image.Image:
    """A little askew, soft and unevenly lit."""
    page = page.rotate(
        chance.uniform(-3, 3), Image.Resampling.BICUBIC, True, fillcolor=(205, 200, 190)
    )
    shade = Image.linear_gradient("L").resize(page.size).point(lambda level: 255 - level // 4)
    return ImageChops.multiply(page, shade.convert("RGB")).filter(ImageFilter.GaussianBlur(0.7))


def example_receipt() -> Image.Image:
    items = [("Flat white", "4.20"), ("Almond croissant", "3.80"), ("Tomato soup", "8.75")]
    lines: list[Line] = [
        (52, "BLUE HERON CAFE"),
        (30, "42 Harbor Street"),
        (30, ""),
        (32, "Date: 2026-03-14"),
        (30, ""),
    ]
    lines += [(32, name, price) for name, price in items]
    lines += [
        (30, ""),
        (32, "Subtotal", "16.75"),
        (32, "Tax", "1.34"),
        (42, "TOTAL", "18.09"),
        (30, ""),
        (28, "Thank you!"),
    ]
    return render(lines, 720, "DejaVuSansMono.ttf", centred=True)


def invoice(index: int, chance: random.Random) -> Sample:
    seller, buyer = FIRMS[index], FIRMS[(index + 1) % 4]
    number, day, month = (
        f"INV-{chance.randint(1000, 9999)}",
        chance.randint(13, 27),
        [1, 3, 7, 10][index],
    )
    rows = [
        (name, chance.randint(1, 9), chance.randint(900, 30000) / 100)
        for name in ("Delivery", "Oak panels", "Design work")
    ]
    net = sum(count * price for _, count, price in rows)
    tax = round(net * 0.2, 2)
    lines: list[Line] = [(44, seller), (24, STREETS[index]), (24, ""), (36, "INVOICE")]
    lines += [
        (26, f"Invoice no: {number}", f"Issued: {day - 12} {MONTHS[index]} 2026"),
        (26, f"Bill to: {buyer}", f"Due: {day} {MONTHS[index]} 2026"),
    ]
    lines += [
        (24, ""),
        (26, "Item", "Qty", "Amount"),
        *[(26, name, str(count), f"{count * price:,.2f}") for name, count, price in rows],
    ]
    lines += [
        (24, ""),
        (26, "Net", f"{net:,.2f}"),
        (26, "VAT 20%", f"{tax:,.2f}"),
        (30, "Amount due", f"${net + tax:,.2f}"),
    ]
    due = f"2026-{month:02}-{day:02}"
    return lines, {
        "supplier": seller,
        "customer": buyer,
        "invoice_number": number,
        "due_date": due,
        "vat": tax,
        "amount_due": round(net + tax, 2),
        "iban": None,
    }


def parcel_label(index: int, chance: random.Random) -> Sample:
    sender, recipient, address = FIRMS[(index + 2) % 4], FIRMS[index], STREETS[(index + 1) % 4]
    tracking, weight = f"TRK{chance.randint(10**8, 10**9)}", chance.randint(5, 240) / 10
    lines: list[Line] = [
        (48, "EXPRESS PARCEL"),
        (26, f"From: {sender}"),
        (26, ""),
        (28, "SHIP TO:"),
        (38, recipient),
        (34, address),
        (26, ""),
    ]
    lines += [
        (30, f"Weight: {weight} kg", f"Piece 1 of {index + 2}"),
        (26, "Tracking number"),
        (42, tracking),
    ]
    return lines, {
        "sender": sender,
        "recipient": recipient,
        "delivery_address": address,
        "weight_kg": weight,
        "tracking_number": tracking,
    }


def repair_form(index: int, chance: random.Random) -> Sample:
    device, serial = (
        ["Laser printer", "Coffee grinder", "Cordless drill", "Desk lamp"][index],
        f"SN-{chance.randint(10000, 99999)}",
    )
    ticket, day, email = (
        chance.randint(200, 9000),
        chance.randint(13, 28),
        f"desk{index + 2}@example.com",
    )
    fault = [
        "Paper jams in tray",
        "Motor does not start",
        "Battery will not charge",
        "Switch is broken",
    ][index]
    lines: list[Line] = [
        (42, "Repair request"),
        (24, "Please fill in every line"),
        (24, ""),
        (28, "Ticket", str(ticket)),
        (28, "Received", f"{day}/05/2026"),
    ]
    lines += [
        (28, "Device", device),
        (28, "Serial no.", serial),
        (28, "Fault", fault),
        (28, "Contact", email),
        (28, "Estimate", f"{chance.randint(20, 90)}.00"),
    ]
    return lines, {
        "ticket": ticket,
        "received": f"2026-05-{day}",
        "device": device,
        "serial_number": serial,
        "problem": fault,
        "email": email,
        "phone": None,
    }


def schema_for(values: Values) -> Values:
    def of(name: str, value: object) -> Values:
        if name in ("due_date", "received"):
            return {"type": "string", "format": "date"}
        return {
            "type": {str: "string", int: "integer", float: "number"}.get(
                type(value), ["string", "null"]
            )
        }

    return {
        "type": "object",
        "properties": {name: of(name, value) for name, value in values.items()},
        "required": list(values),
    }


def main(out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = TURN_CLOCKWISE
    example_receipt().transpose(Image.Transpose.ROTATE_90).save(
        out / "receipt.jpg", quality=80, exif=exif
    )

    kinds: list[Callable[[int, random.Random], Sample]] = [invoice, parcel_label, repair_form]
    for kind in kinds:
        folder, chance = out / kind.__name__, random.Random(kind.__name__)
        folder.mkdir(exist_ok=True)
        for index in range(4):
            lines, values = kind(index, chance)
            page = render(
                lines, 1100, ["DejaVuSans.ttf", "DejaVuSerif.ttf"][index % 2], centred=False
            )
            (photograph(page, chance) if index else page).save(folder / f"{index}.jpg", quality=75)
            (folder / f"{index}.json").write_text(json.dumps(values))
            (folder / "schema.json").write_text(json.dumps(schema_for(values)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
