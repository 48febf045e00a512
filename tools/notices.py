"""Prints the licence notices of every crate that is compiled into a release.

Usage: notices.py CARGO_ARGUMENT...   (the packages and features of the build)

It fails if a crate's licence is not one that medialens can be shipped under.
"""

import json
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

POLICY = tomllib.loads((Path(__file__).parents[1] / "deny.toml").read_text(encoding="utf-8"))
ACCEPTED = {name for licence in POLICY["licenses"]["allow"] for name in licence.split(" WITH ")}
LICENCE_FILE = re.compile(r"licen[cs]e|copying|copyright|notice|patents", re.IGNORECASE)
NOT_COMPILED = {"benches", "docs", "examples", "fuzz", "tests"}
RULE = "=" * 79

PREAMBLE = """\
Third-party software in medialens

This software is based in part on the work of the Independent JPEG Group.

medialens contains the Rust standard library (MIT OR Apache-2.0) and the crates
below. The source of each, those under the MPL-2.0 included, is the published
Rust crate of that name and version, unchanged. The texts of the crates'
licence files follow the list.
"""


@dataclass(frozen=True, order=True)
class Crate:
    title: str
    licence: str
    authors: str
    folder: Path

    def is_accepted(self) -> bool:
        names = set(re.findall(r"[\w.+-]+", self.licence)) - {"AND", "OR", "WITH"}
        return bool(names) and names <= ACCEPTED

    def texts(self) -> set[str]:
        """Its licence files, with those of the fonts and the code that it bundles."""
        texts = set()
        for path in self.folder.rglob("*"):
            parts = path.relative_to(self.folder).parts
            is_notice = LICENCE_FILE.search("/".join(parts)) and path.suffix != ".rs"
            if is_notice and path.is_file() and NOT_COMPILED.isdisjoint(parts):
                texts.add(path.read_text(encoding="utf-8", errors="replace").strip())
        return texts


def cargo(*arguments: str) -> str:
    return subprocess.check_output(["cargo", *arguments, "--locked"], encoding="utf-8")


def compiled_in(selection: list[str]) -> list[Crate]:
    # The tree knows which crates this build links, and the metadata where their files are.
    tree = cargo("tree", "--edges=normal,no-proc-macro", "--prefix=none", *selection)
    linked = {" ".join(line.split()[:2]) for line in tree.splitlines()}
    metadata = json.loads(cargo("metadata", "--format-version=1", "--filter-platform=host-tuple"))
    return sorted(
        Crate(
            title,
            package["license"] or "",
            ", ".join(package["authors"]),
            Path(package["manifest_path"]).parent,
        )
        for package in metadata["packages"]
        if package["source"] and (title := f"{package['name']} v{package['version']}") in linked
    )


def main() -> None:
    crates = compiled_in(sys.argv[1:])
    if refused := [f"{it.title} ({it.licence})" for it in crates if not it.is_accepted()]:
        sys.exit(f"error: these licences are not accepted: {', '.join(refused)}")

    print(PREAMBLE)
    users: defaultdict[str, list[str]] = defaultdict(list)
    for crate in crates:
        texts = crate.texts()
        credit = f"; it has no licence file, and is by {crate.authors or 'its authors'}"
        print(f"  {crate.title}: {crate.licence}{'' if texts else credit}")
        for text in sorted(texts):
            users[text].append(crate.title)
    for text, titles in users.items():
        print("", RULE, *titles, RULE, "", text, sep="\n")


if __name__ == "__main__":
    main()
