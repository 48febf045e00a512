"""Measures OCR on a labelled folder: how many true values occur in the text, and the CPU time.

Beside each picture lies a JSON file of its values: a.jpg, a.json. Case, spaces and punctuation do
not count. With --peer, rapidocr reads the same pictures with the same networks on onnxruntime.
"""

import json
import os
import sys
from pathlib import Path

import harness
from accuracy import plain

PEER = """
import pathlib, sys, rapidocr
read = rapidocr.RapidOCR(params={"EngineConfig.onnxruntime.intra_op_num_threads": 1})
for picture in map(pathlib.Path, sys.argv[2:]):
    text = "\\n".join(read(picture).txts or [])
    pathlib.Path(sys.argv[1], picture.stem + ".txt").write_text(text)
"""


def values_of(picture: Path) -> list[str]:
    """As they are printed."""
    values = json.loads(picture.with_suffix(".json").read_text()).values()
    return [
        f"{value:.2f}" if isinstance(value, float) else str(value)
        for value in values
        if value is not None
    ]


def report(name: str, usage: harness.Usage, pictures: list[Path], texts: Path) -> None:
    """Scores the text that a reader left in `texts` for each picture."""
    occurs: list[bool] = []
    for picture in pictures:
        [text] = [plain(path.read_text()) for path in texts.glob(f"{picture.stem}.*")]
        occurs += [plain(value) in text for value in values_of(picture)]
    print(
        f"{name:10} {sum(occurs)} of {len(occurs)} values ({sum(occurs) / len(occurs):.0%}), "
        f"{usage.cpu_s / len(pictures):.2f} CPU s each, {usage.peak_mb:.0f} MB at the peak"
    )


def main() -> None:
    arguments = harness.parser(__doc__)
    arguments.add_argument("--folder", type=Path, required=True, help="the labelled pictures")
    arguments.add_argument(
        "--model",
        type=Path,
        default=os.environ.get("MEDIALENS_TEST_OCR_MODEL"),
        help="a model folder, in place of the download",
    )
    arguments.add_argument("--peer", help="a Python that has rapidocr and onnxruntime")
    args = arguments.parse_args()
    pictures = sorted(args.folder.resolve().glob("*.jpg")) or sys.exit("it holds no .jpg files")

    with harness.temporary_home() as home:
        if args.model:
            model = json.dumps(str(args.model.resolve()))
            home.configure(f"providers.ppocr.model = {model}")
        read = [args.binary, "read", "--no-cache", "--format", "text", "--out-dir", "ours"]
        ours = home.usage([*read, *pictures])
        if "tesseract" in ours.stderr:
            sys.exit(f"ppocr did not read them:\n{ours.stderr}")
        report("medialens", ours, pictures, home.path / "ours")
        if args.peer:
            (home.path / "peer").mkdir()
            peer = home.usage([os.path.abspath(args.peer), "-c", PEER, "peer", *pictures])
            report("rapidocr", peer, pictures, home.path / "peer")
            print(f"medialens takes {ours.cpu_s / peer.cpu_s:.2f} of its CPU time")


if __name__ == "__main__":
    main()
