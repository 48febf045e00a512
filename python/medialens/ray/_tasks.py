"""The callable classes. Each actor keeps one private child warm."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import Any, ClassVar

import pyarrow as pa
import ray
from ray.data import Dataset

from .._blocking import Blocking
from .._connection import Connection
from .._input import Bytes, Failing, Input
from .._job import Job, with_absolute_paths
from .._record import Error, Record
from . import _rows
from ._files import named
from ._pool import on_actors
from ._uri import shown

_WEB = re.compile("https?://", re.IGNORECASE)

JOBS = 8
BATCH_SIZE = 256

# These would fail every later input too.
_OUTAGES = ("auth", "quota")


class Task:
    """Turns a batch with a `path` or a `bytes` column into rows of `SCHEMA`.

    `actors` share each provider's `requests_per_minute`; without it, as many as the cluster has
    room for are assumed. `jobs` inputs are worked on at once by each. The other keywords are those
    of `Client` and of its call for this task.
    """

    name: ClassVar[str]

    def __init__(
        self,
        *,
        actors: int | None = None,
        jobs: int = JOBS,
        config: str | os.PathLike[str] | None = None,
        base_url: str | None = None,
        cache: bool = True,
        **settings: Any,
    ) -> None:
        if actors is not None and actors < 1:
            raise Error("config", "`actors` must be 1 or more")
        self._job = Job(self.name, settings, settings.pop("schema", None))
        connection = Connection(
            None,
            actors or _most_actors(),
            jobs=jobs,
            config=config,
            provider=settings.get("provider"),
            base_url=base_url,
            cache=cache,
        )
        self._blocking = Blocking(connection)

    def __call__(self, batch: Any) -> pa.Table:
        paths, contents = _column(batch, "path"), _column(batch, "bytes")
        if paths is None and contents is None:
            raise Error("config", "the dataset has neither a `path` nor a `bytes` column")
        # Rows are joined on `path`, and a web address may need all of its query to be told apart.
        names = [path if not path or _WEB.match(path) else shown(path) for path in paths or []]
        if contents is None:
            return self._table(names, map(_named, paths or []))
        names = names or [None] * len(contents)
        return self._table(names, map(_held, names, contents))

    @classmethod
    def apply(
        cls, dataset: Dataset, *, actors: int, batch_size: int = BATCH_SIZE, **keywords: Any
    ) -> Dataset:
        """`map_batches` on this many actors, which are kept busy and whose retries are bounded."""
        config = config_here(keywords.get("config"))
        keywords = {**with_absolute_paths(keywords), "actors": actors, "config": config}
        return on_actors(dataset, cls, actors, batch_size, keywords)

    def _table(self, paths: Sequence[str | None], inputs: Iterable[Input]) -> pa.Table:
        return _rows.table(self._records(paths, inputs))

    def _records(
        self, paths: Sequence[str | None], inputs: Iterable[Input]
    ) -> Iterator[tuple[str | None, Record[Any]]]:
        with closing(self._blocking.replies(self._job, inputs)) as replies:
            for path, reply in zip(paths, replies, strict=True):
                for record in reply:
                    if record.error and record.error.kind in _OUTAGES:
                        raise record.error
                    yield path, record


class Read(Task):
    """`Client.read` for `map_batches`."""

    name = "read"


class Describe(Task):
    """`Client.describe` for `map_batches`."""

    name = "describe"


class Extract(Task):
    """`Client.extract` for `map_batches`."""

    name = "extract"


class Transcribe(Task):
    """`Client.transcribe` for `map_batches`."""

    name = "transcribe"


def config_here(config: str | os.PathLike[str] | None) -> str | None:
    """The file that is meant. An actor has neither this working directory nor these variables."""
    config = config or os.environ.get("MEDIALENS_CONFIG")
    return os.path.abspath(config) if config else None


def _most_actors() -> int:
    if not ray.is_initialized():
        return 1
    context = ray.get_runtime_context()
    in_actor = context.get_actor_id() is not None
    each = context.get_assigned_resources().get("CPU", 1) if in_actor else 1
    return max(1, int(ray.cluster_resources().get("CPU", 1) / each))


def _column(batch: Any, name: str) -> list[Any] | None:
    """From a batch in any of Ray's formats."""
    if isinstance(batch, pa.Table):
        return batch[name].to_pylist() if name in batch.column_names else None
    return pa.array(list(batch[name]), from_pandas=True).to_pylist() if name in batch else None


def _named(path: str | None) -> Input:
    if path is None:
        return Failing("", Error("not_found", "the row has no path"))
    return named(path)


def _held(path: str | None, content: bytes | None) -> Input:
    name = path or "bytes"
    if content is None:
        return Failing(name, Error("not_found", f"{name}: the row has no bytes"))
    return Bytes(name, content)
