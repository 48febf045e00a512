"""The client for code that blocks."""

from collections.abc import Generator, Iterable
from contextlib import closing
from typing import Any, Self, Unpack, overload

from ._blocking import Blocking
from ._connection import Connection, Options
from ._input import Several, Source, each_of, input_of
from ._job import Job
from ._record import Data_co, Record, Understanding
from ._settings import (
    Describing,
    Extracting,
    Inspecting,
    M,
    Messaging,
    Model,
    PlainSchema,
    Reading,
    Searching,
    Transcribing,
)

Sources = Source | Iterable[Source]
Records = Generator[Record[Data_co], None, None]


class Client:
    """Uses the server at `url`, or else starts a private one. Threads may share it.

    A call for one input raises `Error` if that fails. A call whose name ends in `_each` yields
    failed records too, in order, and reads only a little ahead.
    """

    def __init__(self, url: str | None = None, **options: Unpack[Options]) -> None:
        self._connection = Connection(url, **options)
        self._blocking = Blocking(self._connection)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Cancels what is under way, and ends the private child."""
        self._blocking.close()

    def read(self, source: Source, **settings: Unpack[Reading]) -> Record[None]:
        """The input's own text, as Markdown, with no chat model."""
        return self._one(Job("read", settings), source)

    def search(self, query: str, sources: Sources, **settings: Unpack[Searching]) -> Record[None]:
        """The chunks of one or many inputs that share most words with `query`, as `hits`."""
        job, inputs = Job("search", {**settings, "query": query}), map(input_of, each_of(sources))
        return self._blocking.wait_for(self._connection.ask(job, Several([*inputs]))).only()

    def describe(self, source: Source, **settings: Unpack[Describing]) -> Record[None]:
        """The input in words, or the answer to `prompt`."""
        return self._one(Job("describe", settings), source)

    @overload
    def extract(
        self, source: Source, schema: type[M], **settings: Unpack[Extracting]
    ) -> Record[M]: ...

    @overload
    def extract(
        self, source: Source, schema: PlainSchema | None = None, **settings: Unpack[Extracting]
    ) -> Record[Any]: ...

    def extract(
        self,
        source: Source,
        schema: type[Model] | PlainSchema | None = None,
        **settings: Unpack[Extracting],
    ) -> Record[Any]:
        """The input's values, as `data` that is valid under `schema` or `preset`."""
        return self._one(Job("extract", settings, schema), source)

    def transcribe(self, source: Source, **settings: Unpack[Transcribing]) -> Record[None]:
        """The speech in a recording or a video."""
        return self._one(Job("transcribe", settings), source)

    def inspect(self, source: Source, **settings: Unpack[Inspecting]) -> Record[None]:
        """The input's true type, size and length."""
        return self._one(Job("inspect", settings), source)

    def understand(self, message: str, **settings: Unpack[Messaging]) -> Understanding:
        """A chat message with the media of its MEDIA: tokens put into words."""
        return self._blocking.wait_for(self._connection.understand(message, settings))

    def read_each(self, sources: Sources, **settings: Unpack[Reading]) -> Records[None]:
        """As `read`, with a record for each input, member or page."""
        return self._each(Job("read", settings), sources)

    def describe_each(self, sources: Sources, **settings: Unpack[Describing]) -> Records[None]:
        """As `describe`, with a record for each input, member or page."""
        return self._each(Job("describe", settings), sources)

    @overload
    def extract_each(
        self, sources: Sources, schema: type[M], **settings: Unpack[Extracting]
    ) -> Records[M | None]: ...

    @overload
    def extract_each(
        self, sources: Sources, schema: PlainSchema | None = None, **settings: Unpack[Extracting]
    ) -> Records[Any]: ...

    def extract_each(
        self,
        sources: Sources,
        schema: type[Model] | PlainSchema | None = None,
        **settings: Unpack[Extracting],
    ) -> Records[Any]:
        """As `extract`, with a record for each input, member or page."""
        return self._each(Job("extract", settings, schema), sources)

    def transcribe_each(self, sources: Sources, **settings: Unpack[Transcribing]) -> Records[None]:
        """As `transcribe`, with a record for each input, member or page."""
        return self._each(Job("transcribe", settings), sources)

    def inspect_each(self, sources: Sources, **settings: Unpack[Inspecting]) -> Records[None]:
        """As `inspect`, with a record for each input, member or page."""
        return self._each(Job("inspect", settings), sources)

    def _one(self, job: Job, source: Source) -> Record[Any]:
        return self._blocking.wait_for(self._connection.ask(job, input_of(source), most=2)).only()

    def _each(self, job: Job, sources: Sources) -> Records[Any]:
        with closing(self._blocking.replies(job, map(input_of, each_of(sources)))) as replies:
            for reply in replies:
                yield from reply
