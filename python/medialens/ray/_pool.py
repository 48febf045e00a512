"""A pool of actors that are kept busy, and that give up on a batch that is lost too often."""

import uuid
from collections import defaultdict
from typing import Any

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, Dataset

from .._record import Error

# Each may pay for its batch again.
_TRIES = 4


def on_actors(
    dataset: Dataset, work: type, actors: int, batch_size: int, keywords: dict[str, Any]
) -> Dataset:
    """Maps the batches through an instance of `work` on each actor."""
    here = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    tries = ray.remote(Tries).options(num_cpus=0, label_selector=here).remote()
    # With two batches in work, the next starts while the last inputs of one are awaited.
    pool = ActorPoolStrategy(
        size=actors,
        max_concurrent_calls_per_actor=2,
        max_tasks_in_flight_per_actor=2,
        enable_true_multi_threading=True,
    )
    return dataset.map_batches(
        Medialens,
        fn_constructor_args=(work, keywords, tries),
        compute=pool,
        batch_size=batch_size,
        batch_format="pyarrow",
    )


class Tries:
    """Counts the actors that have really begun each task.

    Ray retries without limit, and its `max_task_retries` will not do: that is used up by calling a
    node whose death is not known yet.
    """

    def __init__(self) -> None:
        self._actors: defaultdict[str, set[uuid.UUID]] = defaultdict(set)

    def begin(self, task: str, actor: uuid.UUID) -> int:
        self._actors[task].add(actor)
        return len(self._actors[task])


class Medialens:
    """One life of an actor. Ray shows this name in its progress."""

    def __init__(self, work: type, keywords: dict[str, Any], tries: Any) -> None:
        self._work = work(**keywords)
        self._tries = tries
        self._life = uuid.uuid4()

    def __call__(self, batch: pa.Table) -> pa.Table:
        task = ray.get_runtime_context().get_task_id()
        if ray.get(self._tries.begin.remote(task, self._life)) > _TRIES:
            hint = "if the actors ran out of memory, lower the batch size or `jobs`"
            raise Error("unavailable", f"a batch was lost {_TRIES} times with its actor", hint)
        return self._work(batch)
