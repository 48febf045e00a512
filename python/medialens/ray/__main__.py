"""Runs a job on Ray, and writes its rows to Parquet. Run again, it does what is left to do."""

import argparse
import os
import pathlib
import sys
from collections.abc import Sequence
from typing import Any

import pyarrow.compute as pc
from pyarrow import ArrowException
from ray.exceptions import RayError

from .._job import with_absolute_paths
from .._record import Error
from . import _run
from ._files import Location
from ._output import Output
from ._tasks import BATCH_SIZE, JOBS, Describe, Extract, Read, Transcribe, config_here
from ._work import Work

_TASKS = {task.name: task for task in (Read, Describe, Extract, Transcribe)}

_VALUES = (
    *("schema", "preset", "prompt", "schema-name", "date-order", "format", "language"),
    *("pages", "password", "ocr", "ocr-language", "provider", "model", "max-tokens", "timeout"),
    *("min-confidence", "split", "lessons", "examples", "escalate", "max-escalations"),
)
_SWITCHES = ("per-page", "per-attachment", "evidence", "as-text", "no-tiles", "words")

# A job may go on with other values of these, as with another provider after one ran out.
_MAY_CHANGE = (
    *("provider", "model", "max_tokens", "timeout", "password"),
    *("lessons", "examples", "escalate", "max_escalations"),
)


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status, which means what the program's does."""
    try:
        return _job(**vars(_parser().parse_intermixed_args(arguments)))
    except Error as error:
        _say(f"error: {error}")
        if error.kind == "config":
            return 2
    except (OSError, ArrowException, RayError) as error:
        _say(f"error: {error}")
    except KeyboardInterrupt:
        return 130
    _say("stopped; the same command goes on from here")
    return 1


def _job(
    *,
    task: str,
    inputs: list[str],
    output: str,
    actors: int | None,
    batch_size: int,
    jobs: int,
    config: str | None,
    base_url: str | None,
    no_cache: bool,
    **settings: Any,
) -> int:
    # Read here, so that the file need not be on every node.
    if os.path.isfile(settings["schema"] or ""):
        settings["schema"] = pathlib.Path(settings["schema"]).read_bytes()
    if task != "transcribe":
        settings["password"] = settings["password"] or os.environ.get("MEDIALENS_PASSWORD") or None
    child = {"config": config_here(config), "base_url": base_url, "cache": not no_cache}
    keywords = {**with_absolute_paths(settings), **child, "jobs": jobs}
    _run.check(_TASKS[task], keywords)

    work = Work([Location(name) for name in inputs], Location(output), _identity(task, settings))
    _say(str(work))
    if work.new or work.again:
        _run.run(_TASKS[task], keywords, work, actors, batch_size)
    with work.output.explained():
        return _summarize(Output(work.output))


def _identity(task: str, settings: dict[str, Any]) -> dict[str, str]:
    """What two runs must agree on, for their rows to belong together."""
    shaping = {name: value for name, value in settings.items() if name not in _MAY_CHANGE}
    return {"task": task} | {name: str(value) for name, value in shaping.items() if value}


def _summarize(folder: Output) -> int:
    rows = folder.read("error_kind", "left_out")
    kinds = rows["error_kind"].drop_null()
    counts = ", ".join(f"{it['counts']} {it['values']}" for it in kinds.value_counts().to_pylist())
    partial = len(rows.filter(pc.list_value_length(pc.field("left_out")) > 0))
    _say(
        f"{len(rows) - len(kinds)} succeeded"
        + (f" ({partial} with content left out)" if partial else "")
        + (f", {len(kinds)} failed ({counts})" if counts else "")
    )
    return 1 if counts else 0


def _say(text: str) -> None:
    """A message may hold a file's name, which must not drive the terminal."""
    print("".join(it for it in text if it.isprintable() or it == "\n"), file=sys.stderr)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("expected a whole number from 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("python -m medialens.ray", description=__doc__)
    add = parser.add_argument
    add("task", choices=_TASKS)
    add("inputs", nargs="+", metavar="INPUT", help="a file or a folder, or its URI in a bucket")
    add("-o", "--output", required=True, help="a folder that all nodes share, or its URI")
    add("--actors", type=_count, help="how many actors (default: one for each CPU)")
    add("--batch-size", type=_count, default=BATCH_SIZE, help="the most inputs in a Parquet file")
    add("-j", "--jobs", type=_count, default=JOBS, help="how many inputs an actor has in work")

    add = parser.add_argument_group("as for `medialens TASK`").add_argument
    add("--config")
    add("--base-url")
    add("--no-cache", action="store_true")
    add("--check", action="append")
    add("--no-evidence", dest="evidence", action="store_false", default=None)
    for name in _VALUES:
        add(f"--{name}")
    for name in _SWITCHES:
        add(f"--{name}", action="store_true", default=None)
    return parser


if __name__ == "__main__":
    sys.exit(main())
