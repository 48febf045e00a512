"""Measures OCR on a labelled folder: how many true values occur in the text, and the CPU time.

Beside each picture lies a JSON file of its values: a.jpg, a.json. Case, spaces and punctuation do
not count. With --peer, rapidocr reads the same pictures with the same networks on OpenVINO.
"""

import json
import os
import sys
from pathlib import Path

import harness
from accuracy import plain

PEER = """
import pathlib, sys, rapidocr
params = {"EngineConfig.openvino.inference_num_threads": 1}
for stage in ("Det", "Cls", "Rec"):
    params[f"{stage}.engine_type"] = rapidocr.EngineType.OPENVINO
read = rapidocr.RapidOCR(params={**params, "Rec.rec_keys_path": "keys.txt"})
for picture in map(pathlib.Path, sys.argv[1:]):
    text = "\\n".join(read(picture).txts or [])
    pathlib.Path("peer", picture.stem + ".txt").write_text(text)
"""

# On OpenVINO the peer needs its recognizer's dictionary as a file.
KEYS = """
import pathlib, onnx, rapidocr
model = onnx.load(pathlib.Path(rapidocr.__file__).parent / "models/PP-OCRv6_rec_small.onnx")
[keys] = [entry.value for entry in model.metadata_props if entry.key == "character"]
pathlib.Path("keys.txt").write_text(keys)
"""

# OpenVINO brings a telemetry client, so it runs where there is no network.
OFFLINE = ["unshare", "--map-root-user", "--net"]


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
    arguments.add_argument("--peer", help="a Python that has rapidocr, openvino and onnx")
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
            python = [*OFFLINE, os.path.abspath(args.peer), "-c"]
            home.run([*python, KEYS])
            peer = home.usage([*python, PEER, *pictures])
            report("rapidocr", peer, pictures, home.path / "peer")
            print(f"medialens takes {ours.cpu_s / peer.cpu_s:.2f} of its CPU time")


if __name__ == "__main__":
    main()
