"""Wall time and peak memory of a whole `describe --provider echo` process on a small image.

The plugin files come from beside the binary, so build the whole workspace first. If the Python
tool `llm` is on PATH, it is measured too, against a loopback mock that answers at once.
"""

import json
import shutil
import statistics
import sys
from pathlib import Path

from harness import Command, Home, Mock, parser, png, temporary_home


def measure(label: str, home: Home, command: Command, runs: int) -> None:
    """Prints one row. The runs that measure memory also warm the page cache."""
    home.write("small.png", png(0))
    peak_mb = max(home.usage(command).peak_mb for _ in range(3))
    times_ms = sorted(home.wall_s(command) * 1000 for _ in range(runs))
    slow_ms = times_ms[runs * 9 // 10]
    print(f"{label:28}{statistics.median(times_ms):9.1f} ms{slow_ms:9.1f} ms{peak_mb:8.1f} MB")


def install_plugins(binary: Path, home: Home) -> int:
    """Puts a file of every bundled plugin into the user's plugin folder, and counts them."""

    def plugins() -> list[dict[str, str]]:
        listing = home.run([binary, "plugin", "list", "--json"]).stdout
        return [json.loads(line) for line in listing.splitlines()]

    suffix = "dylib" if sys.platform == "darwin" else "so"
    for plugin in plugins():
        name = f"libmedialens_plugin_{plugin['id']}.{suffix}"
        built = next(binary.parent.rglob(name), None) or sys.exit(f"{name} has not been built")
        home.write(f".local/share/medialens/plugins/{name}", built.read_bytes())
    if not all(plugin["status"] == "ok" and plugin["path"] for plugin in plugins()):
        sys.exit("not every plugin loads from its file")
    return len(plugins())


def main() -> None:
    """Runs the benchmark."""
    arguments = parser(__doc__)
    arguments.add_argument("--runs", type=int, default=200, help="timed runs of medialens")
    options = arguments.parse_args()
    describe = [options.binary, "describe", "small.png", "--provider", "echo"]

    print(f"{'':28}{'median':>12}{'90th':>12}{'peak':>11}")
    with temporary_home() as home:
        measure("plugins linked in", home, describe, options.runs)
        measure(
            f"{install_plugins(options.binary, home)} plugin files", home, describe, options.runs
        )

        if llm := shutil.which("llm"):
            home.environment["LLM_USER_PATH"] = str(home.path)
            model = {
                "model_id": "mock",
                "model_name": "mock",
                "api_base": Mock().url,
                "vision": True,
            }
            home.write("extra-openai-models.yaml", json.dumps([model]))
            ask = [llm, "-m", "mock", "--no-stream", "-a", "small.png", "Describe the image."]
            measure(home.run([llm, "--version"]).stdout.strip(), home, ask, min(options.runs, 10))


if __name__ == "__main__":
    main()
