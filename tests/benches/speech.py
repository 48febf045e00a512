"""Word error rate and speed of the `local` provider on the corpus's sentences in five languages.

The long recording is other clips over and over, with a pause after each; `--minutes 0` leaves it
out. With --peer, faster-whisper transcribes both too, and --model must be a folder.
Exits with 1 if 10% of the sentences' words are wrong, or the long one takes over half its length.
"""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
import wave
from pathlib import Path
from typing import Any

import harness
from harness import Command, Usage

MAX_ERROR_RATE = 0.10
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


def measure(name: str, command: Command, transcripts: list[str]) -> tuple[Usage, float]:
    """Prints the time and the errors of a command that prints a record for each recording."""
    with harness.temporary_home() as home:
        # Models that were downloaded stay where they are.
        home.environment = dict(os.environ)
        usage = home.usage(command)
    spoken = [words(it) for it in transcripts]
    heard = [words(json.loads(line)["text"]) for line in usage.stdout.splitlines()]
    wrong = sum(errors(*pair) for pair in zip(spoken, heard, strict=True))
    total = sum(map(len, spoken))
    print(
        f"{name}: {usage.cpu_s:.1f} CPU s in {usage.wall_s:.0f} s, "
        f"{wrong / total:.1%} of the words wrong ({wrong} of {total}), {usage.peak_mb:.0f} MB"
    )
    return usage, wrong / total


def main() -> int:
    parser = harness.parser(__doc__, has_corpus=True)
    parser.add_argument("--model", help="a name, or the absolute path of a folder")
    parser.add_argument(
        "--peer", type=os.path.abspath, help="a Python with faster-whisper and safetensors"
    )
    parser.add_argument("--minutes", type=float, default=10)
    args = parser.parse_args()
    model = ["--model", args.model] if args.model else []
    transcribe = [args.binary, "transcribe", "--provider", "local", "--no-cache", "--json", *model]
    peer = [args.peer, Path(__file__).with_name("whisper_peer.py")]

    with tempfile.TemporaryDirectory() as folder:
        converted = Path(folder, "peer")
        if args.peer:
            subprocess.run([*peer, "convert", args.model, converted], check=True)

        def compare(recordings: dict[Path, str]) -> tuple[Usage, float]:
            ours, rate = measure("medialens", [*transcribe, *recordings], [*recordings.values()])
            if args.peer:
                command = [*peer, "transcribe", converted, *recordings]
                theirs, _ = measure("faster-whisper, int8", command, [*recordings.values()])
                print(f"medialens takes {ours.cpu_s / theirs.cpu_s:.2f} of its CPU time")
            return ours, rate

        sentences = sorted((args.corpus / "speech").glob("*.ogg"))
        print(f"{len(sentences)} sentences")
        _, rate = compare({it: it.with_suffix(".txt").read_text() for it in sentences})
        failed = rate >= MAX_ERROR_RATE

        if args.minutes > 0:
            facts = json.loads((args.corpus / "expected.json").read_text())["audio"]
            clips = {args.corpus / name: clip["transcript"] for name, clip in facts.items()}
            path = Path(folder, "long.wav")
            transcript, length = join(args.binary, clips, args.minutes * 60, path)
            print(f"{length:.0f} s of speech")
            failed |= compare({path: transcript})[0].wall_s > MAX_TIME_SHARE * length
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
