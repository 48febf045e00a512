"""The CPU time, quality and memory of `prepare`, beside sharp and pillow-heif.

Needs npm and GNU time. It installs the peers, and makes its photos from two HEIC files of the
corpus, under target/bench-images.
"""

import io
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import venv
from pathlib import Path
from typing import TYPE_CHECKING

import harness

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

WORK = Path(__file__).resolve().parents[2] / "target/bench-images"
PYTHON_PEERS, SHARP = ["pillow==13.0.0", "pillow-heif==1.9.0", "numpy"], "sharp@0.35.6"
SIDE, QUALITY, COPIES = 2048, 85, 8


def enter_environment() -> None:
    """Installs the peers once, and runs this script again where they can be imported."""
    python = WORK / "venv/bin/python"
    if Path(sys.prefix).resolve() == python.parents[1].resolve():
        return
    if not (WORK / "node_modules/sharp").exists():
        venv.create(python.parents[1], with_pip=True)
        subprocess.run([python, "-m", "pip", "install", "--quiet", *PYTHON_PEERS], check=True)
        subprocess.run(["npm", "install", "--silent", "--prefix", WORK, SHARP], check=True)
    os.execv(python, [str(python), *sys.argv])


def make_photos(corpus: Path) -> None:
    from PIL import Image

    heic = corpus / "images/heic"
    phone = (
        Image.open(heic / "iphone_13_pro_max.HEIC")
        .convert("RGB")
        .transpose(Image.Transpose.ROTATE_90)
    )
    pug, mosaic = Image.open(heic / "pug.heic").convert("RGB"), Image.new("RGB", (8064, 6048))
    for index, tile in enumerate([phone, pug, pug, phone]):
        mosaic.paste(tile, (index % 2 * 4032, index // 2 * 3024))
    sideways = Image.Exif()
    sideways[274] = 6
    for name, photo, profile in [
        ("12mp", phone, None),
        ("12mp_p3", phone, phone.info["icc_profile"]),
        ("48mp", mosaic, None),
    ]:
        photo.save(
            WORK / f"{name}.jpg", quality=92, subsampling=2, exif=sideways, icc_profile=profile
        )
    shutil.copyfile(heic / "iphone_13_pro_max.HEIC", WORK / "12mp.heic")


def with_pillow(photo: Path, to_srgb: bool) -> "Picture":
    from PIL import Image, ImageCms, ImageOps

    picture = Image.open(photo)
    profile = picture.info.get("icc_profile")
    picture.thumbnail((SIDE, SIDE), Image.Resampling.LANCZOS, reducing_gap=None)
    upright = ImageOps.exif_transpose(picture)
    if profile and to_srgb:
        ImageCms.profileToProfile(
            upright, io.BytesIO(profile), ImageCms.createProfile("sRGB"), inPlace=True
        )
    return upright


def time_peer(photo: Path, output: Path) -> float:
    """CPU seconds for one photo, without the start of the peer's interpreter."""
    if photo.suffix == ".jpg":
        script = Path(__file__).with_name("images_peer.mjs")
        return float(subprocess.check_output(["node", script, WORK, photo, output, str(COPIES)]))
    started = time.process_time()
    with_pillow(photo, to_srgb=False).save(output, quality=QUALITY)
    return time.process_time() - started


def time_ours(binary: Path, photo: Path, folder: Path) -> float:
    """CPU seconds for one photo, with its share of the start of the process and of its worker."""

    shutil.rmtree(folder, ignore_errors=True)
    before = harness.cpu_s()
    subprocess.run(
        [binary, "prepare", "-q", "-j1", "--out-dir", folder, *[photo] * COPIES],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    return (harness.cpu_s() - before) / COPIES


def peak_megabytes(binary: Path, photo: Path, folder: Path) -> float:
    with harness.temporary_home() as home:
        return home.usage([binary, "prepare", "-q", "--out-dir", folder, photo]).peak_mb


def psnr(output: Path, reference: "Picture") -> float:
    import numpy
    from PIL import Image

    difference = numpy.asarray(Image.open(output), float) - numpy.asarray(reference, float)
    return float(10 * numpy.log10(255**2 / numpy.mean(difference**2)))


def main() -> None:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--rounds", type=int, default=7)
    options = parser.parse_args()
    enter_environment()
    import pillow_heif

    pillow_heif.register_heif_opener(decode_threads=1)
    if not (WORK / "12mp.heic").exists():
        make_photos(options.corpus)

    print("input        ours ms  peer ms  ratio  PSNR ours/peer  bytes ratio  peak MB")
    for name in ["12mp.jpg", "12mp_p3.jpg", "48mp.jpg", "12mp.heic"]:
        with tempfile.TemporaryDirectory() as scratch:
            photo, folder, theirs = WORK / name, Path(scratch, "ours"), Path(scratch, "peer.jpg")
            rounds = [
                (time_ours(options.binary, photo, folder), time_peer(photo, theirs))
                for _ in range(options.rounds)
            ]
            ours, reference = folder / f"{photo.stem}.jpg", with_pillow(photo, to_srgb=True)
            if photo.suffix == ".heic":
                # It is timed without the conversion to sRGB, but must be compared in the same colours.
                reference.save(theirs, quality=QUALITY)
            quality = psnr(ours, reference), psnr(theirs, reference)
            our_ms, peer_ms = (
                statistics.median(times) * 1000 for times in zip(*rounds, strict=True)
            )
            print(
                f"{name:12} {our_ms:7.0f}  {peer_ms:7.0f}  {statistics.median(a / b for a, b in rounds):5.2f}"
                f"  {quality[0]:7.2f}/{quality[1]:.2f}   {ours.stat().st_size / theirs.stat().st_size:11.3f}"
                f"  {peak_megabytes(options.binary, photo, folder):7.0f}"
            )


if __name__ == "__main__":
    main()
