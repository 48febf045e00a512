"""What 100,000 lessons of 5,000 layouts add to the time of a document.

The lessons are those of real documents. Each copy of them gets a layout of its own, by other hashes
for most of its words. A fifth of the words stay, as `Invoice` and `Total` do among real layouts.
"""

import json
import random
import sys
from pathlib import Path
from typing import Any

import harness

LESSONS = 100_000
LAYOUTS = 5_000
SHARED = 0.2
SET = "labelled/same-katz-order"


def copies(lines: list[dict[str, Any]]) -> str:
    written: list[str] = []
    chance, count = random.Random(1), 0
    while count < LESSONS:
        line, layout = chance.choice(lines), len(written) % LAYOUTS
        salt = random.Random(layout).getrandbits(32)
        words = [
            [key if key % 100 < 100 * SHARED else key ^ salt, *place]
            for key, *place in line["layout"]["words"]
        ]
        own = {"document": f"copy-{len(written)}", "layout": {"words": sorted(words)}}
        written.append(json.dumps(line | own, separators=(",", ":")) + "\n")
        count += len(line["lessons"])
    return "".join(written)


def main() -> int:
    args = harness.parser(__doc__, has_corpus=True).parse_args()
    folder = args.corpus / SET
    inputs = sorted(folder.glob("*.pdf"))
    with harness.temporary_home() as home:
        extract = [args.binary, "extract", "--schema", folder / "schema.json", "--ocr", "never"]
        home.run([*extract, inputs[0], "--examples", folder, "--lessons", "few.jsonl"])
        few = (home.path / "few.jsonl").read_text()
        many = home.write("many.jsonl", copies(list(map(json.loads, few.splitlines()))) + few)

        def usage(chosen: list[Path], flags: list[str]) -> harness.Usage:
            runs = (home.usage([*extract, *chosen, *flags]) for _ in range(3))
            return min(runs, key=lambda it: it.cpu_s)

        print(f"The file has {many.stat().st_size / 1e6:.0f} MB.\n")
        print("| Lessons | CPU seconds for one document | Milliseconds for each more | Peak MB |")
        print("| --- | --- | --- | --- |")
        for name in ["", "few.jsonl", "many.jsonl"]:
            flags = ["--lessons", name] if name else []
            one, all_ = usage(inputs[:1], flags), usage(inputs * 20, flags)
            each = 1000 * (all_.cpu_s - one.cpu_s) / (20 * len(inputs) - 1)
            print(f"| {name or 'None'} | {one.cpu_s:.2f} | {each:.1f} | {one.peak_mb:.0f} |")
    return 0


if __name__ == "__main__":
    sys.exit(main())
