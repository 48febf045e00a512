"""Draws the example receipt, of a business that is made up.

Usage: draw.py examples/receipt.jpg. Needs Pillow and the DejaVu fonts.
"""

import random
import sys
from pathlib import Path

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

# A line's size in pixels, and its texts: one is centred, and two are at the margins.
Line = tuple[int, *tuple[str, ...]]

ORIENTATION_TAG, TURN_CLOCKWISE = 274, 6


def render(lines: list[Line], width: int, face: str) -> Image.Image:
    page = Image.new(
        "RGB", (width, 100 + sum(int(size * 1.6) for size, *_ in lines)), (250, 248, 242)
    )
    pen, top, margin = ImageDraw.Draw(page), 50, width // 14
    for size, *texts in lines:
        font = ImageFont.truetype(face, size)
        places = (
            [(width / 2, "ma")] if len(texts) == 1 else [(margin, "la"), (width - margin, "ra")]
        )
        for text, (left, anchor) in zip(texts, places, strict=True):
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
    return render(lines, 720, "DejaVuSansMono.ttf")


def main(path: Path) -> None:
    exif = Image.Exif()
    exif[ORIENTATION_TAG] = TURN_CLOCKWISE
    example_receipt().transpose(Image.Transpose.ROTATE_90).save(path, quality=80, exif=exif)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
