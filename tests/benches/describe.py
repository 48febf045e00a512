"""The CPU time of `local` and of llama.cpp, each describing a photo in the same number of tokens.

Both load their model. llama.cpp has the same weights at Q8_0. `local` looks at one tile, and
llama.cpp at as many as this prints: two for a photo of up to 512 px, and more for a larger one.
"""

import json
import os
import statistics

from harness import Command, parser, temporary_home

PROMPT = "Describe this image in one sentence."


def main() -> None:
    """Runs the benchmark."""
    arguments = parser(__doc__)
    for flag, about in [
        ("--photo", "what to describe"),
        ("--model", "a folder with SmolVLM-500M-Instruct"),
        ("--gguf", "the folder that tests/peers/smolvlm_to_gguf.py made of it"),
        ("--peer", "llama-mtmd-cli"),
    ]:
        arguments.add_argument(flag, type=os.path.abspath, required=True, help=about)
    arguments.add_argument("--rounds", type=int, default=3, help="runs of each")
    args = arguments.parse_args()

    with temporary_home() as home:
        ours = [args.binary, "describe", args.photo, "--model", args.model, "--no-cache", "--json"]
        record = json.loads(home.run(ours).stdout)
        tokens = record["usage"]["output_tokens"]
        print(f"{tokens} tokens: {record['text']}")
        peer: Command = [
            *(args.peer, "--image", args.photo, "--prompt", PROMPT, "--no-warmup", "--temp", "0"),
            *("--model", f"{args.gguf}/model.gguf", "--mmproj", f"{args.gguf}/mmproj.gguf"),
            *("--predict", str(tokens), "--ignore-eos", "--ctx-size", "1024"),
            *("--threads", str(os.cpu_count())),
        ]
        done = home.run(peer)
        print(f"llama.cpp, {done.stderr.count('batch encoding done')} tiles: {done.stdout.strip()}")
        rounds = [(home.usage(ours), home.usage(peer)) for _ in range(args.rounds)]
    for name, usages in zip(["medialens", "llama.cpp"], zip(*rounds, strict=True), strict=True):
        usage = sorted(usages, key=lambda usage: usage.cpu_s)[len(usages) // 2]
        print(f"{name}: {usage.cpu_s:.1f} CPU s in {usage.wall_s:.1f} s, {usage.peak_mb:.0f} MB")
    ratio = statistics.median(ours.cpu_s / peer.cpu_s for ours, peer in rounds)
    print(f"medialens takes {ratio:.2f} of its CPU time")


if __name__ == "__main__":
    main()
