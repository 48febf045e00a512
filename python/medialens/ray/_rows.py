"""Records as rows, in columns that are the same for every task, schema and outcome."""

import json
from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from .._record import Record

SCHEMA = pa.schema(
    [
        ("path", pa.string()),
        ("source", pa.string()),
        ("page", pa.int64()),
        ("status", pa.string()),
        ("kind", pa.string()),
        ("provider", pa.string()),
        ("model", pa.string()),
        ("text", pa.large_string()),
        ("data", pa.large_string()),
        ("evidence", pa.large_string()),
        ("checks", pa.large_string()),
        ("segments", pa.large_string()),
        ("error_kind", pa.string()),
        ("error_message", pa.string()),
        ("error_hint", pa.string()),
        ("input_tokens", pa.int64()),
        ("output_tokens", pa.int64()),
        ("notes", pa.list_(pa.string())),
        ("left_out", pa.list_(pa.string())),
        ("cached", pa.bool_()),
        ("details", pa.large_string()),
    ]
)

_PLAIN = ("source", "page", "status", "kind", "provider", "model", "text")
_JSON = ("data", "evidence", "checks", "segments")


def table(records: Iterable[tuple[str | None, Record[Any]]]) -> pa.Table:
    """A row for each record, beside the path of the input that it came from."""
    return pa.Table.from_pylist([_row(path, record) for path, record in records], schema=SCHEMA)


def _row(path: str | None, record: Record[Any]) -> dict[str, Any]:
    rest = dict(record.json)
    row = {name: rest.pop(name, None) for name in _PLAIN}
    row |= {name: _text(rest.pop(name)) for name in _JSON if name in rest}
    row |= {f"error_{name}": value for name, value in rest.pop("error", {}).items()}
    row |= rest.pop("usage", {})
    row |= {name: rest.pop(name, []) for name in ("notes", "left_out")}
    row["cached"] = rest.pop("cached", False)
    return row | {"path": path, "details": _text(rest)}


def _text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
