"""Word error rate and speed of the `local` provider on the corpus's speech.

Usage: python3 tests/benches/speech.py [MEDIALENS] [--corpus DIR] [--model NAME] [--minutes N]

The long recording is the clips over and over, with a pause after each; `--minutes 0` leaves it out.
Exits with 1 if over 12% of the clips' words are wrong, or the long one takes over half its length.
"""

import argparse
import itertools
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
import wave
from pathlib import Path
from typing import Any

MAX_ERROR_RATE = 0.12
MAX_TIME_SHARE = 0.5
RATE = 16_000
PAUSE = bytes(RATE)  # Half a second, at two bytes a sample.


def words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


def errors(spoken: list[str], heard: list[str]) -> int:
    """The fewest words to change, add or drop."""
    row = list(range(len(heard) + 1))
    for count, word in enumerate(spoken, 1):
        above, row = row, [count]
        for index, other in enumerate(heard):
            row.append(min(above[index] + (word != other), above[index + 1] + 1, row[-1] + 1))
    return row[-1]


def records(*command: object) -> list[dict[str, Any]]:
    output = subprocess.check_output([*map(str, command), "--json"])
    return [json.loads(line) for line in output.splitlines()]


def join(medialens: Path, clips: dict[Path, str], seconds: float, path: Path) -> tuple[str, float]:
    """Writes a recording of at least `seconds`, and returns its transcript and length."""
    # The corpus has some sentences in two formats, and nobody says each twice.
    clips = {clip: text for text, clip in {text: clip for clip, text in clips.items()}.items()}
    sounds = []
    for record in records(medialens, "prepare", *clips, "--out-dir", path.parent):
        with wave.open(record["parts"][0]["path"]) as clip:
            sounds.append(clip.readframes(clip.getnframes()))
    spoken = []
    with wave.open(str(path), "wb") as long:
        long.setparams((1, 2, RATE, 0, "NONE", ""))
        for sound, transcript in itertools.cycle(zip(sounds, clips.values(), strict=True)):
            if long.getnframes() >= seconds * RATE:
                break
            long.writeframes(sound + PAUSE)
            spoken.append(transcript)
        return " ".join(spoken), long.getnframes() / RATE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("medialens", type=Path, nargs="?", default="target/release/medialens")
    corpus = os.environ.get("MEDIALENS_TEST_CORPUS", "../shared/corpus")
    parser.add_argument("--corpus", type=Path, default=corpus)
    parser.add_argument("--model")
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    facts = json.loads((args.corpus / "expected.json").read_text())["audio"]
    clips = {args.corpus / name: clip["transcript"] for name, clip in facts.items()}
    model = ["--model", args.model] if args.model else []
    transcribe = [args.medialens, "transcribe", "--provider", "local", "--no-cache", *model]

    wrong = total = 0
    for (path, transcript), record in zip(clips.items(), records(*transcribe, *clips), strict=True):
        spoken = words(transcript)
        mistakes = errors(spoken, words(record["text"]))
        wrong, total = wrong + mistakes, total + len(spoken)
        print(f"{mistakes:2} of {len(spoken):2}  {path.name}: {record['text']}")
    print(f"word error rate: {wrong / total:.1%} ({wrong} of {total} words)")
    failed = wrong > MAX_ERROR_RATE * total

    if args.minutes > 0:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "long.wav")
            transcript, length = join(args.medialens, clips, args.minutes * 60, path)
            started = time.perf_counter()
            heard = records(*transcribe, path)[0]["text"]
            took = time.perf_counter() - started
        rate = errors(words(transcript), words(heard)) / len(words(transcript))
        peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"{length:.0f} s of speech in {took:.0f} s: {rate:.1%} wrong, {peak_mib:.0f} MiB")
        failed |= took > MAX_TIME_SHARE * length
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
