"""The HTTP of `medialens serve`, to a server or to a private child."""

import asyncio
import contextlib
import os
import re
from collections.abc import AsyncIterator, Mapping
from typing import Any, TypedDict, Unpack
from urllib.parse import urlsplit

import aiohttp

from ._child import Child
from ._input import Input
from ._job import Job, warn_of_left_out
from ._record import Error, Understanding, record_of, succeeded
from ._reply import Reply, parse

_JOBS = 32
_MAX_JOBS = 1024

# More inputs are taken than are worked on, so that a slow one does not hold up those behind it.
_AHEAD_PER_JOB = 4

# An answer may take any time: the `timeout` setting is what bounds the work.
_TIMEOUT = aiohttp.ClientTimeout(total=None, sock_connect=30)

_JSON = "application/json"
_JSON_LINES = "application/x-ndjson"


class ChildOptions(TypedDict, total=False):
    """What only a private child can be told."""

    config: str | os.PathLike[str] | None
    provider: str | None
    base_url: str | None
    cache: bool


class Options(ChildOptions, total=False):
    """The keywords of a client."""

    token: str | None
    jobs: int


class Connection:
    """Its coroutines belong to one event loop. Cancelling one hangs up, which cancels its work."""

    def __init__(self, url: str | None, sharers: int = 1, /, **options: Unpack[Options]) -> None:
        _check(url, options)
        jobs, token = options.get("jobs", _JOBS), options.get("token")
        self.ahead = jobs * _AHEAD_PER_JOB
        self._turns = asyncio.Semaphore(jobs)
        self._url = (url or "http://localhost").rstrip("/")
        self._headers = {"Authorization": f"Bearer {token.strip()}"} if token else {}
        self._flags = [f"--private={sharers}", f"--jobs={jobs}", *_flags(options)]
        self._folder = None if url else os.getcwd()
        self._child = self._start_child()
        self._session: aiohttp.ClientSession | None = None
        self._is_closed = False

    async def ask(self, job: Job, media: Input, *, most: int | None = None) -> Reply:
        """The records of one input. Once `most` have come, the rest are cancelled."""
        reply, lines = Reply(job, media.name), 0
        async with self._turns:
            self.check_open()
            try:
                form = job.form()
                media.add_to(form, self._folder)
                async with self._post(job.task, data=form) as response:
                    if response.content_type == _JSON:
                        reply.write(await response.read())
                        return reply
                    async for chunk in response.content.iter_any():
                        reply.write(chunk)
                        lines += chunk.count(b"\n")
                        if most and lines >= most:
                            break
            except Error as error:
                reply.break_off(error)
        return reply

    async def understand(self, message: str, settings: Mapping[str, object]) -> Understanding:
        # A lone surrogate is no text that the server could hold.
        body = {**settings, "message": message.encode(errors="replace").decode()}
        if isinstance(body.get("pages"), int):
            body["pages"] = str(body["pages"])
        async with self._turns:
            self.check_open()
            async with self._post("understand", json=body) as response:
                sent = parse(await response.read())
        succeeded(record_of(sent))
        records = [record_of(record) for record in sent["records"]]
        for record in records:
            warn_of_left_out(record)
        return Understanding(sent["text"], sent["audio_as_voice"], records)

    async def close(self) -> None:
        self._is_closed = True
        try:
            if self._session:
                await self._session.close()
        finally:
            if self._child:
                self._child.stop()

    def check_open(self) -> None:
        if self._is_closed:
            raise Error("cancelled", "the client is closed")

    @contextlib.asynccontextmanager
    async def _post(self, task: str, **body: Any) -> AsyncIterator[aiohttp.ClientResponse]:
        session, url = await self._live_session(), f"{self._url}/v1/{task}"
        try:
            async with session.post(url, allow_redirects=False, **body) as response:
                if response.content_type not in (_JSON, _JSON_LINES):
                    answer = f"HTTP {response.status} with {response.content_type!r}"
                    raise Error("unavailable", f"the server answered {answer}, which is no record")
                yield response
        except (aiohttp.ClientError, OSError) as cause:
            raise Error("unavailable", f"the connection to medialens failed: {cause}") from cause

    async def _live_session(self) -> aiohttp.ClientSession:
        """A child that has crashed costs the calls that it was working on, and no later one."""
        if self._child and not self._child.is_running():
            self._child = self._start_child()
            stale, self._session = self._session, None
            if stale:
                await stale.close()
        if self._session is None:
            connector = (
                aiohttp.UnixConnector(self._child.socket, limit=0)
                if self._child
                else aiohttp.TCPConnector(limit=0)
            )
            self._session = aiohttp.ClientSession(
                connector=connector, headers=self._headers, timeout=_TIMEOUT
            )
        return self._session

    def _start_child(self) -> Child | None:
        return Child(self._flags, self._folder) if self._folder else None


def _flags(options: ChildOptions) -> list[str]:
    values = {
        "config": options.get("config"),
        "provider": options.get("provider"),
        "base-url": options.get("base_url"),
    }
    flags = [f"--{name}={os.fspath(value)}" for name, value in values.items() if value is not None]
    return flags if options.get("cache", True) else [*flags, "--no-cache"]


def _check(url: str | None, options: Options) -> None:
    """Refuses what would otherwise be ignored."""
    if unknown := options.keys() - Options.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    jobs, token = options.get("jobs", _JOBS), options.get("token")
    if not (isinstance(jobs, int) and 1 <= jobs <= _MAX_JOBS):
        raise Error("config", f"`jobs` must be a whole number from 1 to {_MAX_JOBS}")
    if url is None:
        if token:
            raise Error("config", "`token` is for a server, but there is no `url`")
        return
    if _flags(options):
        names = ", ".join(f"`{name}`" for name in sorted(ChildOptions.__optional_keys__))
        raise Error("config", f"{names} are for a private child; a server has its own")
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.query:
        raise Error("config", "`url` must be a server's address, such as http://127.0.0.1:8787")
    if token and not re.fullmatch(r"[!-~]+", token.strip()):
        raise Error("config", "the token must be ASCII without spaces, to fit in a header")
