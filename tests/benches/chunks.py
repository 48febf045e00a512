"""What chunks and a search add to the time of `read`, on the corpus's quarterly reports.

OCR is off, which would only hide them. Exits with 1 if chunks add a tenth.
"""

import statistics
import sys

import harness

MAX_RATIO = 1.1


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--rounds", type=int, default=21)
    args = parser.parse_args()
    inputs = [*sorted(args.corpus.glob("labelled/quarterlies/*.pdf")), "--ocr", "never", "--json"]
    commands = {
        "read": ["read"],
        "chunks": ["read", "--chunks"],
        "search": ["search", "net income"],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    with harness.temporary_home() as home:
        for _ in range(args.rounds):
            for name, command in commands.items():
                before = harness.cpu_s()
                home.run([args.binary, *command, *inputs])
                times[name].append(harness.cpu_s() - before)
    medians = {name: statistics.median(own) for name, own in times.items()}
    for name, seconds in medians.items():
        print(f"{name}: {seconds:.3f} CPU s, {seconds / medians['read']:.2f} of read")
    return int(medians["chunks"] >= MAX_RATIO * medians["read"])


if __name__ == "__main__":
    sys.exit(main())
