"""Draws labelled documents of many kinds, layouts and languages for the accuracy benchmark.

Usage: documents.py OUT_DIR. Needs reportlab, pypdfium2 and Pillow.

OUT_DIR gets `tuning` and `set-aside`, each with a folder for every kind. That holds the documents,
their right values beside them, and three schemas that give the same fields different names.
"""

import json
import random
import sys
from itertools import product
from pathlib import Path

import pypdfium2
from contents import KINDS, LANGUAGES, Content, Writer
from draw import photograph
from layouts import HEIGHT, SET_ASIDE, TUNING, WIDTH, Layout
from reportlab.pdfgen.canvas import Canvas

# One document in so many is a photograph, and the rest have a text layer.
PHOTOGRAPHS = 13
SCHEMAS = ["schema.json", "schema-2.json", "schema-3.json"]


def write_schemas(folder: Path, content: Content) -> None:
    for at, file in enumerate(SCHEMAS):
        properties = {
            names[at]: {**schema, "type": [schema["type"], "null"]}
            for names, schema, _ in content.truth
        }
        whole = {"type": "object", "properties": properties, "required": list(properties)}
        (folder / file).write_text(json.dumps(whole))


def draw_set(out: Path, layouts: list[Layout], kinds: list[str], languages: int) -> None:
    """Draws each kind in each layout, in so many languages, which take turns."""
    combinations = product(enumerate(kinds), enumerate(layouts), range(languages))
    for count, ((turn, kind), (number, layout), repeat) in enumerate(combinations, 1):
        language = (turn + number + repeat * LANGUAGES // languages) % LANGUAGES
        path = out / kind / f"{kind}-{number}-{language}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        chance = random.Random(f"{out.name}/{path.stem}")
        content = Writer(language, chance).write(KINDS[kind])
        canvas = Canvas(str(path), (WIDTH, HEIGHT), invariant=True)
        layout.draw(canvas, content)
        canvas.save()
        if count % PHOTOGRAPHS == 0:
            page = pypdfium2.PdfDocument(path.read_bytes())[0].render(scale=2).to_pil()
            photograph(page.convert("RGB"), chance).save(path.with_suffix(".jpg"), quality=75)
            path.unlink()
        values = {names[0]: value for names, _, value in content.truth}
        path.with_suffix(".json").write_text(json.dumps(values))
        write_schemas(path.parent, content)


def main(out: Path) -> None:
    usual = [name for name, kind in KINDS.items() if not kind.get("is_set_aside")]
    draw_set(out / "tuning", TUNING, usual, languages=3)
    draw_set(out / "set-aside", SET_ASIDE, list(KINDS), languages=2)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
