"""Draws a dense A4 page at 300 dpi, with its words as the values that ocr.py looks for.

Usage: ocr_page.py FOLDER    (needs Pillow)
"""

import json
import random
import sys
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

SIZE, MARGIN = (2480, 3508), 200
TEN_POINTS, LEADING = 42, 54


def main() -> None:
    """Fills the page with made-up words, of which none occurs by chance inside another."""
    chance, font = random.Random(0), ImageFont.load_default(TEN_POINTS)
    page, words = Image.new("L", SIZE, 245), []

    def word() -> str:
        if chance.random() < 0.15:
            return f"{chance.uniform(100, 9999):.2f}"
        syllables = range(chance.randint(3, 4))
        return "".join(chance.choice("bcdfghkmnprstvw") + chance.choice("aeiou") for _ in syllables)

    for top in range(MARGIN, SIZE[1] - MARGIN, LEADING):
        line = [word()]
        while font.getlength(" ".join(line)) < SIZE[0] - 3 * MARGIN:
            line.append(word())
        ImageDraw.Draw(page).text((MARGIN, top), " ".join(line), 20, font)
        words += line
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    page.save(folder / "page.jpg", quality=85)
    (folder / "page.json").write_text(json.dumps(dict(enumerate(words))))


if __name__ == "__main__":
    main()
