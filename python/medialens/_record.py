"""What comes back: records and errors."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import Any, Generic, NotRequired, TypedDict, TypeVar

Data_co = TypeVar("Data_co", covariant=True)


class Error(Exception):
    """A failure. Go by `kind`, never by the message."""

    def __init__(self, kind: str, message: str, hint: str | None = None) -> None:
        super().__init__(kind, message, hint)
        self.kind = kind
        self.message = message
        self.hint = hint
        self.record: Record[Any] | None = None
        """The failed record, with its `attempts` and `raw_reply`, if a call raised this."""

    def __str__(self) -> str:
        return self.message + (f"\n  hint: {self.hint}" if self.hint else "")


class Evidence(TypedDict):
    """Whether a value occurs in the input, and where."""

    status: str
    confidence: float
    source: NotRequired[str]
    page: NotRequired[int]
    line: NotRequired[int]
    time_s: NotRequired[float]
    text: NotRequired[str]
    box: NotRequired[list[float]]
    doubts: NotRequired[list[str]]
    doubt_details: NotRequired[list[dict[str, Any]]]
    review: NotRequired[str]
    runner_up: NotRequired[Any]
    lesson: NotRequired[str]


class Check(TypedDict):
    """How the data fared under one rule."""

    rule: str
    status: str
    accepted: NotRequired[bool]


class Part(TypedDict):
    """Where one of several documents lies in its input."""

    number: int
    pages: NotRequired[list[int]]
    box: NotRequired[list[float]]
    attachment: NotRequired[str]


class Segment(TypedDict):
    """A stretch of speech."""

    start_s: float
    end_s: float
    text: str


class PageBox(TypedDict):
    """A part of a page."""

    page: int
    box: list[float]


class Chunk(TypedDict):
    """Whole blocks of the text under their headings. `start` and `end` index the text."""

    text: str
    source: NotRequired[str]
    headings: list[str]
    pages: list[int]
    boxes: list[PageBox]
    start: int
    end: int


class Hit(Chunk):
    """A chunk that a search has found."""

    score: float


@dataclass(frozen=True, kw_only=True)
class Record(Generic[Data_co]):
    """What became of one input. The fields are those of `medialens --json`."""

    source: str = ""
    sources: list[str] = field(default_factory=list, repr=False)
    page: int | None = None
    part: Part | None = None
    status: str
    kind: str | None = None
    provider: str | None = None
    model: str | None = None
    text: str | None = None
    data: Data_co
    """The extracted value. It is None in a failed record, and for the other tasks."""
    evidence: dict[str, Evidence] = field(default_factory=dict, repr=False)
    checks: list[Check] = field(default_factory=list, repr=False)
    corrected: list[str] = field(default_factory=list, repr=False)
    segments: list[Segment] = field(default_factory=list, repr=False)
    page_details: list[dict[str, Any]] = field(default_factory=list, repr=False)
    chunks: list[Chunk] = field(default_factory=list, repr=False)
    hits: list[Hit] = field(default_factory=list, repr=False)
    outline: list[dict[str, Any]] = field(default_factory=list, repr=False)
    figures: list[dict[str, Any]] = field(default_factory=list, repr=False)
    cited_pages: list[int] = field(default_factory=list, repr=False)
    duplicate_of: str | None = field(default=None, repr=False)
    excluded: bool = field(default=False, repr=False)
    escalated: bool = field(default=False, repr=False)
    error: Error | None = None
    raw_reply: str | None = field(default=None, repr=False)
    usage: dict[str, int] = field(default_factory=dict, repr=False)
    notes: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list, repr=False)
    attempts: list[dict[str, str]] = field(default_factory=list, repr=False)
    cached: bool = field(default=False, repr=False)

    # From `inspect`.
    file_name: str | None = field(default=None, repr=False)
    mime: str | None = field(default=None, repr=False)
    bytes: int | None = field(default=None, repr=False)
    width: int | None = field(default=None, repr=False)
    height: int | None = field(default=None, repr=False)
    frames: int | None = field(default=None, repr=False)
    pages: int | None = field(default=None, repr=False)
    duration_s: float | None = field(default=None, repr=False)

    json: dict[str, Any] = field(repr=False)
    """The whole record as plain JSON, with any field that a later server has added."""

    @property
    def ok(self) -> bool:
        """Whether there is an answer."""
        return self.error is None

    def passages(self) -> list[tuple[str, dict[str, str | int]]]:
        """The text of each chunk or hit, with metadata that is flat, as vector stores want it."""
        return [(it["text"], self._metadata(it)) for it in [*self.chunks, *self.hits]]

    def _metadata(self, chunk: Chunk) -> dict[str, str | int]:
        pages = chunk["pages"]
        return {
            "source": chunk.get("source", self.source),
            "headings": " > ".join(chunk["headings"]),
            **({"page": pages[0], "last_page": pages[-1]} if pages else {}),
        }


@dataclass(frozen=True)
class Understanding:
    """A message with its media put into words."""

    text: str
    audio_as_voice: bool
    records: list[Record[None]]
    """One for each item that the message names, failed ones too."""


_FIELDS = frozenset(it.name for it in fields(Record)) - {"json"}


def record_of(json: dict[str, Any]) -> Record[Any]:
    """The record that a server has sent."""
    known = {name: value for name, value in json.items() if name in _FIELDS}
    known.setdefault("data", None)
    if error := known.get("error"):
        known["error"] = Error(error["kind"], error["message"], error.get("hint"))
    return Record(**known, json=json)


def failure(source: str, error: Error) -> dict[str, Any]:
    """The record that a server would send for this error."""
    hint = {"hint": error.hint} if error.hint else {}
    told = {"kind": error.kind, "message": error.message, **hint}
    return {"source": source, "status": "error", "error": told}


def succeeded(record: Record[Any]) -> Record[Any]:
    """The record itself, unless it has an error to raise."""
    if record.error:
        record.error.record = record
        raise record.error
    return record
