"""The part of a whole job that runs on the cluster."""

import math
from typing import Any

import pyarrow as pa
import ray

from .._input import Bytes
from .._record import Error
from ._files import Location
from ._output import Output
from ._pool import on_actors
from ._tasks import Task
from ._work import Work

# A small job is cut finer, so that no actor is left idle while another has much to do.
_BATCHES_PER_ACTOR = 4


class Writer:
    """An actor that does batches of paths and writes their rows, so that none passes the driver."""

    def __init__(
        self, task: type[Task], keywords: dict[str, Any], inputs: list[Location], output: Location
    ) -> None:
        self._task = task(**keywords)
        self._inputs, self._output = inputs, output
        self._error: Error | None = None
        self._sees_output = False

    def __call__(self, batches: pa.Table) -> pa.Table:
        errors = [self._outcome(**batch) for batch in batches.to_pylist()]
        return pa.table({"error": pa.array(errors, pa.list_(pa.string()))})

    def _outcome(self, paths: list[str], origins: list[int], part: str) -> tuple[str, ...] | None:
        """What stops the job is returned, since Ray would bury it in tracebacks if raised."""
        if self._error is None:
            try:
                self._write(paths, origins, part)
            except Error as error:
                self._error = error
        return self._error.args if self._error else None

    def _write(self, paths: list[str], origins: list[int], part: str) -> None:
        with self._output.explained():
            folder = Output(self._output)
            self._sees_output = self._sees_output or folder.job() is not None
        if not self._sees_output:
            hint = "give a folder that all nodes share, or a bucket"
            raise Error("config", f"a node cannot see {self._output}", hint)
        pairs = zip(paths, origins, strict=True)
        rows = self._task._table(paths, (self._inputs[at].fetched(path) for path, at in pairs))
        with self._output.explained():
            if part:
                folder.replace(part, rows)
            else:
                folder.write(paths, rows)


def check(task: type[Task], keywords: dict[str, Any]) -> None:
    """Finds a mistake in the settings before Ray is started. An empty file costs no call."""
    task(**keywords, actors=1)._table([None], [Bytes("bytes", b"")])


def run(
    task: type[Task], keywords: dict[str, Any], work: Work, actors: int | None, size: int
) -> None:
    """Writes the rows of the work, in batches of at most `size`, or raises what stopped the job."""
    if not ray.is_initialized():
        # Ray keeps the command line, with any credentials in it, in its logs and on its dashboard.
        ray._raylet.setproctitle("medialens.ray")
        ray.init()
    cpus = max(1, int(ray.cluster_resources().get("CPU", 1)))
    actors = min(actors or cpus, len(work.new) + len(work.again))
    size = min(size, max(1, math.ceil(len(work.new) / (actors * _BATCHES_PER_ACTOR))))
    batches = [("", work.new[start : start + size]) for start in range(0, len(work.new), size)]
    blocks = [
        pa.table(
            {"paths": [paths], "origins": [[work.origins[it] for it in paths]], "part": [part]}
        )
        for part, paths in [*batches, *work.again.items()]
    ]
    writer: dict[str, Any] = {"task": task, "keywords": {**keywords, "actors": actors}}
    writer |= {"inputs": work.inputs, "output": work.output}
    outcomes = on_actors(ray.data.from_arrow(blocks), Writer, actors, 1, writer)
    for outcome in outcomes.iter_rows():
        if outcome["error"]:
            raise Error(*outcome["error"])
