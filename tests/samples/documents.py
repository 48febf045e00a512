"""Draws labelled documents of many kinds, layouts and languages to fit the weights on.

Each has its right values and its schema beside it. The schemas name the same fields in three ways.
"""

import argparse
import json
import random
from itertools import product
from pathlib import Path

import pypdfium2
from contents import KINDS, LANGUAGES, Content, Writer
from draw import photograph
from layouts import HEIGHT, LAYOUTS, WIDTH
from reportlab.pdfgen.canvas import Canvas

# One document in so many is a photograph, and the rest have a text layer.
PHOTOGRAPHS = 13
NAMINGS = 3


def write_labels(path: Path, content: Content, naming: int) -> None:
    properties = {
        names[naming]: {**schema, "type": [schema["type"], "null"]}
        for names, schema, _ in content.truth
    }
    whole = {"type": "object", "properties": properties, "required": list(properties)}
    path.with_suffix(".schema.json").write_text(json.dumps(whole))
    values = {names[naming]: value for names, _, value in content.truth}
    path.with_suffix(".json").write_text(json.dumps(values))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for count, (kind, (number, layout)) in enumerate(product(KINDS, enumerate(LAYOUTS)), 1):
        path = args.out / f"{kind}-{number}.pdf"
        chance = random.Random(f"{args.seed}/{path.stem}")
        content = Writer(chance.randrange(LANGUAGES), chance).write(KINDS[kind])
        canvas = Canvas(str(path), (WIDTH, HEIGHT), invariant=True)
        layout.draw(canvas, content)
        canvas.save()
        if count % PHOTOGRAPHS == 0:
            page = pypdfium2.PdfDocument(path.read_bytes())[0].render(scale=2).to_pil()
            photograph(page.convert("RGB"), chance).save(path.with_suffix(".jpg"), quality=75)
            path.unlink()
        write_labels(path, content, chance.randrange(NAMINGS))


if __name__ == "__main__":
    main()
