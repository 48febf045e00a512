"""The client for asyncio."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Iterable
from typing import Any, Self, Unpack, overload

from ._connection import Connection, Options
from ._input import Input, Readable, Several, Source, each_of, input_of
from ._job import Job
from ._record import Data_co, Record, Understanding
from ._reply import Reply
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

Sources = Source | Iterable[Source] | AsyncIterable[Source]
Records = AsyncGenerator[Record[Data_co], None]


class AsyncClient:
    """As `Client`, for the tasks of one event loop. Cancelling a task cancels its work."""

    def __init__(self, url: str | None = None, **options: Unpack[Options]) -> None:
        self._connection = Connection(url, **options)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Cancels what is under way, and ends the private child."""
        await self._connection.close()

    async def read(self, source: Source, **settings: Unpack[Reading]) -> Record[None]:
        """The input's own text, as Markdown, with no chat model."""
        return await self._one(Job("read", settings), source)

    async def search(
        self, query: str, sources: Sources, **settings: Unpack[Searching]
    ) -> Record[None]:
        """The chunks of one or many inputs that share most words with `query`, as `hits`."""
        job = Job("search", {**settings, "query": query})
        inputs = Several([it async for it in _inputs_of(sources)])
        return (await self._connection.ask(job, inputs)).only()

    async def describe(self, source: Source, **settings: Unpack[Describing]) -> Record[None]:
        """The input in words, or the answer to `prompt`."""
        return await self._one(Job("describe", settings), source)

    @overload
    async def extract(
        self, source: Source, schema: type[M], **settings: Unpack[Extracting]
    ) -> Record[M]: ...

    @overload
    async def extract(
        self, source: Source, schema: PlainSchema | None = None, **settings: Unpack[Extracting]
    ) -> Record[Any]: ...

    async def extract(
        self,
        source: Source,
        schema: type[Model] | PlainSchema | None = None,
        **settings: Unpack[Extracting],
    ) -> Record[Any]:
        """The input's values, as `data` that is valid under `schema` or `preset`."""
        return await self._one(Job("extract", settings, schema), source)

    async def transcribe(self, source: Source, **settings: Unpack[Transcribing]) -> Record[None]:
        """The speech in a recording or a video."""
        return await self._one(Job("transcribe", settings), source)

    async def inspect(self, source: Source, **settings: Unpack[Inspecting]) -> Record[None]:
        """The input's true type, size and length."""
        return await self._one(Job("inspect", settings), source)

    async def understand(self, message: str, **settings: Unpack[Messaging]) -> Understanding:
        """A chat message with the media of its MEDIA: tokens put into words."""
        return await self._connection.understand(message, settings)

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

    async def _one(self, job: Job, source: Source) -> Record[Any]:
        return (await self._connection.ask(job, await _input_of(source), most=2)).only()

    async def _each(self, job: Job, sources: Sources) -> Records[Any]:
        started: deque[asyncio.Task[Reply]] = deque()
        try:
            async for media in _inputs_of(sources):
                started.append(asyncio.create_task(self._connection.ask(job, media)))
                while started and (len(started) == self._connection.ahead or started[0].done()):
                    for record in await started.popleft():
                        yield record
            while started:
                for record in await started.popleft():
                    yield record
        finally:
            for task in started:
                task.cancel()
            await asyncio.gather(*started, return_exceptions=True)


async def _input_of(source: Source) -> Input:
    if isinstance(source, Readable):
        return await asyncio.to_thread(input_of, source)
    return input_of(source)


async def _inputs_of(sources: Sources) -> AsyncIterator[Input]:
    if isinstance(sources, AsyncIterable):
        async for source in sources:
            yield await _input_of(source)
    else:
        for source in each_of(sources):
            yield await _input_of(source)
