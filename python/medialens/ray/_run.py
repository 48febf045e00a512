"""The part of a whole job that runs on the cluster."""

import math
from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import ray

from .._input import Bytes
from .._record import Error
from ._files import fetched
from ._output import Output
from ._pool import on_actors
from ._tasks import Task

# A small job is cut finer, so that no actor is left idle while another has much to do.
_BATCHES_PER_ACTOR = 4


class Writer:
    """An actor that does batches of paths and writes their rows, so that none passes the driver."""

    def __init__(self, task: type[Task], keywords: dict[str, Any], output: str) -> None:
        self._task = task(**keywords)
        self._output = Output(output)
        self._error: Error | None = None
        if self._output.job() is None:
            hint = "give a folder that all nodes share, or a bucket"
            self._error = Error("config", f"a node cannot see {output}", hint)

    def __call__(self, batches: pa.Table) -> pa.Table:
        errors = [self._write(paths) for paths in batches["paths"].to_pylist()]
        return pa.table({"error": pa.array(errors, pa.list_(pa.string()))})

    def _write(self, paths: list[str]) -> tuple[str, ...] | None:
        """What stops the job is returned, since Ray would bury it in tracebacks if raised."""
        if self._error is None:
            try:
                self._output.write(paths, self._task._table(paths, map(fetched, paths)))
            except Error as error:
                self._error = error
        return self._error.args if self._error else None


def check(task: type[Task], keywords: dict[str, Any]) -> None:
    """Finds a mistake in the settings before Ray is started. An empty file costs no call."""
    task(**keywords, actors=1)._table([None], [Bytes("bytes", b"")])


def run(
    task: type[Task],
    keywords: dict[str, Any],
    paths: Sequence[str],
    output: str,
    actors: int | None,
    batch_size: int,
) -> None:
    """Writes the rows of these inputs, or raises what stopped the job."""
    if not ray.is_initialized():
        ray.init()
    actors = min(actors or max(1, int(ray.cluster_resources().get("CPU", 1))), len(paths))
    size = min(batch_size, math.ceil(len(paths) / (actors * _BATCHES_PER_ACTOR)))
    blocks = [
        pa.table({"paths": [paths[start : start + size]]}) for start in range(0, len(paths), size)
    ]
    writer = {"task": task, "keywords": {**keywords, "actors": actors}, "output": output}
    outcomes = on_actors(ray.data.from_arrow(blocks), Writer, actors, 1, writer)
    for outcome in outcomes.iter_rows():
        if outcome["error"]:
            raise Error(*outcome["error"])
