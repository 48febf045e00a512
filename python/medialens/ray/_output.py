"""A folder of Parquet files that a job can be resumed from.

Ray's own writer leaves a broken file when it is killed, and may part the rows of one input. Here
each batch becomes one file, in one step, under a name that a retry of that batch has too.
"""

import hashlib
import json
import uuid
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import fs

from .._record import Error
from ._files import locate

# Readers of Parquet pass over names that start with `_` or `.`.
_JOB = "_job.json"


class Output:
    def __init__(self, name: str) -> None:
        self._name = name
        self._system, self.root = locate(name)

    def claim(self, job: dict[str, str]) -> None:
        """Makes the folder this job's, unless it holds the rows of another."""
        self._system.create_dir(self.root)
        if not self._parts():
            with self._system.open_output_stream(f"{self.root}/{_JOB}") as file:
                file.write(json.dumps(job, indent=2).encode())
            return
        earlier = self.job() or {}
        if changed := [name for name in job | earlier if job.get(name) != earlier.get(name)]:
            message = f"{self._name} holds the rows of a job with another {' and '.join(changed)}"
            raise Error("config", message, "give another --output")

    def job(self) -> dict[str, str] | None:
        """The settings that the folder was claimed with."""
        try:
            with self._system.open_input_stream(f"{self.root}/{_JOB}") as file:
                return dict(json.loads(file.read()))
        except FileNotFoundError:
            return None

    def written(self) -> set[str]:
        """The inputs that have their rows."""
        return set(self.read("path")["path"].to_pylist()) if self._parts() else set()

    def read(self, *columns: str) -> pa.Table:
        return pq.read_table(self._parts(), columns=list(columns), filesystem=self._system)

    def write(self, paths: Sequence[str], rows: pa.Table) -> None:
        name = hashlib.sha256("\0".join(paths).encode()).hexdigest()[:32]
        part = f"{self.root}/{name}.parquet"
        if isinstance(self._system, fs.LocalFileSystem):
            draft = f"{self.root}/.{uuid.uuid4().hex}.part"
            pq.write_table(rows, draft, filesystem=self._system)
            self._system.move(draft, part)
        else:
            # An object appears only when its upload is complete.
            pq.write_table(rows, part, filesystem=self._system)

    def _parts(self) -> list[str]:
        files = self._system.get_file_info(fs.FileSelector(self.root))
        return [file.path for file in files if file.extension == "parquet"]
