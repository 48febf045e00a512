"""What a server has answered for one input."""

import json
import tempfile
import weakref
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ._job import Job
from ._record import Error, Record, failure, succeeded

_MEMORY_BYTES = 1 << 20

# Without a source, these are about the job or the caller, and so would fail every input alike.
_REFUSALS = ("config", "denied")


class Reply:
    """Lines of JSON. Beyond a megabyte they wait on disk, since an archive has any number."""

    def __init__(self, job: Job, name: str) -> None:
        self._job = job
        self._name = name
        self._lines = tempfile.SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        self._error: Error | None = None
        weakref.finalize(self, self._lines.close)

    def write(self, chunk: bytes) -> None:
        self._lines.write(chunk)

    def break_off(self, error: Error) -> None:
        """Has the records that came whole followed by one of this error."""
        self._error = error

    def __iter__(self) -> Iterator[Record[Any]]:
        """At least one record. A refusal of the job itself is raised."""
        for sent in self._sent():
            is_about_input = sent.keys() & {"source", "sources"}
            record = self._job.record(sent if is_about_input else {"source": self._name, **sent})
            if record.error and record.error.kind in _REFUSALS and not is_about_input:
                raise record.error
            yield record

    def only(self) -> Record[Any]:
        """The one record, which must have succeeded."""
        record, *others = islice(self, 2)
        if others:
            hint = f"`{self._job.task}_each` yields them all"
            raise Error("config", f"{self._name}: it gives more than one record", hint)
        return succeeded(record)

    def _sent(self) -> Iterator[dict[str, Any]]:
        error = self._error
        if error is None and self._lines.tell() == 0:
            error = Error("unsupported", f"{self._name}: it holds no files")
        self._lines.seek(0)
        try:
            yield from map(parse, self._lines)
        except Error as unreadable:
            error = error or unreadable
        if error:
            yield failure(self._name, error)


def parse(line: bytes) -> dict[str, Any]:
    """An answer, all of which have a status."""
    try:
        sent = json.loads(line)
    except ValueError:
        sent = None
    if not isinstance(sent, dict) or sent.get("status") not in ("ok", "error"):
        raise Error("unavailable", f"the answer is not one of medialens: {line[:200]!r}")
    return sent
