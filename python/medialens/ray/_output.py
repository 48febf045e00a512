"""A folder of Parquet files that a job can be resumed from.

Ray's own writer leaves a broken file when it is killed, and may part the rows of one input. Here
each batch becomes one file, in one step, under a name that a retry of that batch has too. An input
that is tried again stays in its file, which is replaced in one step, so it never has two sets of
rows, or none.
"""

import hashlib
import json
import uuid
from collections import Counter
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
from pyarrow import fs

from .._record import Error
from ._files import Location

# Readers of Parquet pass over names that start with `_` or `.`.
_JOB = "_job.json"

# These say nothing about the input itself, so another run may do better.
_PASSING = (
    *("rate_limited", "quota", "auth", "timeout", "unavailable", "plugin_failed", "cancelled"),
    *("fetch_failed", "not_found", "denied", "config", "password_required"),
)

# An object there appears only when its upload is complete, and cannot be renamed.
_OBJECT_STORES = ("s3", "gcs", "abfs")


class Output:
    def __init__(self, location: Location) -> None:
        self._name = location.name
        self._system, self._root = location.open()

    def claim(self, job: dict[str, str]) -> None:
        """Makes the folder this job's, unless it holds the rows of another."""
        self._system.create_dir(self._root)
        if not self._parts():
            self._put(_JOB, json.dumps(job, indent=2).encode())
            return
        earlier = self.job() or {}
        if changed := [name for name in job | earlier if job.get(name) != earlier.get(name)]:
            message = f"{self._name} holds the rows of a job with another {' and '.join(changed)}"
            raise Error("config", message, "give another --output")

    def job(self) -> dict[str, str] | None:
        """The settings that the folder was claimed with."""
        try:
            with self._system.open_input_stream(f"{self._root}/{_JOB}") as file:
                return dict(json.loads(file.read()))
        except FileNotFoundError:
            return None

    def progress(self) -> tuple[set[str], dict[str, set[str]]]:
        """The inputs that have rows, and by their file those that failed for a passing cause."""
        if not self._parts():
            return set(), {}
        rows = self.read("path", "error_kind", "__filename")
        failed: dict[str, set[str]] = {}
        for row in rows.filter(pc.field("error_kind").isin(_PASSING)).to_pylist():
            failed.setdefault(row["__filename"].rpartition("/")[2], set()).add(row["path"])
        return set(rows["path"].to_pylist()), failed

    def read(self, *columns: str) -> pa.Table:
        return ds.dataset(self._parts(), filesystem=self._system).to_table(list(columns))

    def write(self, paths: Sequence[str], rows: pa.Table) -> None:
        name = hashlib.sha256("\0".join(paths).encode()).hexdigest()[:32]
        self._put_rows(f"{name}.parquet", rows)

    def replace(self, part: str, rows: pa.Table) -> None:
        """Puts these rows in the place of those that their inputs have in the file `part`."""
        with self._system.open_input_file(f"{self._root}/{part}") as file:
            earlier = pq.read_table(file).cast(rows.schema)
        # An archive that cannot be fetched this time keeps what its members gave the last time.
        lost = _successes(earlier) - _successes(rows)
        better = pa.array(set(rows["path"].to_pylist()) - lost.keys(), pa.string())
        is_replaced = pc.field("path").isin(better)
        self._put_rows(
            part, pa.concat_tables([earlier.filter(~is_replaced), rows.filter(is_replaced)])
        )

    def _put_rows(self, name: str, rows: pa.Table) -> None:
        content = pa.BufferOutputStream()
        pq.write_table(rows, content)
        self._put(name, content.getvalue())

    def _put(self, name: str, content: bytes | pa.Buffer) -> None:
        path = f"{self._root}/{name}"
        is_direct = self._system.type_name in _OBJECT_STORES
        draft = path if is_direct else f"{self._root}/.{uuid.uuid4().hex}.part"
        with self._system.open_output_stream(draft, compression=None) as file:
            file.write(content)
        if not is_direct:
            self._system.move(draft, path)

    def _parts(self) -> list[str]:
        files = self._system.get_file_info(fs.FileSelector(self._root))
        return [file.path for file in files if file.extension == "parquet"]


def _successes(rows: pa.Table) -> Counter[str]:
    return Counter(rows.filter(pc.field("error_kind").is_null())["path"].to_pylist())
