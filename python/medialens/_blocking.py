"""A connection for callers that block: its event loop runs on a thread of its own."""

import asyncio
import os
import threading
import weakref
from collections import deque
from collections.abc import Coroutine, Generator, Iterable
from concurrent.futures import Future
from typing import Any, TypeVar

from ._connection import Connection
from ._input import Input
from ._job import Job
from ._record import Error
from ._reply import Reply

T = TypeVar("T")


class Blocking:
    """Any thread may use it. An exception in one that waits, such as Ctrl-C, cancels its work."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self._owner = os.getpid()
        self._loop = asyncio.new_event_loop()
        thread = threading.Thread(
            target=_serve, args=(self._loop, connection), name="medialens", daemon=True
        )
        thread.start()
        self.close = weakref.finalize(self, _stop, self._loop, thread, self._owner)

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        future = self._start(work)
        try:
            return future.result()
        finally:
            future.cancel()

    def replies(self, job: Job, inputs: Iterable[Input]) -> Generator[Reply, None, None]:
        """A reply for each input, in order. The inputs are taken on the caller's thread."""
        started: deque[Future[Reply]] = deque()
        try:
            for media in inputs:
                started.append(self._start(self.connection.ask(job, media)))
                while started and (len(started) == self.connection.ahead or started[0].done()):
                    yield started[0].result()
                    started.popleft()
            while started:
                yield started[0].result()
                started.popleft()
        finally:
            # The last first, so that none starts on a turn that another has just given up.
            for future in reversed(started):
                future.cancel()

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        try:
            if os.getpid() != self._owner:
                hint = "make a client in each process"
                raise Error("config", "a client cannot be used after a fork", hint)
            self.connection.check_open()
        except Error:
            work.close()
            raise
        return asyncio.run_coroutine_threadsafe(work, self._loop)


def _serve(loop: asyncio.AbstractEventLoop, connection: Connection) -> None:
    async def wind_down() -> None:
        await connection.close()
        # Calls of other threads now fail, and those threads must hear of it.
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(others)

    loop.run_forever()
    loop.run_until_complete(wind_down())
    loop.close()


def _stop(loop: asyncio.AbstractEventLoop, thread: threading.Thread, owner: int) -> None:
    if os.getpid() == owner:
        loop.call_soon_threadsafe(loop.stop)
        # The garbage collector may call this on any thread.
        if thread is not threading.current_thread():
            thread.join()
