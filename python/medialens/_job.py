"""A task with its settings: the request that it makes, and the records that it makes of a reply."""

import json
import logging
import os
import pathlib
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from aiohttp import MultipartWriter

from ._input import add_field, unreadable
from ._record import Error, Record, failure, record_of
from ._settings import Model, PlainSchema

_log = logging.getLogger("medialens")


def with_absolute_paths(settings: Mapping[str, object]) -> dict[str, object]:
    """The child's working directory may not be this one."""
    paths = {name: settings.get(name) for name in ("corrections", "lessons", "examples", "figures")}
    given = {name: it for name, it in paths.items() if isinstance(it, str | os.PathLike)}
    return {**settings, **{name: os.path.abspath(it) for name, it in given.items()}}


class Job:
    def __init__(
        self,
        task: str,
        settings: Mapping[str, object],
        schema: type[Model] | PlainSchema | None = None,
    ) -> None:
        self.task = task
        self._model = schema if isinstance(schema, type) else None
        settings = with_absolute_paths(settings)
        self.fields = [
            (name, _encoded(item))
            for name, value in {**settings, "schema": _plain(schema)}.items()
            if value is not None
            for item in (value if isinstance(value, list | tuple) else [value])
        ]

    def form(self) -> MultipartWriter:
        """A request that lacks only its input."""
        form = MultipartWriter("form-data")
        for name, value in self.fields:
            add_field(form, name, value)
        return form

    def record(self, sent: dict[str, Any]) -> Record[Any]:
        """The record for the caller, whose `data` is an instance of the model if there is one."""
        record = record_of(sent)
        warn_of_left_out(record)
        if self._model is None or "data" not in sent:
            return record
        # As JSON, since a strict model takes a date from JSON's text but not from a `str`.
        reply = json.dumps(record.data, ensure_ascii=False)
        try:
            return replace(record, data=self._model.model_validate_json(reply))
        except ValueError as cause:
            error = Error("schema_mismatch", f"{record.source}: {cause}")
            rest = {name: value for name, value in sent.items() if name != "data"}
            return record_of(rest | failure(record.source, error) | {"raw_reply": reply})


def warn_of_left_out(record: Record[Any]) -> None:
    """As the command line does, so that a partial answer is not taken for a whole one."""
    for note in record.left_out:
        _log.warning("%r: %r", record.source, note)


def _plain(schema: type[Model] | PlainSchema | None) -> str | bytes | None:
    if schema is None or isinstance(schema, str | bytes):
        return schema
    if isinstance(schema, Mapping):
        return json.dumps(dict(schema))
    if isinstance(schema, os.PathLike):
        try:
            return pathlib.Path(schema).read_bytes()
        except OSError as cause:
            raise Error("config", unreadable(os.fspath(schema), cause).message) from cause
    if isinstance(schema, type) and hasattr(schema, "model_json_schema"):
        return json.dumps(schema.model_json_schema())
    raise TypeError(f"a schema is a pydantic model, a dict, a str or a Path, not {schema!r}")


def _encoded(value: object) -> bytes:
    if isinstance(value, bool):
        return b"true" if value else b"false"
    return value if isinstance(value, bytes) else str(value).encode(errors="replace")
