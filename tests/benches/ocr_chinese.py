"""How many of the Chinese characters on the corpus's pages OCR reads, in any order.

Beside each picture lies its right reading: a.jpg, a.md.
"""

import json
import os
import re
from collections import Counter

import harness

# Fewer are a name or a caption on a page in another language.
LEAST_CHARACTERS = 50


def characters(text: str) -> Counter[str]:
    return Counter(re.findall(r"[\u4e00-\u9fff]", text))


def report(name: str, printed: int, read: int, right: int) -> None:
    print(f"{name}: {right} of {printed} are read ({right / printed:.1%}), and {read - right} more")


def main() -> None:
    args = harness.parser(__doc__, has_corpus=True).parse_args()
    counts: list[tuple[int, int, int]] = []
    with harness.temporary_home() as home:
        if model := os.environ.get("MEDIALENS_TEST_OCR_MODEL"):
            home.configure(f"providers.ppocr.model = {json.dumps(model)}")
        for picture in sorted((args.corpus / "pages").glob("*.jpg")):
            printed = characters(picture.with_suffix(".md").read_text())
            if printed.total() >= LEAST_CHARACTERS:
                read = characters(home.run([args.binary, "read", picture]).stdout)
                counts.append((printed.total(), read.total(), (printed & read).total()))
                report(picture.stem, *counts[-1])
    report("all", *map(sum, zip(*counts, strict=True)))


if __name__ == "__main__":
    main()
