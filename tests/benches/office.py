"""Word recall and time of `read` on the corpus's Office files, beside markitdown.

Recall is the share of the words of the Markdown beside a file, with their repeats, that a reader
gives. Neither reader does OCR. Time is CPU time, workers included, for a process for each file, as
both commands are used, and for one process that reads them all. Exits with 1 if recall is under
0.95, or if a process for each file takes over a tenth of markitdown's time.

It then counts the number formats of Apache POI's tests that read as Excel shows them, and reads a
long sheet beside calamine.
"""

import json
import random
import re
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

import harness
import openpyxl
import xlsxwriter

LEAST_RECALL = 0.95
MOST_TIME = 0.1
LONG_ROWS = 500_000

ALL_IN_ONE = """
import sys, markitdown
reader = markitdown.MarkItDown()
for path in sys.argv[1:]:
    reader.convert(path)
"""

CALAMINE = """
import sys, python_calamine
for row in python_calamine.load_workbook(sys.argv[1]).get_sheet_by_index(0).iter_rows():
    print(*row, sep=" | ")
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


def formats(binary: Path, tests: Path, home: harness.Home) -> tuple[int, int]:
    """How many of a file's values are shown as it expects, spaces apart, and how many it has."""
    source = openpyxl.load_workbook(tests, data_only=True)
    cases = [row for row in list(source["Tests"].values)[1:] if None not in row[1:3]]
    book = openpyxl.Workbook()
    book.epoch, sheet = source.epoch, book.worksheets[0]
    for number, (_, code, value, *_) in enumerate(cases, 1):
        sheet.append([f"case {number}", value])
        sheet.cell(number, 2).number_format = f";;;{code}" if "Text" in tests.name else str(code)
    book.save(home.path / "formats.xlsx")
    text = re.sub(r"\\(.)| ", r"\1", home.run([binary, "read", "formats.xlsx"]).stdout)
    rows = [f"|case{number}|{case[0] or ''}|\n" for number, case in enumerate(cases, 1)]
    return sum(row.replace(" ", "") in text for row in rows), len(cases)


def long_sheet(binary: Path, python: str, home: harness.Home) -> None:
    """A name, a date and eight amounts in each row."""
    amounts = random.Random(1)
    with xlsxwriter.Workbook(home.path / "long.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet()
        day, money = (book.add_format({"num_format": it}) for it in ["dd/mm/yyyy", "#,##0.00"])
        sheet.write_row(0, 0, ["Customer", "Date", *(f"Amount {letter}" for letter in "ABCDEFGH")])
        for row in range(1, LONG_ROWS + 1):
            sheet.write(row, 0, f"Customer {row}")
            sheet.write(row, 1, 45000 + row % 900, day)
            sheet.write_row(row, 2, [amounts.randrange(10**6) / 100 for _ in range(8)], money)
    ours = home.usage([binary, "read", "long.xlsx"])
    theirs = home.usage([python, "-c", CALAMINE, "long.xlsx"])
    if ours.stdout.count("| Customer ") != LONG_ROWS + 1:
        sys.exit("rows of the long sheet are missing")
    for unit, own, peer in [("s", ours.cpu_s, theirs.cpu_s), ("MB", ours.peak_mb, theirs.peak_mb)]:
        print(f"{LONG_ROWS} rows: {own:.1f} {unit} against {peer:.1f} {unit}, {own / peer:.2f}")


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--python", default=sys.executable, help="one that has the peers")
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
    with harness.temporary_home() as home:
        for tests in sorted((args.corpus / "office-tests").glob("*FormatTests.xlsx")):
            print("{}: {} of {}".format(tests.stem, *formats(args.binary, tests, home)))
        long_sheet(args.binary, args.python, home)
    return int(mean < LEAST_RECALL or our_s > MOST_TIME * their_s)


if __name__ == "__main__":
    sys.exit(main())
