"""What `local` learns from a few examples of a layout, and from a large model, by `medialens score`.

The default sets were kept aside while lessons were built, and only their sums are shown. The large
model is a loopback mock that knows the labels.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import harness
from accuracy import row, share

KEPT_ASIDE = ["same-facture-7", "same-wideorbit-invoice"]
EXAMPLES = [0, 1, 3]
ORDERS = 5


def documents(folder: Path) -> list[Path]:
    return sorted(it for it in folder.iterdir() if it.suffix != ".json")


def label_of(document: Path, *, has_nulls: bool) -> dict[str, Any]:
    """The corpus leaves out a field that a document lacks, where a person would give it a null.

    It also leaves out a currency that has only a sign.
    """
    fields = json.loads(document.with_name("schema.json").read_text())["properties"]
    label = json.loads(document.with_suffix(".json").read_text())
    lacking = [it for it in fields if has_nulls and it != "currency"]
    return {**dict.fromkeys(lacking), **label}


def labelled(folder: Path, chosen: list[Path], *, has_nulls: bool = False) -> Path:
    """A folder that has these documents in this order, with their labels."""
    folder.mkdir()
    for at, document in enumerate(chosen):
        link = folder / f"{at:02}-{document.name}"
        link.symlink_to(document)
        link.with_suffix(".json").write_text(json.dumps(label_of(document, has_nulls=has_nulls)))
    return folder


def shuffled(folder: Path, order: int) -> list[Path]:
    return random.Random(order).sample(documents(folder), len(documents(folder)))


def score(binary: Path, folder: Path, chosen: list[Path], *flags: str | Path) -> Counter[str]:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = labelled(Path(scratch, "inputs"), chosen)
        command = [binary, "score", inputs, "--json", "--schema", folder / "schema.json", *flags]
        found = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    counts = Counter[str]()
    for group in ("values", "documents", "lists"):
        counts.update({f"{group}.{key}": count for key, count in found[group].items()})
    return counts


def after(binary: Path, folder: Path, examples: int, flags: list[str]) -> Counter[str]:
    """On the documents that were no examples, in each order."""
    counts = Counter[str]()
    for order in range(ORDERS if examples else 1):
        chosen = shuffled(folder, order)
        with tempfile.TemporaryDirectory() as scratch:
            taught = labelled(Path(scratch, "examples"), chosen[:examples], has_nulls=True)
            own = ["--examples", str(taught)] if examples else []
            counts += score(binary, folder, chosen[examples:], *own, *flags)
    return counts


def whole(label: Any, schema: dict[str, Any]) -> Any:
    """With a null for each field that the label leaves out."""
    if isinstance(label, list):
        return [whole(it, schema["items"]) for it in label]
    if isinstance(label, dict):
        return {key: whole(label.get(key), it) for key, it in schema["properties"].items()}
    return label


class Oracle(BaseHTTPRequestHandler):
    """Answers as OpenAI's chat API does, with the label of the file that it is sent."""

    labels: dict[str, Any] = {}  # noqa: RUF012

    def do_POST(self) -> None:
        request = json.dumps(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        label = next(it for part, it in self.labels.items() if json.dumps(part)[1:-1] in request)
        message = {"role": "assistant", "content": json.dumps(label)}
        reply = {"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass


def escalating(binary: Path, folder: Path, config: Path, flags: list[str]) -> Counter[str]:
    schema = json.loads((folder / "schema.json").read_text())
    for document in documents(folder):
        command: list[str | Path] = [binary, "prepare", document, "--data-url", "--json"]
        command += ["-p", "oracle", "--config", config]
        done = subprocess.run(command, capture_output=True, check=True)
        part = json.loads(done.stdout)["parts"][0]
        first = part.get("data_url") or part["text"]
        Oracle.labels[first] = whole(label_of(document, has_nulls=False), schema)
    own: list[str | Path] = ["--config", config, "--escalate", "oracle", *flags]
    runs = (score(binary, folder, shuffled(folder, order), *own) for order in range(ORDERS))
    return sum(runs, Counter[str]())


def harmed(binary: Path, taught: Path, others: list[Path]) -> list[str]:
    """The sets on which lessons from another layout cost a right value or a flag."""

    def is_worse(folder: Path) -> bool:
        flags: list[list[str | Path]] = [[], ["--lessons", lessons]]
        before, now = (score(binary, folder, documents(folder), "-q", *it) for it in flags)
        gains = ["values.right", "lists.rows_right"]
        silent = "values.wrong_in_silence"
        return any(now[it] < before[it] for it in gains) or now[silent] > before[silent]

    with tempfile.TemporaryDirectory() as scratch:
        lessons = Path(scratch, "lessons.jsonl")
        score(binary, taught, documents(taught)[:1], "--examples", taught, "--lessons", lessons)
        return [it.name for it in others if it != taught and is_worse(it)]


def report(name: str, how: str, it: Counter[str]) -> None:
    values, count = it["values.count"], it["documents.count"]
    silent = share(it["values.wrong_in_silence"], values)
    rows = share(it["lists.rows_right"], it["lists.rows"])
    passed, escalated = (share(it[f"documents.{key}"], count) for key in ("passed", "escalated"))
    wrong = it["documents.passed_though_wrong"]
    row(name, how, share(it["values.right"], values), silent, rows, passed, wrong, escalated)


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--sets", nargs="+", default=KEPT_ASIDE, help="folders in labelled/")
    parser.add_argument("--harm", action="store_true", help="also try them on all other sets")
    args, flags = parser.parse_known_args()
    flags = flags or ["-q"]
    folders = [it for own in args.sets for it in sorted(args.corpus.glob(f"labelled/{own}"))]
    server = ThreadingHTTPServer(("127.0.0.1", 0), Oracle)
    threading.Thread(target=server.serve_forever, daemon=True).start()

    heads = ["Set", "Taught by", "Right", "Wrong with no flag", "Rows right", "Pass"]
    row(*heads, "Wrong among those", "Escalated")
    row(*["---"] * 8)
    sums: dict[str, Counter[str]] = {}
    with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:
        own = os.environ.get("MEDIALENS_CONFIG")
        url = f"http://127.0.0.1:{server.server_port}/v1"
        oracle = f"[providers.oracle]\nplugin = 'openai'\nmodel = 'm'\noptions.base_url = '{url}'"
        print(Path(own).read_text() if own else "", oracle, sep="\n", file=config, flush=True)
        for folder in folders:
            runs = {f"{it} examples": after(args.binary, folder, it, flags) for it in EXAMPLES}
            runs["The mock"] = escalating(args.binary, folder, Path(config.name), flags)
            for how, counts in runs.items():
                report(folder.name, how, counts)
                sums[how] = sums.get(how, Counter()) + counts
    for how, counts in sums.items():
        report("All", how, counts)

    others = [it.parent for it in sorted(args.corpus.glob("labelled/*/schema.json"))]
    for folder in folders if args.harm else []:
        print(f"Made worse by {folder.name}:", *harmed(args.binary, folder, others) or ["none"])
    return 0


if __name__ == "__main__":
    sys.exit(main())
