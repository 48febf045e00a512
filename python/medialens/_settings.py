"""The keywords of each task. The server checks them, and a test holds these to its own."""

import os
from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol, Self, TypedDict, TypeVar


class Model(Protocol):
    """What is used of a pydantic model, so that pydantic need not be installed."""

    @classmethod
    def model_json_schema(cls) -> dict[str, Any]: ...

    @classmethod
    def model_validate_json(cls, json_data: str, /) -> Self: ...


M = TypeVar("M", bound=Model)

PlainSchema = str | bytes | Mapping[str, Any] | os.PathLike[str]
"""The short syntax, a JSON Schema, or the path of a file that holds either."""


class _Media(TypedDict, total=False):
    per_attachment: bool | None


class _Pages(TypedDict, total=False):
    pages: str | int | None
    password: str | None


class _Ocr(TypedDict, total=False):
    ocr: Literal["auto", "always", "never"] | None
    ocr_language: str | None


class _Asking(TypedDict, total=False):
    provider: str | None
    model: str | None
    max_tokens: int | None
    timeout: float | None


class _Text(_Media, _Pages, _Ocr, total=False):
    max_chars: int | None
    language: str | None
    timeout: float | None


class Reading(_Text, total=False):
    format: Literal["markdown", "text"] | None
    words: bool | None
    chunks: bool | None
    outline: bool | None
    per_page: bool | None
    figures: str | os.PathLike[str] | None


class Searching(_Text, total=False):
    top: int | None


class Describing(_Media, _Pages, _Asking, total=False):
    prompt: str | None
    no_tiles: bool | None
    together: bool | None
    per_page: bool | None


class Extracting(Describing, _Ocr, total=False):
    preset: str | None
    split: Literal["auto", "never"] | None
    check: str | Sequence[str] | None
    schema_name: str | None
    as_text: bool | None
    evidence: bool | None
    min_confidence: float | None
    date_order: Literal["dmy", "mdy", "ymd"] | None
    corrections: str | os.PathLike[str] | None
    lessons: str | os.PathLike[str] | None
    examples: str | os.PathLike[str] | None
    escalate: str | None
    max_escalations: int | None


class Transcribing(_Media, _Asking, total=False):
    prompt: str | None
    format: Literal["text", "srt", "vtt"] | None
    language: str | None


class Inspecting(_Media, total=False):
    password: str | None


class Messaging(_Pages, _Asking, total=False):
    max_chars: int | None
    language: str | None
    no_tiles: bool | None
