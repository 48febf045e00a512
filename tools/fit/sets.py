"""The documents that the weights are fitted on. docs/scoring.md credits them.

Only documents whose licence allows it are named here, and none that accuracy is published from.
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[2] / "tests/samples"

# By their folders in the corpus: the stems that may be used, or all.
REAL: dict[str, list[str] | None] = {
    "receipts": None,
    "labelled/receipts": None,
    "labelled/receipts-de": None,
    "labelled/receipts-world": None,
    "labelled/invoices": None,
    "labelled/invoices-saas": None,
    "labelled/invoices-xml": ["business-central", "kraxi"],
    "labelled/invoices-samples": [
        *("google-abc", "invoice-maker-fr", "invoice-printer-cs"),
        *("receipts-gem", "swissqrbill-de", "word-consulting"),
    ],
    "labelled/statements": ["southstate"],
    "labelled/contracts": None,
    "labelled/tables": None,
    "labelled/quarterlies": None,
    "labelled/resumes": None,
    "labelled/same-1099": None,
    "labelled/same-w9": None,
}
# The schemas of folders that have none.
SCHEMAS = {"receipts": "labelled/receipts/schema.json"}

# By their scripts, what one of their values counts for. A real document's counts 1.
DRAWN = {
    "invoices": 0.15,
    "packaged_invoices": 0.15,
    "office_forms": 0.3,
    "contracts": 0.3,
    "documents": 0.15,
    "long_documents": 0.15,
}


@dataclass(frozen=True)
class Document:
    path: Path
    schema: Path | None
    # Its issuer or its layout. A family is held out as a whole.
    family: str
    weight: float
    is_real: bool


def inputs_of(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.suffix != ".json")


def real(corpus: Path) -> list[Document]:
    return [
        Document(path, corpus / SCHEMAS[name] if name in SCHEMAS else None, issuer(path), 1, True)
        for name, stems in REAL.items()
        for path in inputs_of(corpus / name)
        if stems is None or path.stem in stems
    ]


def issuer(path: Path) -> str:
    """By the names of the corpus's files."""
    folder, stem = path.parent.name, path.stem.lower()
    if folder.startswith("same-"):
        return folder
    if folder == "receipts-de":
        return stem.split("-")[1]
    return stem.split("_")[0] if folder == "invoices" else f"{folder}/{stem}"


def drawn(work: Path, seed: int) -> list[Document]:
    """Draws them into `work`, unless they are there."""
    documents = []
    for script, weight in DRAWN.items():
        folder = work / f"{script}-{seed}"
        if not folder.exists():
            command = [sys.executable, "-B", SAMPLES / f"{script}.py", folder, f"--seed={seed}"]
            subprocess.run([str(it) for it in command], check=True)
        for path in inputs_of(folder):
            layout = path.stem.split("-")[0].removesuffix("letter")
            documents.append(Document(path, None, f"{script}/{layout}", weight, False))
    return documents
