"""Word recall and time of `read` on the corpus's Office files, beside markitdown.

Recall is the share of the words of the Markdown beside a file, with their repeats, that a reader
gives. Neither reader does OCR. Time is CPU time, workers included, for a process for each file, as
both commands are used, and for one process that reads them all. Exits with 1 if recall is under
0.95, or if a process for each file takes over a tenth of markitdown's time.
"""

import json
import re
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

import harness

LEAST_RECALL = 0.95
MOST_TIME = 0.1

ALL_IN_ONE = """
import sys, markitdown
reader = markitdown.MarkItDown()
for path in sys.argv[1:]:
    reader.convert(path)
"""


def words(markdown: str) -> Counter[str]:
    return Counter(re.findall(r"[^\W_]+", re.sub(r"<!--.*?-->", " ", markdown).lower()))


def recall(text: str, file: Path) -> float:
    wanted = words(Path(f"{file}.md").read_text())
    return (wanted & words(text)).total() / wanted.total()


def timed(command: harness.Command) -> tuple[str, float]:
    """What a command prints, which is nothing if it fails, and its CPU time."""
    before = harness.cpu_s()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout if done.returncode == 0 else "", harness.cpu_s() - before


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--python", default=sys.executable, help="one that has markitdown")
    args = parser.parse_args()
    files = sorted(path.with_suffix("") for path in (args.corpus / "office").glob("*.md"))
    read = [args.binary, "read", "--ocr", "never", "--json"]

    ours, theirs, shared = [], [], []
    our_s = their_s = 0.0
    for file in files:
        record, cpu_s = timed([*read, file])
        ours.append(recall(json.loads(record)["text"], file))
        text, peer_s = timed([args.python, "-m", "markitdown", file])
        print(f"{file.name:40} {ours[-1]:.3f}", f"{recall(text, file):.3f}" if text else "refused")
        if text:
            theirs.append(recall(text, file))
            shared.append(file)
            our_s, their_s = our_s + cpu_s, their_s + peer_s

    mean = statistics.mean(ours)
    print(f"recall: {mean:.3f} on {len(files)} files")
    print(f"markitdown: {statistics.mean(theirs):.3f} on the {len(shared)} that it reads")
    print(f"a process for each: {our_s:.2f} s against {their_s:.2f} s, {our_s / their_s:.3f}")
    one_s, peer_s = timed([*read, *shared])[1], timed([args.python, "-c", ALL_IN_ONE, *shared])[1]
    print(f"one process: {one_s:.2f} s against {peer_s:.2f} s, {one_s / peer_s:.3f}")
    return int(mean < LEAST_RECALL or our_s > MOST_TIME * their_s)


if __name__ == "__main__":
    sys.exit(main())
